"""Sampling an image along a flow."""

import cv2
import numba
import numpy as np

_PAD = 2


def sample(image: np.ndarray, flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """image(x + flow(x)) through a cubic B-spline, and 1 where that point lies in the image, 0 elsewhere.

    The kernel smooths by the same amount wherever it falls between pixels, so `sample_in_place` leaves the other image
    of a pair equally sharp. OpenCV's cubic kernel would also misplace points by up to 0.05 px.
    """
    values, inside = np.empty(image.shape, np.float32), np.empty(image.shape, np.float32)
    padded = cv2.copyMakeBorder(image, _PAD, _PAD, _PAD, _PAD, cv2.BORDER_REPLICATE)
    scratch = np.empty((2, image.shape[1]), np.float32), np.empty(image.shape[1], np.int32)
    _sample(padded.ravel(), np.ascontiguousarray(flow).reshape(len(flow), -1), values, inside, *scratch)
    return values, inside


def sample_in_place(image: np.ndarray) -> np.ndarray:
    """`sample` with no flow."""
    return sample(image, np.zeros((*image.shape, 2), np.float32))[0]


@numba.njit(cache=True, nogil=True)
def _sample(
    padded: np.ndarray, flow: np.ndarray, values: np.ndarray, inside: np.ndarray, parts: np.ndarray, wholes: np.ndarray
) -> None:
    """Split each move into whole pixels and a part of one, and take each run with the same whole move together.

    A run reads the image in order, and so vectorises. Unsigned indices spare the checks that would prevent that.
    """
    height, width = values.shape
    stride, half = width + 2 * _PAD, np.float32(0.5)
    for row in range(height):
        moves, top, bottom = flow[row], np.float32(-row), np.float32(height - 1 - row)
        for column in range(width):
            left, right = np.float32(-column), np.float32(width - 1 - column)
            x, y = moves[2 * column], moves[2 * column + 1]
            inside[row, column] = (x >= left - half) & (x <= right + half) & (y >= top - half) & (y <= bottom + half)
            x, y = min(max(x, left), right), min(max(y, top), bottom)
            whole_x, whole_y = np.floor(x + half), np.floor(y + half)
            parts[0, column], parts[1, column] = x - whole_x, y - whole_y
            wholes[column] = np.int32(whole_y) * stride + np.int32(whole_x)
        start = 0
        while start < width:
            stop = start + 1
            while stop < width and wholes[stop] == wholes[start]:
                stop += 1
            first, corner = np.uint64(start), np.uint64(row * stride + start + wholes[start])
            for i in range(np.uint64(stop - start)):
                across, down = _taps(parts[0, first + i]), _taps(parts[1, first + i])
                total = np.float32(0)
                for j in range(5):
                    line = np.float32(0)
                    for k in range(5):
                        line += across[k] * padded[corner + i + np.uint64(j * stride + k)]
                    total += down[j] * line
                values[row, first + i] = total
            start = stop


@numba.njit
def _taps(t: np.float32) -> tuple[np.float32, ...]:
    """The weights of the five pixels about a point that lies `t` from the middle one."""
    zero, one, sixth = np.float32(0), np.float32(1), np.float32(1 / 6)
    back, on = max(-t, zero), max(t, zero)
    first, last = sixth * back * back * back, sixth * on * on * on
    second = sixth * (one - t) * (one - t) * (one - t) - np.float32(4) * first
    fourth = sixth * (one + t) * (one + t) * (one + t) - np.float32(4) * last
    return first, second, one - first - second - fourth - last, fourth, last
