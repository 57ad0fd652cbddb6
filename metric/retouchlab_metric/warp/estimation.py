"""Gauss-Newton steps on the flow, from coarse to fine."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.warp.evidence import Evidence, Level
from retouchlab_metric.warp.smoothness import Penalty
from retouchlab_metric.warp.spline import Spline, solve

_CONTROL_POINTS = 3000
_MIN_SPACING = 6.0
_SPACING_RATIO = 0.7
_COARSEST_SIDE = 40
_STEPS = (2, 3, 4, 5)  # From the finest level up.
P = {
    "l0": 1e-5,
    "l1": 0.01,
    "l2": 3000,
    "k2": 0.002,
    "p2": 0.5,
    "lv": 1.0,
    "r0": 0.3,
    "rk0": 0.05,
    "r2": 300,
    "rk2": 0.002,
    "rit": 3,
}


@dataclass(frozen=True, eq=False)
class Warp:
    """after(x) ≈ before(x + flow(x)), and the probability that each pixel of `after` shows something in `before`."""

    flow: np.ndarray
    inliers: np.ndarray


def estimate_warp(before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> Warp:
    """The warp between two globally aligned float32 luminance images, heeding each pixel by its weight."""
    if after.shape[1] > after.shape[0]:  # The solver's cost grows with the square of the width.
        turned = estimate_warp(*(cv2.transpose(image) for image in (before, after, weights)))
        return Warp(np.ascontiguousarray(turned.flow.transpose(1, 0, 2)[..., ::-1]), cv2.transpose(turned.inliers))

    levels = _pyramid(before, after, weights)
    spline = Spline(levels[-1].shape, after.size)
    controls = np.zeros(spline.controls_shape, np.float32)
    for depth, level in reversed(list(enumerate(levels))):
        coarser, spline = spline, Spline(level.shape, max(4, _spacing(after.size) * _SPACING_RATIO**depth))
        controls = spline.inherit(coarser, controls)
        size = math.sqrt(math.prod(level.shape)) / 512
        penalties = [
            Penalty(0, P["l0"]),
            Penalty(1, P["l1"]),
            Penalty(2, P["l2"] * size ** P["lv"], P["k2"] / size, P["p2"]),
        ]
        for _ in range(_STEPS[min(depth, len(_STEPS) - 1)]):
            evidence = level.evidence(spline.flow(controls))
            controls += _step(spline, controls, evidence, penalties)
    return Warp(spline.flow(controls), evidence.inliers)


def refine_warp(before: np.ndarray, after: np.ndarray, weights: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """What to add to `flow` for edits too small for `estimate_warp`, on a close-up. It is 0 without good evidence."""
    level, spline = Level(before, after, weights), Spline(after.shape, _spacing(after.size))
    controls = np.zeros(spline.controls_shape, np.float32)
    penalties = [Penalty(0, P["r0"], P["rk0"], 1), Penalty(2, P["r2"], P["rk2"])]
    for _ in range(P["rit"]):
        controls += _step(spline, controls, level.evidence(flow + spline.flow(controls)), penalties)
    return spline.flow(controls)


def _spacing(area: int) -> float:
    return max(_MIN_SPACING, math.sqrt(area / _CONTROL_POINTS))


def _pyramid(*images: np.ndarray) -> list[Level]:
    levels = [Level(*images)]
    while math.sqrt(images[0].size) > 2 * _COARSEST_SIDE and min(images[0].shape) >= 24:
        size = images[0].shape[1] // 2, images[0].shape[0] // 2
        images = tuple(
            cv2.resize(cv2.GaussianBlur(image, (5, 5), 0.7), size, interpolation=cv2.INTER_AREA) for image in images
        )
        levels.append(Level(*images))
    return levels


def _step(spline: Spline, controls: np.ndarray, evidence: Evidence, penalties: Sequence[Penalty]) -> np.ndarray:
    matrices, gradients = zip(*(penalty.linearise(spline, controls) for penalty in penalties), strict=True)
    stiffness = sum(matrices)
    across, down = evidence.weights * evidence.across, evidence.weights * evidence.down
    surface = spline.surface
    pull = np.stack([surface.adjoint(across * evidence.residual), surface.adjoint(down * evidence.residual)])
    return solve(
        surface.gram(across * evidence.across) + stiffness,
        surface.gram(across * evidence.down),
        surface.gram(down * evidence.down) + stiffness,
        pull - sum(gradients),
    )
