"""The paper's regression at one setting: statistics scaled to [-1, 1], then scikit-learn's ν-SVR.

    rating(x) = intercept + Σᵢ βᵢ K(xᵢ, x),    K(x, z) = exp(−γ |x − z|²), or x · z for the linear kernel

Errors within a tube cost nothing, and each unit beyond it costs C. The tube's width is fitted too, so that at most
the share ν of pairs lie outside it.

Schölkopf, Smola, Williamson and Bartlett (2000), Neural Computation 12, 1207–1245.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

NU = 0.5
KERNEL_CELLS_AT_ONCE = 200_000
POINTS_A_MEGABYTE = 160  # Of cache. libsvm soon narrows down to a part of the kernel, so more would only take memory.
TOLERANCE = 1e-5  # libsvm's stopping tolerance, in rating units. Its default leaves errors of 0.01 and more.


Columns = tuple[int, ...] | None


@dataclass(frozen=True)
class SVRSetting:
    """The cost C, the Gaussian kernel's γ or None for the linear kernel, and the statistics used, or None for all."""

    cost: float
    gamma: float | None
    columns: Columns = None


@dataclass(frozen=True)
class Grid:
    """The settings to search. Costs ascend, in multiples of `rating_unit`.

    Each choice of statistics in `column_sets` comes with the number of groups that it is made of.
    """

    costs: tuple[float, ...]
    gammas: tuple[float | None, ...]
    column_sets: tuple[tuple[Columns, int], ...] = ((None, 1),)

    def __len__(self) -> int:
        return math.prod(self.shape)

    @property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of column sets, kernels and costs."""
        return len(self.column_sets), len(self.gammas), len(self.costs)

    def setting(self, index: int, unit: float) -> SVRSetting:
        """The setting at a flat index; costs run fastest."""
        columns, gamma, cost = np.unravel_index(index, self.shape)
        return SVRSetting(self.costs[cost] * unit, self.gammas[gamma], self.column_sets[columns][0])


def powers_of_two(first: int, last: int, step: int = 1) -> tuple[float, ...]:
    """2^first to 2^last."""
    return tuple(2.0**power for power in range(first, last + 1, step))


GAUSSIAN_GRID = Grid(costs=powers_of_two(-3, 6), gammas=powers_of_two(-7, 2))
LINEAR_GRID = Grid(costs=powers_of_two(-6, 3), gammas=(None,))


def rating_unit(ratings: np.ndarray) -> float:
    """The power of two nearest to the ratings' deviation, so that one grid of costs suits every rating scale."""
    deviation = np.std(ratings)
    return float(2 ** np.round(np.log2(deviation))) if np.ptp(ratings) else 1.0


def scale(statistics: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Map each statistic's training range to [-1, 1], and a constant statistic to 0."""
    half_range = np.where(high > low, (high - low) / 2, np.inf)
    return (statistics - (low + high) / 2) / half_range


def scale_to_own_range(statistics: np.ndarray) -> np.ndarray:
    """Map each column to [-1, 1]."""
    return scale(statistics, statistics.min(axis=0), statistics.max(axis=0))


def only(statistics: np.ndarray, columns: Columns) -> np.ndarray:
    """The statistics with all other columns made constant, and so of no effect."""
    return statistics if columns is None else statistics * np.isin(np.arange(statistics.shape[1]), columns)


def kernel_matrix(rows: np.ndarray, columns: np.ndarray, gamma: float | None) -> np.ndarray:
    """The kernel between two sets of scaled statistics."""
    if gamma is None:
        return rows @ columns.T
    kernel = cdist(rows, columns, "sqeuclidean")
    kernel *= -gamma
    return np.exp(kernel, out=kernel)


def fit_nu_svr(
    points: np.ndarray, ratings: np.ndarray, setting: SVRSetting, kernel: np.ndarray | None = None
) -> tuple[np.ndarray, float]:
    """One coefficient per point, and the intercept, from `NuSVR`. A ready `kernel` of the points saves time."""
    from sklearn import config_context  # A second to import, which scoring can do without.
    from sklearn.svm import NuSVR

    kind = "precomputed" if kernel is not None else "linear" if setting.gamma is None else "rbf"
    limits = {"tol": TOLERANCE * rating_unit(ratings), "cache_size": 1 + len(ratings) / POINTS_A_MEGABYTE}
    with config_context(skip_parameter_validation=True, assume_finite=kernel is not None):
        svr = NuSVR(nu=NU, C=setting.cost, kernel=kind, gamma=setting.gamma or 0, **limits)
        svr.fit(points if kernel is None else kernel, ratings)
    coefficients = np.zeros(len(ratings))
    coefficients[svr.support_] = svr.dual_coef_[0]
    return coefficients, float(svr.intercept_[0])


@dataclass(frozen=True)
class FittedSVR:
    """A fitted regression as plain numbers. Support vectors are scaled."""

    setting: SVRSetting
    low: np.ndarray
    high: np.ndarray
    support_vectors: np.ndarray
    coefficients: np.ndarray
    intercept: float

    @classmethod
    def fit(cls, statistics: np.ndarray, ratings: np.ndarray, setting: SVRSetting) -> Self:
        """Scale the statistics by their own range and fit them."""
        statistics = only(statistics, setting.columns)
        low, high = statistics.min(axis=0), statistics.max(axis=0)
        points = scale(statistics, low, high)
        coefficients, intercept = fit_nu_svr(points, ratings, setting)
        support = coefficients != 0
        return cls(setting, low, high, points[support], coefficients[support], intercept)

    def predict(self, statistics: np.ndarray) -> np.ndarray:
        """Ratings for rows of unscaled statistics."""
        points = scale(statistics, self.low, self.high)
        blocks = np.array_split(points, 1 + len(points) * len(self.coefficients) // KERNEL_CELLS_AT_ONCE)
        sums = [kernel_matrix(block, self.support_vectors, self.setting.gamma) @ self.coefficients for block in blocks]
        return np.concatenate(sums) + self.intercept
