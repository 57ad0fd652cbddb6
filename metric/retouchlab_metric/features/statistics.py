"""The paper's eight summary statistics."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from retouchlab_metric.regions import Regions

STATISTICS = (
    "face_warp_mean",
    "face_warp_sd",
    "body_warp_mean",
    "body_warp_sd",
    "ssim_mean",
    "ssim_sd",
    "filter_mean",
    "filter_sd",
)
_GRADIENT_SIGMA = 0.01  # In face widths, as is the next.
_OUTLINE = 0.02


def projected_warp(flows: Sequence[np.ndarray], grey: np.ndarray, region: np.ndarray, face_width: float) -> np.ndarray:
    """For each flow, a row of |flow · gradient| at the pixels of `region`, in hundredths of the face's width.

    The gradient's length is compressed, and scaled to a mean of 1 over the region. Motion across features still
    counts most, but exposure and the colour of skin or clothes do not scale the result.
    """
    if not region.any():
        return np.empty((len(flows), 0))
    smooth = cv2.GaussianBlur(grey, (0, 0), max(0.5, _GRADIENT_SIGMA * face_width))
    places = np.flatnonzero(region)
    down, across = (each.take(places) for each in np.gradient(smooth))
    size = np.sqrt(across * across + down * down)
    damping = 1 / (size + np.median(size) + 1e-6)
    moves = np.array([flow.reshape(-1, 2).take(places, axis=0) for flow in flows])
    moved = abs(moves[..., 0] * across + moves[..., 1] * down) * damping
    return 100 / face_width * moved / ((size * damping).mean() + 1e-6)


def summarise(name: str, values: np.ndarray) -> dict[str, float]:
    """The mean and deviation of `values`. A part that is not in the picture shows no change, so both are 0."""
    mean, deviation = (values.mean(dtype=float), values.std(dtype=float)) if values.size else (0, 0)
    return {f"{name}_mean": float(mean), f"{name}_sd": float(deviation)}


def body_warp(flows: Sequence[np.ndarray], grey: np.ndarray, regions: Regions) -> np.ndarray:
    """`projected_warp` over the body, times the paper's weight for each part."""
    # Slimming shows most on the outline, which a tight mask would cut in half.
    reach = 2 * math.ceil(_OUTLINE * regions.scale) + 1
    weights = regions.body_weights
    weights = np.where(regions.person, weights, cv2.dilate(weights, np.ones((reach, reach))))
    return weights[weights > 0] * projected_warp(flows, grey, weights > 0, regions.scale)
