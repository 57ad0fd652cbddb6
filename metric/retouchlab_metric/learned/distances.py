"""The network's distances between the photos of a pair.

At four depths, the network describes a picture as a whole (its class token) and each patch of it. With descriptions
scaled to unit length, a distance is |before − after| = √(2 − 2 cos), which at first grows in proportion to an edit.
The photos are aligned, but the warp is not undone, so reshaping counts too.
"""

import cv2
import numpy as np

from retouchlab_inputs.files import file_digest
from retouchlab_metric.alignment.grids import window_around
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.learned.weights import WEIGHTS, fetch_network

LEARNED_VERSION = 1  # Raise it with any change that moves a distance: caches and models are keyed by it.
DEPTHS = (0.25, 0.5, 0.75, 1.0)  # Layers 3, 6, 9 and 12 of DINOv2-small.
MARGIN = 0.25  # In face widths. It holds the outline as it was before slimming.
GREY = 118

DISTANCES = {
    part: tuple(f"{part}_{token}_distance_{depth + 1}" for token in ("class", "patch") for depth in range(len(DEPTHS)))
    for part in ("person", "face")
}


def learned_settings() -> dict[str, int | str]:
    """What the distances depend on. The weights are fetched if need be."""
    digest = file_digest(fetch_network() / WEIGHTS)
    return {"learned_version": LEARNED_VERSION, "network_weights": f"sha256-{digest[:16]}"}


def learned_statistics(measurement: Measurement) -> dict[str, float]:
    """Eight distances over the person, and eight over the face. Those are 0 without a face, as on whole images."""
    regions = measurement.regions
    parts = {"person": regions.person, "face": regions.face & regions.divided}
    return {
        name: float(distance)
        for part, region in parts.items()
        for name, distance in zip(DISTANCES[part], _distances(measurement, region), strict=True)
    }


def _distances(measurement: Measurement, region: np.ndarray) -> np.ndarray:
    if not region.any():
        return np.zeros(2 * len(DEPTHS))
    from retouchlab_metric.learned.network import patch_grid, tokens

    margin = MARGIN * measurement.regions.scale
    window, folder = window_around(region, margin), fetch_network()
    # The rest is painted out, so that a new background or a neighbour does not count.
    shown = cv2.distanceTransform((~region[window]).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5) <= margin
    before, after = (
        tokens(np.where(shown[..., None], photo[window], GREY), folder, DEPTHS)
        for photo in (measurement.before, measurement.after)
    )
    distances = np.linalg.norm(before - after, axis=-1)
    covered = cv2.resize(region[window].astype(np.float32), patch_grid(shown.shape), interpolation=cv2.INTER_AREA)
    return np.r_[distances[:, 0], np.average(distances[:, 1:], axis=1, weights=covered.ravel())]
