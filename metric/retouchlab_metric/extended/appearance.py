"""Changes of colour and content that are left once the warp is undone."""

import cv2
import numpy as np

from retouchlab_metric.measurement import Measurement
from retouchlab_metric.regions import Regions
from retouchlab_metric.regions.mesh import LEFT_EYE, LIPS, RIGHT_EYE

FACE_WIDTH = 48  # In pixels. Colour is seen coarsely, and at this size JPEG's blocks average out.
SURROUND = 0.3  # In face widths.
FEATURE_MARGIN = 0.08  # In face widths; it takes in eyelids, lashes and the lips' edge.


def appearance_statistics(measurement: Measurement) -> dict[str, float]:
    """`colour_change`, `eyes_mouth_change` and `content_change`."""
    zoom = min(1.0, FACE_WIDTH / measurement.regions.scale)
    before, after = (_lab(image, zoom) for image in (measurement.warped_before, measurement.after))
    regions = measurement.regions.resized(after.shape)
    change = _against_surround(after - before, regions)
    return {
        "colour_change": _pooled(np.hypot(change[..., 1], change[..., 2] / 2), regions.person),
        "eyes_mouth_change": _pooled(np.linalg.norm(change, axis=2), _eyes_and_mouth(regions)),
        "content_change": float(1 - measurement.inliers[measurement.regions.person].mean()),
    }


def _lab(image: np.ndarray, zoom: float) -> np.ndarray:
    small = cv2.resize(np.float32(image) / 255, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_RGB2Lab)


def _against_surround(change: np.ndarray, regions: Regions) -> np.ndarray:
    """The change less its mean on the person nearby. Eyes adapt to a broad cast, such as a new white balance."""
    weight = regions.person.astype(np.float32)[..., None]
    blurred = cv2.GaussianBlur(np.dstack([change * weight, weight]), (0, 0), SURROUND * regions.scale)
    return change - blurred[..., :3] / (blurred[..., 3:] + 1e-6)


def _eyes_and_mouth(regions: Regions) -> np.ndarray:
    features = np.zeros(regions.shape, np.uint8)
    if regions.landmarks is not None:
        outlines = [np.round(regions.landmarks[points]).astype(np.int32) for points in (LEFT_EYE, RIGHT_EYE, LIPS)]
        cv2.fillPoly(features, outlines, 1)
        cv2.polylines(features, outlines, True, 1, max(1, round(2 * FEATURE_MARGIN * regions.scale)))
    return features.astype(bool) & regions.person


def _pooled(values: np.ndarray, weights: np.ndarray) -> float:
    if not weights.any():
        return 0.0
    return float(np.average(values**4, weights=weights) ** (1 / 8))
