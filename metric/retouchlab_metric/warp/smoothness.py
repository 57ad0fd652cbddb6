"""The penalties on the flow's size and on its change from place to place.

A derivative of size d costs λ · ρ(d), with ρ(d) = 2κ² · (√(1 + d² / κ²) − 1) and the knee κ. Each step replaces that by
the square λ · d² / √(1 + d₀² / κ²), where d₀ is the present size, smoothed. Derivatives are finite differences of the
spline's control points.

Reference: Charbonnier et al., "Deterministic edge-preserving regularization in computed imaging", IEEE Transactions
on Image Processing 6(2), 1997.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numba
import numpy as np

from retouchlab_metric.warp.spline import REACH, Spline


@dataclass(frozen=True)
class Penalty:
    """A cost on the flow's derivatives of one `order`: 0 is its size, 1 the local affine terms, 2 their gradient.

    The cost is `strength` times their square up to `knee`, and grows only linearly beyond it, so that the flow stays
    calm where nothing was done and can still bend sharply round a slimmed arm.
    """

    order: int
    strength: float
    knee: float = math.inf

    def add_to(self, matrix: np.ndarray, pull: np.ndarray, spline: Spline, controls: np.ndarray) -> None:
        """Add the penalty, linearised about `controls`, to normal equations laid out as in `Spline.gram`."""
        orders = [(down, self.order - down) for down in range(self.order + 1)]
        shares = [math.comb(self.order, down) / spline.spacing ** (2 * self.order) for down, _ in orders]
        differences = [np.diff(np.diff(controls, down, axis=1), across, axis=2) for down, across in orders]
        stiffness = np.full(spline.grid, self.strength * spline.spacing**2, np.float32)
        if self.knee < math.inf:
            energy = np.zeros_like(stiffness)
            for share, difference in zip(shares, differences, strict=True):
                energy += share * cv2.resize((difference**2).sum(axis=0), spline.grid[::-1])
            stiffness /= np.sqrt(1 + cv2.GaussianBlur(energy, (7, 7), 1) / self.knee**2)
        for order, share, difference in zip(orders, shares, differences, strict=True):
            weights = share * cv2.resize(stiffness, difference.shape[:0:-1])
            _add_squares(matrix, pull, _difference_taps(*order), weights, difference)


@cache
def _difference_taps(down: int, across: int) -> np.ndarray:
    """The row, column and coefficient of each term of a finite difference, in reading order."""
    return np.array(
        [
            (row, column, (-1) ** (down - row + across - column) * math.comb(down, row) * math.comb(across, column))
            for row, column in np.ndindex(down + 1, across + 1)
        ]
    )


@numba.njit(cache=True, nogil=True)
def _add_squares(
    matrix: np.ndarray, pull: np.ndarray, taps: np.ndarray, weights: np.ndarray, difference: np.ndarray
) -> None:
    for tap in range(len(taps)):
        down, across, coefficient = taps[tap, 0], taps[tap, 1], np.float32(taps[tap, 2])
        for axis, row, column in np.ndindex(difference.shape):
            pull[axis, row + down, column + across] -= coefficient * (
                weights[row, column] * difference[axis, row, column]
            )
        for later in range(tap, len(taps)):
            onward, beside = taps[later, 0] - down, taps[later, 1] - across + REACH
            product = coefficient * np.float32(taps[later, 2])
            for row, column in np.ndindex(weights.shape):
                matrix[row + down, onward, column + across, beside] += product * weights[row, column]
