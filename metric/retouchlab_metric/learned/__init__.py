"""How far apart a pair's photos lie inside a pretrained network, DINOv2. It needs the extra `learned`."""

from retouchlab_metric.learned.distances import DISTANCES, learned_settings, learned_statistics
from retouchlab_metric.learned.weights import fetch_network

__all__ = ["DISTANCES", "fetch_network", "learned_settings", "learned_statistics"]
