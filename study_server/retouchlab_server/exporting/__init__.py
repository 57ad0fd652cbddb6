"""A study's data as tidy CSV files with a codebook."""
