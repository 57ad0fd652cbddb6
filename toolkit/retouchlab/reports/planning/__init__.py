"""Plans as plots, tables and files."""
