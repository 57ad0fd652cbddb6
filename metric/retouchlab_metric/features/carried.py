"""The part of the flow that only carries a face or a person along, and so reshapes nothing.

It is the shift t and the turn θ that minimise Σ |e^(iθ) · z + t − (z + flow(z))| over some points z, taken as complex
numbers. Distances are summed, not their squares, so that the points which an edit moved do not draw the fit after them.
A change of size is not fitted: a smaller head is an edit.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.regions import Regions
from retouchlab_metric.regions.mesh import STABLE

_POINTS = 2000
_ROUNDS = 30
_PRECISION = 0.001  # In face widths. Misfits below this weigh alike.


@dataclass(frozen=True)
class Carried:
    """The motion z → turn · z + shift, on the working grid. `turn` has length 1."""

    turn: complex = 1
    shift: complex = 0

    def flow(self, shape: tuple[int, ...]) -> np.ndarray:
        """The motion as float32 (H, W, 2)."""
        across = ((self.turn - 1) * np.arange(shape[1]) + self.shift).astype(np.complex64)
        down = ((self.turn - 1) * 1j * np.arange(shape[0])).astype(np.complex64)
        return (across + down[:, None]).view(np.float32).reshape(shape[0], shape[1], 2)


def carried_face(flow: np.ndarray, regions: Regions) -> Carried:
    """How the face was carried, going by its stable landmarks, or by all of it if it has none."""
    points = _spread_over(regions.face) if regions.landmarks is None else regions.landmarks[STABLE]
    return _fit(flow, points, regions)


def carried_person(flow: np.ndarray, regions: Regions) -> Carried:
    """How the person was carried as a whole."""
    return _fit(flow, _spread_over(regions.person), regions)


def _spread_over(region: np.ndarray) -> np.ndarray:
    step = max(1, round(np.sqrt(np.count_nonzero(region) / _POINTS)))
    return step * np.argwhere(region[::step, ::step])[:, ::-1]


def _fit(flow: np.ndarray, points: np.ndarray, regions: Regions) -> Carried:
    points = points[((points >= 0) & (points <= np.array(regions.shape[::-1]) - 1)).all(axis=1)]
    if not regions.divided or len(points) < 3:  # In a whole image there is nothing to be carried against.
        return Carried()
    moves = cv2.remap(flow, points[None].astype(np.float32), None, cv2.INTER_LINEAR)[0]
    source, target = points @ [1, 1j], (points + moves) @ [1, 1j]
    floor = (_PRECISION * regions.scale) ** 2
    weights = np.ones(len(points))
    for _ in range(_ROUNDS):
        weights /= weights.sum()
        offsets = source - weights @ source
        turn = np.exp(1j * np.angle(weights @ abs(offsets) ** 2 + np.vdot(weights * offsets, target - source)))
        misfits = target - turn * source
        shift = weights @ misfits
        weights = 1 / np.sqrt(abs(misfits - shift) ** 2 + floor)
    return Carried(complex(turn), complex(shift))
