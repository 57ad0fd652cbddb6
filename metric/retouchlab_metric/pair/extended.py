"""Statistics beyond the paper's eight: the baselines that it compares with, and the edits that it says it misses."""

import numpy as np

from retouchlab_metric.alignment.grids import luminance
from retouchlab_metric.features.appearance import appearance_statistics
from retouchlab_metric.features.face_shape import face_shape_statistics
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.features.similarity import plain_similarity_map
from retouchlab_metric.features.statistics import summarise

EXTENDED_VERSION = 1  # Raise it with any change that moves a statistic here: caches and models are keyed by it.

__all__ = ["EXTENDED_VERSION", "baseline_statistics", "extended_statistics"]


def baseline_statistics(measurement: Measurement) -> dict[str, float]:
    """Standard SSIM and mean squared error on luminance, between the photos as aligned globally but not warped."""
    before, after = luminance(measurement.before), luminance(measurement.after)
    similarity = plain_similarity_map(before, after)
    return summarise("plain_ssim", similarity) | {"mean_squared_error": float(np.mean((after - before) ** 2))}


def extended_statistics(measurement: Measurement) -> dict[str, float]:
    """Colour, eyes and mouth, added or removed content, symmetry, and the texture baseline. No edit gives all 0."""
    from retouchlab_metric.patterns.texture import texture_change  # Slow to import, and only needed here.

    return appearance_statistics(measurement) | face_shape_statistics(measurement) | texture_change(measurement).summary
