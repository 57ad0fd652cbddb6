"""The statistics as sizes of change, for the tests and the benchmark."""

import pandas as pd

from retouchlab_metric import measure
from tests.metric import edits

FACE, BODY, SSIM, FILTER = ([f"{name}_mean", f"{name}_sd"] for name in ("face_warp", "body_warp", "ssim", "filter"))


def effect(before, after, **options):
    """The eight statistics, with `ssim_mean` taken from 1, so that no change gives 0 throughout."""
    statistics = pd.Series(measure(before, after, **options).statistics)
    statistics["ssim_mean"] = 1 - statistics["ssim_mean"]
    return statistics


def yardstick(image, regions):
    """What narrowing the face by 5% does to its warp (which serves the body too), and smoothing by 1% to the rest."""
    reference = effect(image, edits.smooth_face(image, regions), regions=regions)
    narrowed = effect(image, edits.narrow_face(image, regions), regions=regions)
    reference[FACE] = reference[BODY] = narrowed[FACE].to_numpy()
    return reference
