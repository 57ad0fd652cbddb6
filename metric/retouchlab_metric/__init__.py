"""Kee and Farid's measurement of photo retouching, and the metric that is trained on it."""

from retouchlab_metric.measurement import METHOD_VERSION, Measurement
from retouchlab_metric.statistics import STATISTICS
from retouchlab_metric.subject import measure

__all__ = ["METHOD_VERSION", "STATISTICS", "Measurement", "measure"]
