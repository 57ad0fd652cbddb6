"""The paper's regression as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from retouchlab_metric.regression.features import without_residue
from retouchlab_metric.regression.search import choose_setting
from retouchlab_metric.regression.solver.svr import GAUSSIAN_GRID, FittedSVR, Grid


class RetouchRegressor(RegressorMixin, BaseEstimator):
    """Scale each statistic to [-1, 1], choose C and γ by grouped cross-validation, and fit a Gaussian ν-SVR.

    `costs` are multiples of the power of two nearest to the ratings' deviation. After `fit`, `C_` and `gamma_` hold
    the chosen setting, and `svr_` the model.
    """

    def __init__(
        self, costs: Sequence[float] = GAUSSIAN_GRID.costs, gammas: Sequence[float | None] = GAUSSIAN_GRID.gammas
    ) -> None:
        self.costs = costs
        self.gammas = gammas

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit ratings `y` to rows of statistics `X`. Rows that share a value of `groups` stay in one inner fold."""
        statistics, ratings = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=3)
        check_consistent_length(ratings, groups)
        statistics = without_residue(getattr(self, "feature_names_in_", [""] * statistics.shape[1]), statistics)
        ratings = ratings.astype(float)
        grid = Grid(tuple(sorted(self.costs)), tuple(self.gammas))
        setting = choose_setting(statistics, ratings, groups, grid)
        self.C_, self.gamma_ = setting.cost, setting.gamma
        self.svr_ = FittedSVR.fit(statistics, ratings, setting)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Ratings for rows of statistics, not clipped to any scale."""
        check_is_fitted(self)
        return self.svr_.predict(validate_data(self, X, dtype=np.float64, reset=False))
