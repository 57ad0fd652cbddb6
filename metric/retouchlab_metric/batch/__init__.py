"""Measuring many pairs: on all cores or a Dask cluster, with a cache, and without stopping at a bad pair."""

from retouchlab_metric.batch.jobs import measure_files
from retouchlab_metric.batch.running import MeasuredPairs, measure_pairs

__all__ = ["MeasuredPairs", "measure_files", "measure_pairs"]
