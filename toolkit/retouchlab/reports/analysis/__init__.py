"""An analysis of ratings as tables, plots, a report and files."""
