"""What two images say about the flow between them, once brightness, contrast and missing data are allowed for.

Let A be `after` and B be `before` moved by the flow, both high-passed to remove brightness, and F the finest detail of
B. Local least squares gives a gain g and a sharpening s, and the residual is r = A − (g · B + s · F).

In each cell, with v the local mean of r² and σ² what shared detail would leave, the odds that something was added or
removed are exp((v / σ²) · (1 − 1 / K)) / K, where K is how much larger such residuals' variance is. With p the
resulting probability of an inlier, a pixel's weight is w = p / (v + NOISE²). This is the expectation step of
Periaswamy and Farid (2006).
"""

from dataclasses import dataclass

import cv2
import numba
import numpy as np

from retouchlab_metric.warp.sampling import sample, sample_in_place

_BRIGHTNESS_SIGMA = 3.0  # In pixels: how quickly brightness may vary.
_CELL = 4  # In pixels: local statistics are kept for squares of this side.
_CONTRAST_SIGMA = 1.5  # In cells.
_VARIANCE_SIGMA = 0.8  # In cells.
NOISE = 0.0012  # The least noise that a residual is taken to have, on intensities from 0 to 1.
_MIN_CONTRAST = 0.2
_MISFIT = 0.1  # The share of its energy by which detail that is in both images may still differ.
_OUTLIER_SPREAD = 25.0  # How many times larger the variance of a residual is where something was added or removed.
_AFTER_SHARE = 0.3  # A gradient taken partly from `after` holds over a longer step.
_DERIVATIVE = np.array([[1, -8, 0, 8, -1]], np.float32) / 12


@dataclass(frozen=True, eq=False)
class Evidence:
    """The linearised model: across · du + down · dv ≈ residual, at each pixel, to be trusted by `weights`."""

    across: np.ndarray
    down: np.ndarray
    residual: np.ndarray
    weights: np.ndarray


class Level:
    """A pair of luminance images at one level of the pyramid, with the weight of each pixel of `after`."""

    def __init__(self, before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> None:
        self.shape = after.shape
        self._before, self._weights = before, weights
        self._after = _without_brightness(sample_in_place(after))
        self._after_energy = _local_mean(self._after, self._after, _VARIANCE_SIGMA)

    def evidence(self, flow: np.ndarray, least_trust: float = 1.0) -> Evidence:
        """Linearise the model about `flow`. What looks added or removed keeps `least_trust` of its weight."""
        residual, inside = self.residual(flow)
        variance = _local_mean(residual, residual, _VARIANCE_SIGMA)
        inliers = np.maximum(self._inlier_probability(variance), least_trust) if least_trust < 1 else 1
        inside *= self._weights
        inside *= self._to_pixels(inliers / (variance + NOISE**2))
        predicted = cv2.scaleAdd(residual, _AFTER_SHARE - 1, self._after)
        return Evidence(
            across=cv2.filter2D(predicted, -1, _DERIVATIVE),
            down=cv2.filter2D(predicted, -1, _DERIVATIVE.T),
            residual=residual,
            weights=inside,
        )

    def residual(self, flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What `flow` leaves unexplained, and 1 where it stays within the before image."""
        warped, inside = sample(self._before, flow)
        return self._after_contrast(_without_brightness(warped)), inside

    def inliers(self, flow: np.ndarray) -> np.ndarray:
        """The probability that each pixel of `after` shows what `flow` brings there."""
        residual, inside = self.residual(flow)
        return inside * self._to_pixels(self._inlier_probability(_local_mean(residual, residual, _VARIANCE_SIGMA)))

    def _after_contrast(self, detail: np.ndarray) -> np.ndarray:
        """What is left of `after` by a local gain on `detail` and another on its finest part, which takes up blur."""
        finest = _high_pass(detail, 9, 1.5)
        change = self._after - detail
        dd, df, ff, dc, fc = (
            _local_mean(one, other, _CONTRAST_SIGMA)
            for one, other in [(detail, detail), (detail, finest), (finest, finest), (detail, change), (finest, change)]
        )
        dd, ff = dd + NOISE**2, ff + 0.1 * NOISE**2
        determinant = dd * ff - df * df
        gain, sharpening = 1 + (ff * dc - df * fc) / determinant, (dd * fc - df * dc) / determinant
        # A negative gain would match an edge to its opposite.
        sharpening = sharpening * (gain > _MIN_CONTRAST)
        detail *= self._to_pixels(np.maximum(gain, _MIN_CONTRAST))
        cv2.accumulateProduct(self._to_pixels(sharpening), finest, detail)
        return np.subtract(self._after, detail, out=detail)

    def _inlier_probability(self, variance: np.ndarray) -> np.ndarray:
        """The expectation step: is a cell's residual that of shared detail, or of something added or removed?"""
        expected = 2 * _median(variance) + NOISE**2 + _MISFIT * self._after_energy
        odds_against = np.exp(np.minimum(variance / expected, 30) * (1 - 1 / _OUTLIER_SPREAD)) / _OUTLIER_SPREAD
        return np.minimum((1 + 1 / _OUTLIER_SPREAD) / (1 + odds_against), 1)

    def _to_pixels(self, cells: np.ndarray) -> np.ndarray:
        return cv2.resize(cells, self.shape[::-1], interpolation=cv2.INTER_LINEAR)


def _without_brightness(image: np.ndarray) -> np.ndarray:
    size = 2 * round(2 * _BRIGHTNESS_SIGMA) + 1
    for _ in range(2):  # One pass would leave the curvature of a local brightening.
        image = _high_pass(image, size, _BRIGHTNESS_SIGMA)
    return image


def _median(values: np.ndarray) -> float:
    ordered = np.sort(values, axis=None)  # Vectorised, and so quicker than np.median's selection.
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def _high_pass(image: np.ndarray, size: int, sigma: float) -> np.ndarray:
    blurred = cv2.GaussianBlur(image, (size, size), sigma)
    return np.subtract(image, blurred, out=blurred)


def _local_mean(one: np.ndarray, other: np.ndarray, sigma: float) -> np.ndarray:
    """The mean of one · other about each cell."""
    cells = np.empty([max(1, round(side / _CELL)) for side in one.shape], np.float32)
    _cell_means(one, other, cells, np.zeros(one.shape[1] + _CELL, np.float32))
    return cv2.GaussianBlur(cells, (0, 0), sigma)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _cell_means(one: np.ndarray, other: np.ndarray, cells: np.ndarray, sums: np.ndarray) -> None:
    height, width = one.shape
    for row in range(cells.shape[0]):
        top, bottom = _CELL * row, min(_CELL * (row + 1), height)
        for x in range(width):
            sums[x] = 0
        for y in range(top, bottom):
            for x in range(width):
                sums[x] += one[y, x] * other[y, x]
        for column in range(cells.shape[1]):
            total = np.float32(0)
            for x in range(_CELL):
                total += sums[_CELL * column + x]
            cells[row, column] = total / np.float32((bottom - top) * min(_CELL, width - _CELL * column))
