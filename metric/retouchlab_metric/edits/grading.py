"""The change of colour that the whole photo went through, learnt from what is not skin.

Each channel's change is a smooth curve of that channel, plus a share of its differences from the other two. That
covers exposure, white balance, tone curves, saturation and black and white.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.features.measurement import Measurement

_SAMPLES = 3000
_FEWEST = 30
_KNOTS = np.linspace(0, 255, 9)
_HATS = np.stack([np.interp(np.arange(256), _KNOTS, row) for row in np.eye(len(_KNOTS))], axis=1)
_BENDS = np.pad(np.diff(np.eye(len(_KNOTS)), 2, axis=0), ((0, 0), (0, 2)))
_STIFFNESS = 3e-4 * _BENDS.T @ _BENDS + np.diag([1e-6] * len(_KNOTS) + [1.0] * 2)
_SKIN_SPREAD = np.array([30, 8, 10])  # In CIELAB: how far the skin of a neck or an arm may be from the face's.


@dataclass(frozen=True, eq=False)
class Grading:
    """For each channel, the curve's values at the knots and the two shares; and the usual misfit, in levels of 255."""

    terms: np.ndarray
    misfit: float

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 3) uint8 RGB as the grading would leave it, in float32."""
        graded = pixels.astype(np.float32)
        for channel, terms in enumerate(self.terms):
            graded[..., channel] += (_HATS @ terms[:-2])[pixels[..., channel]] + _differences(pixels, channel) @ terms[
                -2:
            ]
        return graded.clip(0, 255)


def find_gradings(measurement: Measurement, skin: np.ndarray) -> tuple[Grading, Grading, Grading]:
    """The grading as told by everything but skin of this CIELAB colour, by hair and clothes, and by all the photo."""
    regions, step = measurement.regions, max(1, round(np.sqrt(measurement.regions.labels.size / _SAMPLES)))
    sparse = np.s_[::step, ::step]
    before, after = (cv2.blur(image, (5, 5))[sparse] for image in (measurement.warped_before, measurement.after))
    near_face, near_person = (
        cv2.dilate(part[sparse].astype(np.uint8), None) > 0 for part in (regions.face, regions.person)
    )
    not_skin = ~near_face & ~(near_person & (np.linalg.norm((lab(before) - skin) / _SKIN_SPREAD, axis=-1) < 1.3))
    whole = _fit(before.reshape(-1, 3), after.reshape(-1, 3))
    around, worn = (
        _fit(before[where], after[where]) if where.sum() >= _FEWEST else whole
        for where in (not_skin, not_skin & regions.person[sparse])
    )
    return around, worn, whole


def lab(pixels: np.ndarray) -> np.ndarray:
    """CIELAB for (..., 3) RGB from 0 to 255."""
    return cv2.cvtColor(pixels.reshape(1, -1, 3).astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(pixels.shape)


def _fit(before: np.ndarray, after: np.ndarray) -> Grading:
    """A robust fit to (N, 3) colours, in which a plain backdrop counts little more than any other colour."""
    cells = (before // 24) @ [121, 11, 1]
    shares = np.bincount(cells)[cells] ** -0.7
    terms, misfits = [], []
    for channel in range(3):
        design = np.hstack([_HATS[before[:, channel]], _differences(before, channel)])
        change = after[:, channel] - before[:, channel].astype(float)
        weights = usable = shares / shares.sum() * np.where(after[:, channel] < 253, 1, 1e-3)
        for _ in range(3):
            weighted = design.T * weights
            values = np.linalg.solve(weighted @ design + _STIFFNESS, weighted @ change)
            errors = abs(change - design @ values)
            misfit = np.exp(np.average(np.log(errors + 0.3), weights=usable))
            weights = usable / (1 + (errors / (2 * misfit)) ** 2)
        terms.append(values)
        misfits.append(misfit)
    return Grading(np.array(terms), float(np.mean(misfits)))


def _differences(pixels: np.ndarray, channel: int) -> np.ndarray:
    return np.delete(pixels, channel, axis=-1) - pixels[..., [channel]].astype(np.float32)
