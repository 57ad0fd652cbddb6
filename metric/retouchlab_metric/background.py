"""Keeping a replaced background out of the warp."""

import cv2
import numpy as np

from retouchlab_metric.alignment.matching import correlation
from retouchlab_metric.frames import luminance

_KEPT_WEIGHT = 0.2  # Liquify drags a kept background along, so it helps to place the outline.
_MIN_CORRELATION = 0.5
_THUMBNAIL_SIDE = 96


def pixel_weights(before: np.ndarray, after: np.ndarray, person: np.ndarray) -> np.ndarray:
    """How much each pixel of an aligned RGB pair should count towards the warp."""
    if background_was_replaced(before, after, person):
        return cv2.erode(person.astype(np.float32), np.ones((5, 5)))
    return np.where(person, np.float32(1), np.float32(_KEPT_WEIGHT))


def background_was_replaced(before: np.ndarray, after: np.ndarray, person: np.ndarray) -> bool:
    """Whether the backgrounds of an aligned RGB pair differ in coarse pattern, or in tone beside the person."""
    zoom = min(1.0, _THUMBNAIL_SIDE / np.sqrt(person.size))
    size = max(1, round(person.shape[1] * zoom)), max(1, round(person.shape[0] * zoom))
    old, new, cover = (
        cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        for image in (luminance(before), luminance(after), person.astype(np.float32))
    )
    background, subject = cv2.dilate(cover, np.ones((9, 9))) == 0, cover > 0.99
    if background.mean() < 0.01 or not subject.any():
        return False
    patterns = ((image - cv2.blur(image, (7, 7)))[background] for image in (old, new))
    # A tone curve keeps the order of brightnesses, so a kept backdrop outshines as much of the person as before.
    old_rank, new_rank = ((image[subject] < np.median(image[background])).mean() for image in (old, new))
    return bool(correlation(*patterns, noise=0.005) < _MIN_CORRELATION or abs(old_rank - new_rank) > 0.4)
