"""Where the face, hair and body are: found automatically, or read from a mask."""

from retouchlab_metric.regions.finding import find_regions, read_regions
from retouchlab_metric.regions.masks import save_regions
from retouchlab_metric.regions.models import ModelsUnavailable, fetch_models, models_available, models_folder
from retouchlab_metric.regions.parts import Head, Part, Regions, whole_regions
from retouchlab_metric.regions.people import NoPersonFound

__all__ = [
    "Head",
    "ModelsUnavailable",
    "NoPersonFound",
    "Part",
    "Regions",
    "fetch_models",
    "find_regions",
    "models_available",
    "models_folder",
    "read_regions",
    "save_regions",
    "whole_regions",
]
