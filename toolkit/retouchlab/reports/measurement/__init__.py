"""A measurement as a table, a picture and files."""
