"""A training or an evaluation as tables, plots, a report and files."""
