"""`retouchlab check`: trying a study as participants will meet it, before money is spent."""
