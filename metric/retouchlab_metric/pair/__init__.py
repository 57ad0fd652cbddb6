"""Measuring one pair of photos from start to end."""
