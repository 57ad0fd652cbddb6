"""Telling an uneven resize of the whole picture from an edit of its parts."""

from typing import NamedTuple

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import zoom_of
from retouchlab_metric.features.measurement import Measurement

_SAMPLES = 6000
_EDGE = 7  # The least step, in levels of 255 over two pixels, that shows where a pixel went.
_FEWEST_EDGES = 25
_TOLERANCE = 0.25
_SAME_SIZE = 0.004


class Resizing(NamedTuple):
    """How the whole picture was resized.

    Attributes:
        to_before: The 2 × 2 matrix from the working grid to the before photo, brought to the after photo's size.
        wider: The percentage by which the picture is wider even so. `taller` is the same for its height.
    """

    to_before: np.ndarray
    wider: float
    taller: float


def find_resizing(measurement: Measurement) -> Resizing:
    """A picture made narrower is one made taller and then smaller. It is called narrower if it kept its height."""
    grid = measurement.grid
    zooms = np.linalg.norm(grid.to_before[:2, :2], axis=0) * (1 + _uneven_stretch(measurement))
    kept_height = abs(zooms[1] / zoom_of(grid.to_after) - 1) < _SAME_SIZE
    zoom = zooms[1] if kept_height else zooms[0]
    return Resizing(grid.to_before[:2, :2] / zoom, *(100 * (zoom / zooms - 1)))


def _uneven_stretch(measurement: Measurement) -> np.ndarray:
    """The flow's slopes along x and y, if two of head, body and background agree on their difference; else 0."""
    regions, step = measurement.regions, max(2, round(np.sqrt(measurement.regions.labels.size / _SAMPLES)))
    green, sparse = measurement.after[..., 1].astype(np.int16), np.s_[1:-1:step, 1:-1:step]
    across, down = green[1:-1:step], green[:, 1:-1:step]
    edges = abs(across[:, 2::step] - across[:, :-2:step]) > _EDGE, abs(down[2::step] - down[:-2:step]) > _EDGE
    head, person, flow = (regions.face | regions.hair)[sparse], regions.person[sparse], measurement.flow[sparse] / step
    parts = head, person & ~head, cv2.dilate(person.astype(np.uint8), np.ones((5, 5))) == 0
    textured = [part for part in parts if min((part & each).sum() for each in edges) >= _FEWEST_EDGES]
    # The outermost part must be among those that agree: a person who was slimmed leaves the background as it was.
    slopes = ([_slope(flow[..., axis], part & edges[axis], axis) for axis in (0, 1)] for part in reversed(textured))
    outermost = next(slopes, [0, 0])
    if abs(uneven := outermost[0] - outermost[1]) < _SAME_SIZE:
        return np.zeros(2)
    agreeing = [each for each in slopes if abs((each[0] - each[1]) / uneven - 1) < _TOLERANCE]
    return np.median([outermost, *agreeing], axis=0) if agreeing else np.zeros(2)


def _slope(moves: np.ndarray, where: np.ndarray, axis: int) -> float:
    """The slope of a plane fitted by least absolute deviations."""
    design = np.column_stack([np.argwhere(where)[:, ::-1], np.ones(where.sum())])
    moves, weights = moves[where], np.ones(len(design))
    for _ in range(5):
        weighted = design.T * weights
        plane = np.linalg.solve(weighted @ design + 1e-6 * np.eye(3), weighted @ moves)
        weights = 1 / (abs(design @ plane - moves) + 0.01)
    return float(plane[axis])
