"""Recognise how a table holds ratings, and return them one to a row."""

from retouchlab_analysis.reading.options import Ratings, ReadOptions
from retouchlab_analysis.reading.read import read_ratings

__all__ = ["Ratings", "ReadOptions", "read_ratings"]
