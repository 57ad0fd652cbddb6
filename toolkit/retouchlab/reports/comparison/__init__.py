"""A comparison of conditions as a report, plots, tables and files."""
