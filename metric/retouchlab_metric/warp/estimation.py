"""The two passes: a stiff, robust one over the whole picture, and a supple one over the face."""

import math

import cv2
import numpy as np

from retouchlab_metric.warp.descent import Stage, descend, pyramid
from retouchlab_metric.warp.evidence import NOISE, Level
from retouchlab_metric.warp.smoothness import Penalty

_CELLS_ACROSS = 48  # Of a square picture. A narrow one gets more cells for the same cost.
# From the finest level up. Coarse levels bend freely and trust every pixel, or they would take a large push for
# something added; the fine ones then stiffen the flow and discount what still does not match.
_BENDING = (6000, 1500, 180, 36)
_STEPS = (2, 3, 4, 5)
_LEAST_TRUST = (0.05, 0.05, 1, 1)
_SIZE, _SLOPE = Penalty(0, 1e-5), Penalty(1, 0.01)


def estimate_warp(before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The flow with after(x) ≈ before(x + flow(x)), for aligned float32 luminances, heeding pixels by `weights`."""
    height, width = after.shape
    if width > height:  # The solver's cost is height × width³.
        turned = estimate_warp(*(cv2.transpose(image) for image in (before, after, weights)))
        return np.ascontiguousarray(turned.transpose(1, 0, 2)[..., ::-1])

    spacing, size = max(6, (height * width**3) ** 0.25 / _CELLS_ACROSS), math.sqrt(after.size) / 512
    stages = []
    for depth, level in enumerate(pyramid(before, after, weights)):
        rung = min(depth, len(_STEPS) - 1)
        bending = Penalty(2, _BENDING[rung] * size, knee=0.002 * 2**depth / size)
        level_spacing = max(4, spacing * 0.7**depth)
        stages.append(Stage(level, level_spacing, [_SIZE, _SLOPE, bending], _STEPS[rung], _LEAST_TRUST[rung]))
    return descend(stages)


def find_inliers(before: np.ndarray, after: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """The probability that each pixel of `after` shows what `flow` brings there from `before`."""
    return Level(before, after, np.ones_like(after)).inliers(flow)


def misfits(before: np.ndarray, after: np.ndarray, flows: list[np.ndarray], region: np.ndarray) -> list[float]:
    """How much of the detail in `region` each flow leaves unexplained."""
    level = Level(before, after, np.ones_like(after))
    return [float(abs(cv2.GaussianBlur(level.residual(flow)[0], (0, 0), 1.5))[region].mean()) for flow in flows]


def refine_warp(before: np.ndarray, after: np.ndarray, weights: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """What to add to `flow`, on a close-up of the face, for edits as small and sharp as an enlarged eye."""
    levels = pyramid(before, after, weights)[:3]
    stages = [
        Stage(
            level, 6 * 0.7**depth, [Penalty(0, 0.01, 0.05), Penalty(2, 100 * 0.3**depth, 0.002 * 2**depth)], 2 + depth
        )
        for depth, level in enumerate(levels)
    ]
    extra = descend(stages, flow)
    return extra * _where_it_explains(levels[0], flow, flow + extra, weights > 0.5)[..., None]


def _where_it_explains(level: Level, old: np.ndarray, new: np.ndarray, region: np.ndarray) -> np.ndarray:
    """From 0 to 1: where the `new` flow removes nearly all the misfit that the `old` one left.

    A supple flow always lowers the misfit a little, by chasing noise or make-up. Only true motion removes it.
    """
    old_misfit, new_misfit = (
        cv2.GaussianBlur(level.residual(flow)[0] ** 2, (0, 0), 4) + NOISE**2 * 3 for flow in (old, new)
    )
    removed = (old_misfit - new_misfit) / np.maximum(old_misfit - np.median(new_misfit[region]), 1e-9)
    accepted = _ramp(old_misfit / new_misfit, 2, 3) * _ramp(removed, 0.75, 0.85)
    return cv2.GaussianBlur(cv2.dilate(accepted, np.ones((9, 9))), (0, 0), 2)


def _ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.clip((values - low) / (high - low), 0, 1)
