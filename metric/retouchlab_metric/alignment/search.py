"""Finding the view that two photos share, or refusing them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.alignment.fitting import fit_similarity
from retouchlab_metric.alignment.matching import Matches, match_features, track_corners
from retouchlab_metric.frames import Frame, apply, resample, shared_frame, stretching, translation, zoom_of

MIN_SIDE = 32
_THUMBNAIL_AREA = 448**2
_CONVINCING_SHARE = 0.6
_MIN_SHARE = 0.25
_MIN_MATCHES = 6


class UnrelatedPhotos(InputError):
    """The two images are not versions of one photo."""


@dataclass(frozen=True, eq=False)
class _Attempt:
    frame: Frame
    matches: Matches


def align(before: np.ndarray, after: np.ndarray) -> Frame:
    """The rectangle of the after photo that both uint8 RGB photos show, on the after photo's pixels."""
    _check(before, "before")
    _check(after, "after")
    grey = cv2.cvtColor(before, cv2.COLOR_RGB2GRAY), cv2.cvtColor(after, cv2.COLOR_RGB2GRAY)
    best = None
    for guess in _guesses(*grey):
        attempt = _attempt(*grey, guess)
        if attempt and (best is None or len(attempt.matches.after) > len(best.matches.after)):
            best = attempt
        if best and best.matches.share > _CONVINCING_SHARE:
            break
    if best and len(best.matches.after) >= _MIN_MATCHES and best.matches.share >= _MIN_SHARE:
        frame = shared_frame(_fit(best, before.shape, after.shape), before.shape, after.shape)
        if frame:
            return frame
    raise UnrelatedPhotos("The two images are not versions of one photo: too little of their detail matches.")


def _check(image: np.ndarray, name: str) -> None:
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        raise InputError(f"The {name} image must be uint8 RGB of shape (H, W, 3), not {image.dtype} {image.shape}.")
    if min(image.shape[:2]) < MIN_SIDE:
        size = f"{image.shape[1]} × {image.shape[0]}"
        raise InputError(f"The {name} image is {size} pixels. Use one of at least {MIN_SIDE} on each side.")


def _guesses(before: np.ndarray, after: np.ndarray) -> Iterator[np.ndarray]:
    """Rough matrices from `after` to `before`, cheapest first."""
    zoom = math.sqrt(before.size / after.size)
    to_centre, from_centre = (
        translation((image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2) for image in (before, after)
    )
    yield to_centre @ np.diag([zoom, zoom, 1]) @ np.linalg.inv(from_centre)
    (small_before, to_before), (small_after, to_after) = (
        _thumbnail(image, _THUMBNAIL_AREA) for image in (before, after)
    )
    if (matrix := match_features(small_before, small_after)) is not None:
        yield to_before @ matrix @ np.linalg.inv(to_after)


def _thumbnail(image: np.ndarray, area: int) -> tuple[np.ndarray, np.ndarray]:
    frame = Frame(np.eye(3), np.eye(3), image.shape[:2]).within(area)
    return resample(image, frame.to_after, frame.shape), frame.to_after


def _attempt(before: np.ndarray, after: np.ndarray, to_before: np.ndarray) -> _Attempt | None:
    frame = shared_frame(to_before, before.shape, after.shape)
    if frame is None:
        return None
    frame = frame.band_limited().within(_THUMBNAIL_AREA)
    return _Attempt(frame, track_corners(*frame.show(before, after)))


def _fit(attempt: _Attempt, before_shape: tuple[int, ...], after_shape: tuple[int, ...]) -> np.ndarray:
    frame, matches = attempt.frame, attempt.matches
    resized = stretching(after_shape, before_shape)
    # Rounding to whole pixels changes a resized photo's proportions by up to a pixel.
    same_proportions = abs(resized[0, 0] / resized[1, 1] - 1) < 1 / min(*before_shape[:2], *after_shape[:2])
    return fit_similarity(
        apply(frame.to_after, matches.after),
        apply(frame.to_before, matches.before),
        pixel=zoom_of(frame.to_before),
        unmoved=resized if same_proportions else None,
    )
