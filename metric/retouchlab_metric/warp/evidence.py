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
import numpy as np

from retouchlab_metric.warp.sampling import sample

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
    inliers: np.ndarray


class Level:
    """A pair of luminance images at one level of the pyramid, with the weight of each pixel of `after`."""

    def __init__(self, before: np.ndarray, after: np.ndarray, weights: np.ndarray) -> None:
        self.shape = after.shape
        self._before, self._weights = before, weights
        self._after = _without_brightness(sample(after, np.zeros((*after.shape, 2), np.float32))[0])
        self._after_energy = _local_mean(self._after**2, _VARIANCE_SIGMA)

    def evidence(self, flow: np.ndarray, least_trust: float = 1.0) -> Evidence:
        """Linearise the model about `flow`. What looks added or removed keeps `least_trust` of its weight."""
        warped, inside = sample(self._before, flow)
        predicted = self._match_contrast(_without_brightness(warped))
        residual = self._after - predicted
        variance = _local_mean(residual**2, _VARIANCE_SIGMA)
        inliers = self._inlier_probability(variance)
        trust = np.maximum(inliers, least_trust) / (variance + NOISE**2)
        predicted = cv2.addWeighted(predicted, 1 - _AFTER_SHARE, self._after, _AFTER_SHARE, 0)
        return Evidence(
            across=cv2.filter2D(predicted, -1, _DERIVATIVE),
            down=cv2.filter2D(predicted, -1, _DERIVATIVE.T),
            residual=residual,
            weights=self._weights * inside * self._to_pixels(trust),
            inliers=inside * self._to_pixels(inliers),
        )

    def _match_contrast(self, detail: np.ndarray) -> np.ndarray:
        """Fit `after` locally with a gain on `detail` and another on its finest part, which takes up any blur."""
        finest = detail - cv2.GaussianBlur(detail, (9, 9), 1.5)
        change = self._after - detail
        dd, df, ff, dc, fc = (
            _local_mean(one * other, _CONTRAST_SIGMA)
            for one, other in [(detail, detail), (detail, finest), (finest, finest), (detail, change), (finest, change)]
        )
        dd, ff = dd + NOISE**2, ff + 0.1 * NOISE**2
        determinant = dd * ff - df * df
        gain, sharpening = 1 + (ff * dc - df * fc) / determinant, (dd * fc - df * dc) / determinant
        # A negative gain would match an edge to its opposite.
        sharpening = sharpening * (gain > _MIN_CONTRAST)
        return self._to_pixels(np.maximum(gain, _MIN_CONTRAST)) * detail + self._to_pixels(sharpening) * finest

    def _inlier_probability(self, variance: np.ndarray) -> np.ndarray:
        """The expectation step: is a cell's residual that of shared detail, or of something added or removed?"""
        expected = 2 * np.median(variance) + NOISE**2 + _MISFIT * self._after_energy
        odds_against = np.exp(np.minimum(variance / expected, 30) * (1 - 1 / _OUTLIER_SPREAD)) / _OUTLIER_SPREAD
        return np.minimum((1 + 1 / _OUTLIER_SPREAD) / (1 + odds_against), 1)

    def _to_pixels(self, cells: np.ndarray) -> np.ndarray:
        return cv2.resize(cells, self.shape[::-1], interpolation=cv2.INTER_LINEAR)


def _without_brightness(image: np.ndarray) -> np.ndarray:
    size = 2 * round(2 * _BRIGHTNESS_SIGMA) + 1
    for _ in range(2):  # One pass would leave the curvature of a local brightening.
        image = image - cv2.GaussianBlur(image, (size, size), _BRIGHTNESS_SIGMA)
    return image


def _local_mean(values: np.ndarray, sigma: float) -> np.ndarray:
    cells = cv2.resize(values, None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(cells, (0, 0), sigma)
