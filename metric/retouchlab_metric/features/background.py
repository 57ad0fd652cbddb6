"""Keeping a replaced background out of the warp."""

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import luminance

_THUMBNAIL_SIDE = 96
_FAINT_PATTERN = 0.01
_MAX_UNLIKE_SHARE = 0.25
_MAX_TONE_CHANGE = 0.1


def backgrounds_differ(before: np.ndarray, after: np.ndarray, person: np.ndarray) -> bool:
    """Whether the backgrounds of an aligned RGB pair differ in coarse pattern, or in tone as the person does not."""
    zoom = min(1.0, _THUMBNAIL_SIDE / np.sqrt(person.size))
    size = max(1, round(person.shape[1] * zoom)), max(1, round(person.shape[0] * zoom))
    old, new, cover = (
        cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        for image in (luminance(before), luminance(after), person.astype(np.float32))
    )
    background, subject = cv2.dilate(cover, np.ones((9, 9))) == 0, cover > 0.99
    if background.mean() < 0.01 or not subject.any():
        return False
    # Shares and medians, because a slimmed figure leaves a strong but narrow trace on a kept background.
    old_pattern, new_pattern = ((image - cv2.blur(image, (7, 7)))[background] for image in (old, new))
    unlike = abs(new_pattern - old_pattern) > _FAINT_PATTERN + 0.5 * abs(new_pattern + old_pattern)
    gain = (new[subject].std() + 1e-3) / (old[subject].std() + 1e-3)
    toned = np.clip(new[subject].mean() + gain * (old - old[subject].mean()), 0, 1)
    tone_change = min(np.median(abs(new - expected)[background]) for expected in (old, toned))
    return bool(unlike.mean() > _MAX_UNLIKE_SHARE or tone_change > _MAX_TONE_CHANGE)


def blank_background(grey: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Continue the person's shades smoothly over the background, so that neither it nor the outline makes an edge."""
    inside = cv2.erode(person.astype(np.float32), np.ones((5, 5)))
    return _fill(grey * inside, inside)


def _fill(weighted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if max(weights.shape) <= 2:
        return np.full_like(weighted, weighted.sum() / (weights.sum() + 1e-12))
    coarse = _fill(cv2.pyrDown(weighted), cv2.pyrDown(weights))
    gap = np.maximum(0, 0.5 - weights)
    return (weighted + gap * cv2.pyrUp(coarse, dstsize=weights.shape[::-1])) / (weights + gap)
