"""A score for each item, and the models of observers behind it."""
