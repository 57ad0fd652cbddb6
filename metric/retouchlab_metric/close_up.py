"""The face, measured at one fixed size whatever the resolution of the photos."""

from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.filters import filter_map
from retouchlab_metric.frames import Frame, luminance, move_along, resample, stretching, window_around
from retouchlab_metric.regions import Regions
from retouchlab_metric.similarity import similarity_map
from retouchlab_metric.statistics import projected_warp
from retouchlab_metric.tone import fit_tone_curves, toned_luminance
from retouchlab_metric.warp import refine_warp
from retouchlab_metric.warp.sampling import sample

FACE_WIDTH = 160
_MARGIN = 0.2  # In face widths.
_MAX_AREA = 500**2
_BAND_LIMIT = 0.5
_LEVEL = 0.6


@dataclass(frozen=True, eq=False)
class CloseUp:
    """Values at each pixel of the face, and the refined flow and the maps on the working grid."""

    face_warp: np.ndarray
    ssim: np.ndarray
    filter: np.ndarray
    flow: np.ndarray
    ssim_map: np.ndarray
    filter_map: np.ndarray


def examine(
    before: np.ndarray, after: np.ndarray, working: Frame, source_regions: Regions, regions: Regions, flow: np.ndarray
) -> CloseUp:
    """Refine `flow` on the face and compare its texture. With no face, the texture is that of the whole person."""
    has_face = regions.face.any()
    subject = regions.face if has_face else regions.person
    window = window_around(subject, _MARGIN * regions.scale)
    view = working.cropped(window)
    frame = view.zoomed(FACE_WIDTH / regions.scale).within(_MAX_AREA)
    limited = frame.band_limited()
    before, after = (
        resample(image, stretching(frame.shape, limited.shape), frame.shape) for image in limited.show(before, after)
    )
    parts = source_regions.transformed(np.linalg.inv(frame.to_after), frame.shape)
    region = parts.face if has_face else parts.person
    near = _resize_flow(flow[window], frame.shape)

    original = toned_luminance(before, fit_tone_curves(move_along(before, near), after, region))
    retouched = luminance(after)
    flow = flow.copy()
    if has_face and regions.source != "whole":
        weights = cv2.GaussianBlur(cv2.dilate(region.astype(np.float32), np.ones((13, 13))), (0, 0), 3)
        extra = refine_warp(original, retouched, weights, near)
        near += extra
        flow[window] += _resize_flow(extra, view.shape)
    original, retouched = sample(original, near)[0], sample(retouched, np.zeros_like(near))[0]
    gain = _LEVEL / max(float(np.median(original[region])), 0.1)
    original, retouched = (gain * cv2.GaussianBlur(image, (0, 0), _BAND_LIMIT) for image in (original, retouched))
    ssim, drop = similarity_map(original, retouched), parts.scale * filter_map(original, retouched, region)

    def on_working_grid(values: np.ndarray) -> np.ndarray:
        placed = np.full(working.shape, np.nan, np.float32)
        placed[window] = np.where(subject[window], cv2.resize(values, view.shape[::-1]), np.nan)
        return placed

    face_warp = projected_warp(near, original, parts.face, parts.scale)
    return CloseUp(face_warp, ssim[region], drop[region], flow, on_working_grid(ssim), on_working_grid(drop))


def _resize_flow(flow: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return cv2.transform(cv2.resize(flow, shape[::-1]), stretching(flow.shape, shape)[:2, :2])
