"""Ratings as every method takes them: checked, coded by item and observer, and accounted for."""
