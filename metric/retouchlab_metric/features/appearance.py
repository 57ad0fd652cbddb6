"""Changes of colour and content that are left once the warp is undone.

Colour differences are in CIELAB. Each statistic of them is a square root, since ratings grow more slowly than
differences do, and a few strong edits would otherwise take up the whole range that the regression scales to.
"""

import cv2
import numpy as np

from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.regions import Regions
from retouchlab_metric.regions.mesh import LEFT_EYE, LIPS, RIGHT_EYE

FACE_WIDTH = 48  # In pixels. Colour is seen coarsely, and at this size JPEG's blocks average out.
# In face widths:
SURROUND = 0.3
FEATURE_MARGIN = 0.08
# In CIELAB. Skin of every tone has about the same hue.
SKIN_HUE, SKIN_HUE_SPREAD, SKIN_CHROMA = 50, 20, 10
LEAST_SKIN_SHARE = 0.02
COLOUR_NOISE = 2  # The variance below which a pattern of colour is not seen.


def appearance_statistics(measurement: Measurement) -> dict[str, float]:
    """The three statistics of colour, `eyes_mouth_change` and `content_change`."""
    zoom = min(1.0, FACE_WIDTH / measurement.regions.scale)
    before, after = (_lab(image, zoom) for image in (measurement.warped_before, measurement.after))
    regions = measurement.regions.resized(after.shape)
    # Eyes adapt to a broad cast, so colours are taken against their surround.
    old, new = (image - _surround(image, regions) for image in (before, after))
    prominence = _prominence(regions)
    sizes = {
        "colour_change": _root_mean(_squared(new[..., 1:] - old[..., 1:]), prominence),
        "colour_pattern_change": _decorrelation(old[..., 1:], new[..., 1:], prominence),
        "skin_colour_change": _skin_change(before[regions.person, 1:], after[regions.person, 1:]),
        "eyes_mouth_change": _root_mean(_squared(new - old), _eyes_and_mouth(regions)),
        "content_change": 1 - measurement.inliers[measurement.regions.person].mean(),
    }
    return {name: float(np.sqrt(max(size, 0))) for name, size in sizes.items()}


def _lab(image: np.ndarray, zoom: float) -> np.ndarray:
    small = cv2.resize(image.astype(np.float32) / 255, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_RGB2Lab).astype(float)


def _surround(values: np.ndarray, regions: Regions) -> np.ndarray:
    """A Gaussian mean over the person alone, so that a new background does not count."""
    weight = regions.person[..., None]
    blurred = cv2.GaussianBlur(np.dstack([values * weight, weight]), (0, 0), SURROUND * regions.scale)
    return blurred[..., :-1] / (blurred[..., -1:] + 1e-12)


def _prominence(regions: Regions) -> np.ndarray:
    """Weights that fall from the face, or from the middle of a whole image, to 1/e² at the subject's far edge."""
    centre = np.argwhere(regions.face if regions.face.any() else regions.person).mean(axis=0)
    offsets = np.moveaxis(np.indices(regions.shape), 0, -1) - centre
    reach = np.abs(offsets[regions.person]).max(axis=0) + 0.5
    return regions.person * np.exp(-2 * _squared(offsets / reach))


def _decorrelation(old: np.ndarray, new: np.ndarray, weights: np.ndarray) -> float:
    """One less the correlation of two colour patterns, which scaling the saturation leaves at 0."""
    shared = np.average((old * new).sum(axis=2), weights=weights)
    spread = _root_mean(_squared(old), weights) * _root_mean(_squared(new), weights)
    return float(1 - (shared + COLOUR_NOISE) / (spread + COLOUR_NOISE))


def _skin_change(old: np.ndarray, new: np.ndarray) -> float:
    """The change where there was a skin colour, cast included: people know what skin should look like."""
    hue = np.degrees(np.arctan2(old[:, 1], old[:, 0]))
    skin = np.exp(-(((hue - SKIN_HUE) / SKIN_HUE_SPREAD) ** 2)) * -np.expm1(-_squared(old / SKIN_CHROMA))
    return float(np.sqrt((skin * _squared(new - old)).mean() / (skin.mean() + LEAST_SKIN_SHARE)))


def _eyes_and_mouth(regions: Regions) -> np.ndarray:
    features = np.zeros(regions.shape, np.uint8)
    if regions.landmarks is not None:
        outlines = [np.round(regions.landmarks[points]).astype(np.int32) for points in (LEFT_EYE, RIGHT_EYE, LIPS)]
        cv2.fillPoly(features, outlines, 1)
        cv2.polylines(features, outlines, True, 1, max(1, round(2 * FEATURE_MARGIN * regions.scale)))
    return features.astype(bool) & regions.person


def _squared(vectors: np.ndarray) -> np.ndarray:
    return (vectors**2).sum(axis=-1)


def _root_mean(squares: np.ndarray, weights: np.ndarray) -> float:
    return float(np.sqrt(np.average(squares, weights=weights))) if weights.any() else 0.0
