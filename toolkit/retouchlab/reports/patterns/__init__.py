"""Visual patterns as a picture and files."""
