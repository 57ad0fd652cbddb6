"""Measuring many pairs: on all cores or a Dask cluster, with a cache, and without stopping at a bad pair."""

from retouchlab_metric.batch.running import MeasuredPairs, measure_pairs
from retouchlab_metric.pair.files import measure_files

__all__ = ["MeasuredPairs", "measure_files", "measure_pairs"]
