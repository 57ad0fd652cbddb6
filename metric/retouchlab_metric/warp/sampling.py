"""Sampling an image along a flow."""

import numba
import numpy as np


@numba.njit(inline="always", fastmath=True)
def _taps(t: np.float32) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    one, sixth, half = np.float32(1), np.float32(1 / 6), np.float32(0.5)
    rest = one - t
    first, last = sixth * rest * rest * rest, sixth * t * t * t
    second = np.float32(2 / 3) - t * t * (one - half * t)
    return first, second, one - first - second - last, last


@numba.njit(cache=True, fastmath=True, nogil=True)
def sample(image: np.ndarray, flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """image(x + flow(x)) through a cubic B-spline, and 1 where that point lies in the image, 0 elsewhere.

    The kernel smooths by the same amount wherever it falls between pixels, so sampling the other image of a pair
    with zero flow leaves the two equally sharp. OpenCV's cubic kernel would also misplace points by up to 0.05 px.
    """
    height, width = image.shape
    values, inside = np.empty_like(image), np.empty_like(image)
    for row in range(height):
        for column in range(width):
            x, y = float(column) + flow[row, column, 0], float(row) + flow[row, column, 1]
            inside[row, column] = (-0.5 <= x <= width - 0.5) and (-0.5 <= y <= height - 0.5)
            x, y = min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0)
            left, top = int(x), int(y)
            across, down = _taps(np.float32(x - left)), _taps(np.float32(y - top))
            x0, x1 = np.uint32(max(left - 1, 0)), np.uint32(left)
            x2, x3 = np.uint32(min(left + 1, width - 1)), np.uint32(min(left + 2, width - 1))
            total = np.float32(0)
            for step in range(4):
                line = np.uint32(min(max(top - 1 + step, 0), height - 1))
                total += down[step] * (
                    across[0] * image[line, x0]
                    + across[1] * image[line, x1]
                    + across[2] * image[line, x2]
                    + across[3] * image[line, x3]
                )
            values[row, column] = total
    return values, inside
