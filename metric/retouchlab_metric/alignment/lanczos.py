"""Resizing by a Lanczos filter of three lobes, through products of matrices, which are quicker than Pillow's loops.

It orders and rounds its steps as Pillow 13 does, and so gives the same pixels. Released statistics were taken on those,
and move by over 0.001 if a few pixels are rounded the other way.
"""

import math
from functools import lru_cache, partial

import cv2
import numpy as np

_LOBES = 3
_WEIGHT_STEP = 2.0**-22
_MOST_PRODUCTS = 2**18  # For more, OpenBLAS wakes its threads, which costs more than it saves.
_BLOCK = 8  # Rows that are drawn at once. So few read little else than what they weigh, and stay in the cache.


def resize(image: np.ndarray, box: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The part of a uint8 image between the edges [[left, top], [right, bottom]], drawn at `shape`."""
    (left, top), (right, bottom) = box.astype(np.float32)
    down = partial(_resize_down, start=float(top), extent=float(bottom - top), length=shape[0])
    across = partial(_resize_down, start=float(left), extent=float(right - left), length=shape[1])
    if len(image) - shape[0] > 2 * max(0, image.shape[1] - shape[1]):  # Most of the shrinking comes first.
        return cv2.transpose(across(cv2.transpose(down(image))))
    return down(cv2.transpose(across(cv2.transpose(image))))


def _resize_down(image: np.ndarray, start: float, extent: float, length: int) -> np.ndarray:
    rows = image.reshape(len(image), -1)
    firsts, blocks = _weights(len(image), start, extent, length)
    result = np.empty((len(blocks), _BLOCK, rows.shape[1]), np.uint8)
    span, width = blocks.shape[2], max(1, _MOST_PRODUCTS // blocks[0].size)
    values = np.empty(result.shape[1:])
    for first, weights, drawn in zip(firsts, blocks, result, strict=True):
        for left in range(0, rows.shape[1], width):
            columns = slice(left, left + width)
            np.matmul(weights, rows[first : first + span, columns].astype(float), out=values[:, columns])
        cv2.add(values, _WEIGHT_STEP / 2, drawn, dtype=cv2.CV_8U)  # This clips, and rounds halves up.
    return result.reshape(-1, *image.shape[1:])[:length]


@lru_cache(maxsize=16)
def _weights(available: int, start: float, extent: float, length: int) -> tuple[list[int], np.ndarray]:
    """For each block of new rows, the first old row that it reads, and the weights from there on."""
    step = extent / length
    spread = max(1.0, step)
    places = np.minimum(np.arange(length + -length % _BLOCK), length - 1).reshape(-1, _BLOCK, 1)
    centres = start + (places + 0.5) * step - 0.5
    span = min(available, math.ceil((_BLOCK - 1) * step + 2 * _LOBES * spread))
    firsts = np.ceil(centres[:, :1] - _LOBES * spread).astype(int).clip(0, available - span)
    distances = (firsts + np.arange(span) - centres) / spread
    weights = np.sinc(distances) * np.sinc(distances / _LOBES) * (abs(distances) < _LOBES)
    weights /= weights.sum(axis=2, keepdims=True)
    return firsts.ravel().tolist(), np.rint(weights / _WEIGHT_STEP) * _WEIGHT_STEP
