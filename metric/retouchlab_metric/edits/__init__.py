"""Saying in words what was done to a photo: "waist 9% narrower, eyes 6% wider, skin smoothed"."""

from retouchlab_metric.edits.naming import name_edits
from retouchlab_metric.edits.results import Edit, Edits
from retouchlab_metric.edits.vocabulary import EDIT_NAMES

__all__ = ["EDIT_NAMES", "Edit", "Edits", "name_edits"]
