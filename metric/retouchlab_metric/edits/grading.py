"""The change of colour that the whole photo went through, learnt from what is not skin.

Each channel's change is a smooth curve of that channel, plus a share of its differences from the other two. That
covers exposure, white balance, tone curves, saturation and black and white.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.regions import mesh
from retouchlab_metric.regions.shapes import fill

_SAMPLES = 3000
_FEWEST = 30
_MISFITS = 6  # A grading that changes nothing is as doubtful as one that changes this many times its misfit.
_EDGE = 50  # In levels. Across a step of this size, a patch's mean depends on how sharp each photo is.
_KNOTS = np.linspace(0, 255, 9)
_HATS = np.stack([np.interp(np.arange(256), _KNOTS, row) for row in np.eye(len(_KNOTS))], axis=1)
_DIFFERENCES = np.array([np.delete(np.eye(3), channel, axis=0) - np.eye(3)[channel] for channel in range(3)])
_BENDS = np.pad(np.diff(np.eye(len(_KNOTS)), 2, axis=0), ((0, 0), (0, 2)))
_STIFFNESS = 1e-4 * _BENDS.T @ _BENDS + np.diag([1e-6] * len(_KNOTS) + [1.0] * 2)


@dataclass(frozen=True, eq=False)
class Grading:
    """A fitted change of colour.

    Attributes:
        terms: For each channel, the curve's values at the knots, and the two shares.
        misfit: The usual error on the pixels that it was fitted to, in levels of 255.
        doubts: For each channel and level, the error to fear: more for a strong or noisy grading, far from them.
    """

    terms: np.ndarray
    misfit: float
    doubts: np.ndarray

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        """(H, W, 3) uint8 RGB as the grading would leave it, in float32."""
        curves = (_HATS @ self.terms[:, :-2].T).astype(np.float32)
        mixing = np.eye(3) + (self.terms[:, None, -2:] @ _DIFFERENCES)[:, 0]
        return (
            cv2.LUT(pixels, np.ascontiguousarray(curves[:, None])) + cv2.transform(pixels.astype(np.float32), mixing)
        ).clip(0, 255)

    def doubt(self, pixels: np.ndarray) -> float:
        """The error to fear on these (..., 3) pixels, in levels of 255."""
        return float(self.doubts[np.arange(3), pixels].mean())


class Gradings(NamedTuple):
    """The grading as told by everything but skin, by hair and clothes alone, and by all of the photo but the mouth."""

    without_skin: Grading
    worn: Grading
    whole: Grading


class _Patches(NamedTuple):
    """The means of small squares of the photo. `before` is (N, 3), and the others have a row for each channel."""

    before: np.ndarray
    change: np.ndarray
    design: np.ndarray
    trust: np.ndarray


def find_gradings(measurement: Measurement, landmarks: np.ndarray, skin: np.ndarray) -> Gradings:
    """Fit the gradings, for a face whose skin has this CIELAB colour."""
    regions, step = measurement.regions, max(1, round(np.sqrt(measurement.regions.labels.size / _SAMPLES)))
    sparse = np.s_[1:-1:step, 1:-1:step]
    person, face = regions.person[sparse], regions.face[sparse]
    lips = fill((landmarks[mesh.LIPS] - 1) / step, face.shape)
    near_lips, near_face, near_person = (
        cv2.dilate(part.astype(np.uint8), np.ones((3, 3))).ravel() > 0 for part in (lips, face, person)
    )
    patches = _patches(measurement.warped_before, measurement.after, step)
    # The skin of a neck or an arm may be this far from the face's.
    like_skin = np.linalg.norm((lab(patches.before) - skin) / [0.6 * skin[0] + 1, 10, 13], axis=-1) < 1
    not_skin = ~near_face & ~(near_person & like_skin)
    # Little else is as red as the lips, so a grading that saw them would take lipstick for its own doing.
    whole = _fit(patches, ~near_lips)
    around, worn = (
        _fit(patches, where) if where.sum() >= _FEWEST else whole for where in (not_skin, not_skin & person.ravel())
    )
    return Gradings(around, worn, whole)


def lab(pixels: np.ndarray) -> np.ndarray:
    """CIELAB for (..., 3) RGB from 0 to 255."""
    return cv2.cvtColor(pixels.reshape(1, -1, 3).astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(pixels.shape)


def _patches(before: np.ndarray, after: np.ndarray, step: int) -> _Patches:
    """Squares of 3 × 3 pixels, whose means are freer of noise and blur than single pixels are.

    The curves act on each pixel before the mean is taken. Black beside white would otherwise pass for a grey that the
    grading had left alone.
    """
    old, new = (
        sliding_window_view(image, (3, 3), axis=(0, 1))[::step, ::step].transpose(3, 4, 2, 0, 1).reshape(9, 3, -1)
        for image in (before, after)
    )
    hats = sum(_HATS.take(pixels, axis=0) for pixels in old) / 9
    evenness = 1 / (1 + (np.ptp(old, axis=0) / _EDGE) ** 2)
    old, new = (each.mean(axis=0, dtype=np.float32) for each in (old, new))
    design = np.concatenate([hats, old.T @ _DIFFERENCES.mT], axis=2)
    # A burnt-out value says nothing.
    return _Patches(old.T, new - old, design, np.where(new < 250, evenness, 1e-4))


def _fit(patches: _Patches, where: np.ndarray) -> Grading:
    """A robust fit to some patches, in which a plain backdrop counts little more than any other colour."""
    before = patches.before[where]
    change, design = patches.change.compress(where, axis=1)[..., None], patches.design.compress(where, axis=1)
    cells = (before.astype(int) // 24) @ [121, 11, 1]
    shares = np.bincount(cells)[cells] ** -0.7
    weights = usable = shares / shares.sum() * patches.trust.compress(where, axis=1)
    for _ in range(3):
        weighted = (design * weights[..., None]).mT
        inverse = np.linalg.inv(weighted @ design + _STIFFNESS)
        terms = inverse @ (weighted @ change)
        fitted = (design @ terms)[..., 0]
        errors = abs(change[..., 0] - fitted)
        misfit = np.exp(_mean(np.log(errors + 0.3), usable))
        weights = usable / (1 + (errors / (2 * misfit)) ** 2)
    leverage = ((_HATS @ inverse[:, :-2, :-2]) * _HATS).sum(axis=2)
    doubts = np.sqrt((_mean(fitted**2, weights) + (_MISFITS * misfit) ** 2) * leverage)
    return Grading(terms[..., 0], float(misfit.mean()), doubts)


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (np.vecdot(values, weights) / weights.sum(axis=1))[:, None]
