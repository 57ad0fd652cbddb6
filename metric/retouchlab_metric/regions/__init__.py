"""Where the face, hair and body are: found automatically, or read from a mask."""

from retouchlab_metric.regions.parts import Head, Part, Regions, whole_regions

__all__ = ["Head", "Part", "Regions", "whole_regions"]
