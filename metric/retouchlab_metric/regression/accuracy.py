"""How well predictions match ratings, with intervals from a bootstrap over whole groups."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from retouchlab_metric.regression.parallel import run_jobs

RESAMPLES = 2000
GROUPS_FOR_BOOTSTRAP = 20
ERROR_THRESHOLDS = (0.5, 0.75, 1.0)
CELLS_AT_ONCE = 100_000

Name = TypeVar("Name")


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


Accuracy = Mapping[str, Estimate]


class Performance(NamedTuple):
    """One predictor's predictions and figures, and how far these exceed those of the predictor it is set against."""

    predictions: np.ndarray
    accuracy: Accuracy
    difference: Accuracy


def compare_predictors(
    ratings: np.ndarray, predictions: Mapping[Name, np.ndarray], groups: np.ndarray, *, pearson_only: bool = False
) -> dict[Name, Performance]:
    """The correlations and errors of each predictor, and its paired difference from the first."""
    codes = pd.factorize(groups)[0]
    judged = [_Predictor(ratings, _without_residue(values, ratings)) for values in predictions.values()]
    by_rating = _Order(ratings)

    def figures_of(draws: np.ndarray) -> list[dict[str, np.ndarray]]:
        counts = draws[codes].astype(float)
        ranks = None if pearson_only else by_rating.ranks(counts)
        return [each.figures(counts, ranks) for each in judged]

    blocks = run_jobs(figures_of, _resamples(codes.max() + 1, max(CELLS_AT_ONCE // len(groups), 1)))
    figures = {
        name: pd.DataFrame({figure: np.concatenate([block[figure] for block in own]) for figure in own[0]})
        for name, own in zip(predictions, zip(*blocks, strict=True), strict=True)
    }
    first = next(iter(figures.values()))
    return {
        name: Performance(predictions[name], _with_exact_shares(_estimates(own), len(ratings)), _estimates(own - first))
        for name, own in figures.items()
    }


def pearson(ratings: np.ndarray, predictions: np.ndarray) -> float:
    """R alone; 0 if either side is constant."""
    return float(_Predictor(ratings, predictions).figures(np.ones((len(ratings), 1)), None)["pearson"][0])


def _estimates(figures: pd.DataFrame) -> Accuracy:
    low, high = figures.iloc[1:].quantile([0.025, 0.975]).to_numpy()
    rows = np.column_stack([figures.iloc[0], low, high]).tolist()
    return {name: Estimate(*row) for name, row in zip(figures, rows, strict=True)}


def _with_exact_shares(accuracy: Accuracy, pairs: int) -> Accuracy:
    """Widen each share's interval to Clopper and Pearson's: no resample has a large error if no pair has one."""

    def least(hits: int) -> float:
        return float(betaincinv(hits, pairs - hits + 1, 0.025)) if hits else 0.0

    def widened(share: Estimate) -> Estimate:
        hits = round(share.value * pairs)
        return Estimate(share.value, min(share.low, least(hits)), max(share.high, 1 - least(pairs - hits)))

    return {name: widened(figure) if name.startswith("under_") else figure for name, figure in accuracy.items()}


def _without_residue(predictions: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Correlations would stretch the rounding in a constant prediction into skill."""
    is_constant = np.ptp(predictions) <= 1e-6 * np.ptp(ratings)
    return np.full(len(predictions), predictions.mean()) if is_constant else predictions


@lru_cache(1)  # The learning curve draws the same again.
def _resamples(groups: int, block: int) -> list[np.ndarray]:
    """Blocks of how often each group is drawn, a resample in each column. The first is the data as they are."""
    random, chances = np.random.default_rng(0), np.full(groups, 1 / groups)
    sizes = [min(block, RESAMPLES - done) for done in range(0, RESAMPLES, block)]
    draws = (random.multinomial(groups, chances, size).T.astype(np.uint8, order="C") for size in sizes)
    return [np.ones((groups, 1), np.uint8), *draws]


class _Order:
    """Values sorted once, for the ranks and quantiles of every resample. `counts` have a row for each value."""

    def __init__(self, values: np.ndarray) -> None:
        self.order = np.argsort(values)
        self.sorted = values[self.order]
        self.below, self.through = (np.searchsorted(self.sorted, values, side) for side in ("left", "right"))

    def ranks(self, counts: np.ndarray) -> np.ndarray:
        """Twice each value's mean rank, counted from the middle."""
        drawn = self._drawn(counts)
        return drawn[self.below] + drawn[self.through] - drawn[-1]

    def median_and_largest(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        drawn = self._drawn(counts)[1:]
        total = drawn[-1]
        low, high, last = ((drawn < limit).sum(axis=0) for limit in (total / 2, (total + 1) / 2, total))
        return (self.sorted[low] + self.sorted[high]) / 2, self.sorted[last]

    def _drawn(self, counts: np.ndarray) -> np.ndarray:
        drawn = np.zeros((len(counts) + 1, counts.shape[1]))
        np.cumsum(counts[self.order], axis=0, out=drawn[1:])
        return drawn


class _Predictor:
    """All that its figures need but the counts. Most figures are means of `terms`, and so one product of matrices."""

    def __init__(self, ratings: np.ndarray, predictions: np.ndarray) -> None:
        errors = np.abs(predictions - ratings)
        x, y = ratings - np.median(ratings), predictions - np.median(predictions)
        small = [errors < limit for limit in ERROR_THRESHOLDS]
        self.terms = np.array(
            [np.ones(len(x)), x, y, x * x, y * y, x * y, errors, errors**2, predictions - ratings, *small]
        )
        self.by_prediction, self.by_error = _Order(predictions), _Order(errors)

    def figures(self, counts: np.ndarray, rating_ranks: np.ndarray | None) -> dict[str, np.ndarray]:
        """A value for each column of counts. Without the ratings' ranks, only Pearson's R."""
        total, *sums = self.terms @ counts
        x, y, xx, yy, xy, mean, mean_square, bias, *small = sums / total
        x_spread, y_spread = (np.where(v > 1e-12 * square, v, 0) for v, square in [(xx - x**2, xx), (yy - y**2, yy)])
        figures = {"pearson": _correlation(xy - x * y, x_spread, y_spread)}
        if rating_ranks is None:
            return figures
        ranks = self.by_prediction.ranks(counts)
        products = [(rating_ranks, ranks), (rating_ranks, rating_ranks), (ranks, ranks)]
        median, largest = self.by_error.median_and_largest(counts)
        return figures | {
            "spearman": _correlation(*(np.einsum("pr,pr,pr->r", counts, *pair) for pair in products)),
            "mae": mean,
            "median_error": median,
            "sd_error": np.sqrt(np.maximum(mean_square - mean**2, 0) * total / np.maximum(total - 1, 1)),
            "max_error": largest,
            "rmse": np.sqrt(mean_square),
            "bias": bias,
            **{f"under_{limit}": share for limit, share in zip(ERROR_THRESHOLDS, small, strict=True)},
        }


def _correlation(covariance: np.ndarray, first_variance: np.ndarray, second_variance: np.ndarray) -> np.ndarray:
    """It is 0 where either side is constant."""
    spread = np.sqrt(first_variance * second_variance)
    return covariance / np.where(spread > 0, spread, np.inf)
