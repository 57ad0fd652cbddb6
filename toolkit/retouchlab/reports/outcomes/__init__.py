"""A questionnaire's outcomes as a report, plots, tables and files."""
