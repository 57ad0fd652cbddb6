"""Carrying spans from the after photo back to the before photo, and how exactly that can be done.

A point's place along a direction n is known to within 1 / √(Σ w · (n · ∇I)²), summed over the pixels about it, where w
is one over the variance of what the flow leaves unexplained. So noise, blur, low contrast and paint all count.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import move, zoom_of
from retouchlab_metric.edits.readings import HIDDEN, OUT_OF_FRAME, Reading, Unjudged, agreed

_ERRORS = 4.0  # Standard errors in a floor.
_SMALL_ERROR = 0.12  # In the photos' pixels. Beyond it the flow may catch on the wrong detail, and errors grow faster.


@dataclass(frozen=True, eq=False)
class Motion:
    """A flow on a grid of its own, with the sums of w · ∇I ∇Iᵀ (xx, xy, yy) about each pixel.

    Attributes:
        from_working: The matrix from the working grid to this one.
        to_before: The 2 × 2 matrix from the working grid to the before photo, at the after photo's size.
        pixel: The size on this grid of a pixel of the coarser photo.
        edge_shift: How much the change of tone alone could widen a part, in such pixels.
    """

    flow: np.ndarray
    certainty: np.ndarray
    from_working: np.ndarray
    to_before: np.ndarray
    pixel: float
    edge_shift: float

    def read(self, *parts: np.ndarray) -> Reading:
        """The change in the total length of some parts, as far as they are in the picture.

        Each part is a span, (2, 2), or several side by side, (N, 2, 2), on the working grid.
        """
        shown = [part.reshape(-1, 2, 2) for part in parts if self.shows(part).all()]
        if not shown:
            raise Unjudged(OUT_OF_FRAME)
        spans = np.concatenate(shown)
        points, zoom = move(spans, self.from_working), zoom_of(self.from_working)
        old, new = length((spans + _at(self.flow, points) / zoom) @ self.to_before.T).sum(), length(spans)
        if min(old, new.min()) <= 0:
            raise Unjudged(HIDDEN)
        x, y = (np.diff(spans, axis=1) / new[:, None, None]).T
        certainty = (_at(self.certainty, points).T * [x * x, 2 * x * y, y * y]).sum(axis=0)
        errors = np.sqrt((1 / (certainty + 1)).sum(axis=0))
        errors *= np.maximum(1, errors / (_SMALL_ERROR * self.pixel))
        noise = np.hypot(_ERRORS * errors, self.edge_shift * self.pixel).sum() / zoom
        return Reading(100 * (new.sum() / old - 1), 100 * noise / old, [part.mean(axis=0) for part in shown])

    def shows(self, points: np.ndarray) -> np.ndarray:
        """Which points of the working grid lie on this one."""
        points = move(points, self.from_working)
        return ((points >= 0) & (points <= np.array(self.flow.shape[1::-1]) - 1)).all(axis=-1)


def length(spans: np.ndarray) -> np.ndarray:
    """The lengths of (..., 2, 2) spans."""
    return np.linalg.norm(spans[..., 1, :] - spans[..., 0, :], axis=-1)


def corroborated(reading: Reading, witnesses: list[Reading]) -> Reading:
    """A span's change, as far as each of some others grew or shrank by as many pixels."""

    def size_before(each: Reading) -> float:
        return length(np.asarray(each.marks)).sum() / (1 + each.amount / 100)

    amounts = [each.amount * size_before(each) / size_before(reading) for each in witnesses]
    return replace(reading, amount=agreed(reading.amount, *amounts))


def _at(values: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The values of an (H, W, C) map at (N, M, 2) points."""
    return cv2.remap(values, points.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
