"""Kee and Farid's measurement of photo retouching, and the metric that is trained on it."""

from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.features.methods import METHOD_VERSION
from retouchlab_metric.features.statistics import STATISTICS
from retouchlab_metric.pair.subject import measure

__all__ = ["METHOD_VERSION", "STATISTICS", "Measurement", "measure"]
