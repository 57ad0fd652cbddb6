"""Telling an uneven resize of the whole picture from an edit of its parts."""

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import luminance
from retouchlab_metric.features.measurement import Measurement

_SAMPLES = 6000
_EDGE = 0.015  # The least step of luminance, from one pixel to the next, that shows where a pixel went.
_FEWEST_EDGES = 25
_AGREEMENT = 0.7


def undo_resizing(measurement: Measurement) -> tuple[np.ndarray, float]:
    """The 2 × 2 matrix from the working grid to the before photo, and the percentage by which the picture is taller.

    A picture made narrower is one made taller and then smaller. So the before photo is brought to the after photo's
    width, and whatever is left is a change of height.
    """
    linear = measurement.grid.to_before[:2, :2]
    across, down = np.linalg.norm(linear, axis=0)
    in_flow = _shared_stretch(measurement)
    width, height = across * (1 + in_flow[0]), down * (1 + in_flow[1])
    return linear / width, float(100 * (width / height - 1))


def _shared_stretch(measurement: Measurement) -> list[float]:
    """The flow's slope along x and along y, where head, body and background agree on it, and otherwise 0."""
    regions, step = measurement.regions, max(2, round(np.sqrt(measurement.regions.labels.size / _SAMPLES)))
    grey, sparse = luminance(measurement.after), np.s_[1:-1:step, 1:-1:step]
    edges = (
        abs(grey[1:-1:step, 2::step] - grey[1:-1:step, :-2:step]),
        abs(grey[2::step, 1:-1:step] - grey[:-2:step, 1:-1:step]),
    )
    head, person = (regions.face | regions.hair)[sparse], regions.person[sparse]
    parts = head, person & ~head, cv2.dilate(person.astype(np.uint8), np.ones((5, 5))) == 0
    stretches = []
    for axis in 0, 1:
        seen = [part & (edges[axis] > 2 * _EDGE) for part in parts]
        slopes = [
            _slope(measurement.flow[sparse][..., axis], each, axis) / step
            for each in seen
            if each.sum() >= _FEWEST_EDGES
        ]
        agree = len(slopes) > 1 and min(np.multiply(slopes, np.sign(slopes[0]))) > _AGREEMENT * max(np.abs(slopes))
        stretches.append(float(np.median(slopes)) if agree else 0.0)
    return stretches


def _slope(moves: np.ndarray, where: np.ndarray, axis: int) -> float:
    """The slope of a plane fitted by least absolute deviations."""
    design = np.column_stack([np.argwhere(where)[:, ::-1], np.ones(where.sum())])
    moves, weights = moves[where], np.ones(len(design))
    for _ in range(5):
        plane = np.linalg.lstsq(design * weights[:, None], moves * weights)[0]
        weights = (abs(design @ plane - moves) + 0.05) ** -0.5
    return float(plane[axis])
