"""Carrying spans from the after photo back to the before photo, and how exactly that can be done.

A point's place along a direction n is known to within 1 / √(Σ w · (n · ∇I)²), summed over the pixels about it, where w
is one over the variance of what the flow leaves unexplained. So noise, blur, low contrast and paint all count.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import luminance, move, resize_flow, stretching, window_around, zoom_of
from retouchlab_metric.edits.readings import Reading, Unjudged, agreed
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.regions import mesh
from retouchlab_metric.regions.shapes import fill
from retouchlab_metric.warp.descent import Stage, descend
from retouchlab_metric.warp.evidence import Level
from retouchlab_metric.warp.smoothness import Penalty

_FACE_REACH, _BODY_REACH = 3.0, 4.0  # In pixels: how far off a detail still tells where a point went.
_ERRORS = 3.6  # Standard errors in a floor.
_COARSE, _FINE, _MARGIN = 6, 5.5, 10  # In pixels: the spacing of control points, and the room about the features.
_PENALTIES, _STEPS = [Penalty(0, 0.002), Penalty(2, 20, 0.01)], 2


@dataclass(frozen=True, eq=False)
class Motion:
    """A flow on a grid of its own, with the sums of w · ∇I ∇Iᵀ (xx, xy, yy) about each pixel.

    Attributes:
        from_working: The matrix from the working grid to this one.
        to_before: The 2 × 2 matrix from the working grid to the before photo, at the after photo's size.
        edge_shift: How much the change of tone alone could widen a part, in this grid's pixels.
    """

    flow: np.ndarray
    certainty: np.ndarray
    from_working: np.ndarray
    to_before: np.ndarray
    edge_shift: float

    def read(self, *parts: np.ndarray) -> Reading:
        """The change in the total length of some parts, as far as they are in the picture.

        Each part is a span, (2, 2), or several side by side, (N, 2, 2), on the working grid.
        """
        shown = [part.reshape(-1, 2, 2) for part in parts if self.shows(part).all()]
        if not shown:
            raise Unjudged("not in the picture")
        spans = np.concatenate(shown)
        points, zoom = move(spans, self.from_working), zoom_of(self.from_working)
        old, new = length((spans + _at(self.flow, points) / zoom) @ self.to_before.T).sum(), length(spans)
        if min(old, new.min()) <= 0:
            raise Unjudged("hidden")
        x, y = (np.diff(spans, axis=1) / new[:, None, None]).T
        certainty = (_at(self.certainty, points).T * [x * x, 2 * x * y, y * y]).sum(axis=0)
        noise = np.hypot(_ERRORS * np.sqrt((1 / (certainty + 1)).sum(axis=0)), self.edge_shift).sum() / zoom
        return Reading(100 * (new.sum() / old - 1), 100 * noise / old, [part.mean(axis=0) for part in shown])

    def shows(self, points: np.ndarray) -> np.ndarray:
        """Which points of the working grid lie on this one."""
        points = move(points, self.from_working)
        return ((points >= 0) & (points <= np.array(self.flow.shape[1::-1]) - 1)).all(axis=-1)


def body_motion(measurement: Measurement, to_before: np.ndarray) -> Motion:
    """The measurement's own flow, at half size."""
    old, new = (luminance(_halved(image)) for image in (measurement.warped_before, measurement.after))
    certainty = _certainty(old, new, np.zeros((*new.shape, 2), np.float32), _BODY_REACH)
    flow = measurement.flow
    return Motion(
        resize_flow(flow, new.shape),
        certainty,
        stretching(flow.shape, new.shape),
        to_before,
        _edge_shift(old, new) * measurement.grid.coarsest_pixel / 2,
    )


def face_motion(measurement: Measurement, landmarks: np.ndarray, to_before: np.ndarray) -> Motion:
    """A more supple flow on the close-up of the face. The measurement's own passes over the slightest edits."""
    view = measurement.face_view
    from_working = np.linalg.inv(view.grid.to_after) @ measurement.grid.to_after
    flow = zoom_of(from_working) * cv2.warpAffine(
        measurement.flow, from_working[:2], view.grid.shape[::-1], borderMode=cv2.BORDER_REPLICATE
    )
    old, new = luminance(view.before), luminance(view.after)
    flow += resize_flow(
        _refinement(_halved(old), _halved(new), resize_flow(flow, _halved(new).shape), _COARSE), new.shape
    )
    # The solver's cost grows with the cube of the width, so only the features get the finest look.
    features = fill(move(landmarks[[*mesh.BROWS, *mesh.LIPS]], from_working), new.shape)
    if features.any():
        window = window_around(features, _MARGIN)
        extra = _refinement(old[window], new[window], flow[window], _FINE)
        flow[window] += extra * cv2.blur(np.ones_like(extra), (5, 5), borderType=cv2.BORDER_CONSTANT)
    # The pixels of an enlarged face share their noise.
    certainty = _certainty(old, new, flow, _FACE_REACH) / max(1, view.grid.coarsest_pixel) ** 2
    return Motion(flow, certainty, from_working, to_before, _edge_shift(old, new) * view.grid.coarsest_pixel)


def _at(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The values of an (H, W, C) map at (N, M, 2) points."""
    return cv2.remap(values, *cv2.split(points.astype(np.float32)), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def length(spans: np.ndarray) -> np.ndarray:
    """The lengths of (..., 2, 2) spans."""
    return np.linalg.norm(spans[..., 1, :] - spans[..., 0, :], axis=-1)


def _halved(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _edge_shift(old: np.ndarray, new: np.ndarray) -> float:
    """A tone curve moves the middle of a soft edge, by up to a fraction of a photo's pixel."""
    change = abs(np.sort(old[::4, ::4], axis=None) - np.sort(new[::4, ::4], axis=None)).mean()
    return float(np.interp(change, [0, 0.04], [0.05, 0.35]))


def _refinement(old: np.ndarray, new: np.ndarray, flow: np.ndarray, spacing: float) -> np.ndarray:
    return descend([Stage(Level(old, new, np.ones_like(new)), spacing, _PENALTIES, _STEPS)], flow)


def _certainty(old: np.ndarray, new: np.ndarray, flow: np.ndarray, reach: float) -> np.ndarray:
    evidence = Level(old, new, np.ones_like(new)).evidence(flow)
    x, y, weights = evidence.across, evidence.down, evidence.weights
    products = cv2.merge([weights * x * x, weights * x * y, weights * y * y])
    return 2 * np.pi * reach**2 * cv2.GaussianBlur(products, (0, 0), reach)


def corroborated(reading: Reading, witnesses: list[Reading]) -> Reading:
    """A span's change, as far as each of some others grew or shrank by as many pixels."""

    def size_before(each: Reading) -> float:
        return length(np.asarray(each.marks)).sum() / (1 + each.amount / 100)

    amounts = [each.amount * size_before(each) / size_before(reading) for each in witnesses]
    return replace(reading, amount=agreed(reading.amount, *amounts))
