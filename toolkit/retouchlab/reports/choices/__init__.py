"""Scaled choices as a report, plots, tables and files."""
