"""How well predictions match ratings, with intervals from a bootstrap over whole groups."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy.special import betaincinv

RESAMPLES = 2000
GROUPS_FOR_BOOTSTRAP = 20
ERROR_THRESHOLDS = (0.5, 0.75, 1.0)
CELLS_AT_ONCE = 200_000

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
    ratings: np.ndarray, predictions: Mapping[Name, np.ndarray], groups: np.ndarray
) -> dict[Name, Performance]:
    """The correlations and errors of each predictor, and its paired difference from the first."""
    figures = {name: _resampled_figures(ratings, values, groups) for name, values in predictions.items()}
    first = next(iter(figures.values()))
    return {
        name: Performance(predictions[name], _with_exact_shares(_estimates(own), len(ratings)), _estimates(own - first))
        for name, own in figures.items()
    }


def pearson(ratings: np.ndarray, predictions: np.ndarray) -> float:
    """R alone; 0 if either side is constant."""
    return float(_correlation(ratings, predictions, np.full((1, len(ratings)), 1 / len(ratings)))[0])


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


def _resampled_figures(ratings: np.ndarray, predictions: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    """A row of figures for the data as they are, then one for each resample. The resamples are always the same."""
    if np.ptp(predictions) <= 1e-6 * np.ptp(ratings):  # Correlations would stretch such residue into skill.
        predictions = np.full(len(predictions), predictions.mean())
    return pd.concat([_figures(ratings, predictions, counts) for counts in _resamples(groups)], ignore_index=True)


def _resamples(groups: np.ndarray) -> Iterator[np.ndarray]:
    """Blocks of how often each pair is drawn."""
    codes, labels = pd.factorize(groups)
    random = np.random.default_rng(0)
    yield np.ones((1, len(groups)))
    block = max(CELLS_AT_ONCE // len(groups), 1)
    for done in range(0, RESAMPLES, block):
        draws = random.multinomial(len(labels), np.full(len(labels), 1 / len(labels)), min(block, RESAMPLES - done))
        yield draws[:, codes].astype(float)


def _figures(ratings: np.ndarray, predictions: np.ndarray, counts: np.ndarray) -> pd.DataFrame:
    errors = np.abs(predictions - ratings)
    total = counts.sum(axis=1)
    shares = counts / total[:, None]
    mean, mean_square = shares @ errors, shares @ errors**2
    figures = {
        "pearson": _correlation(ratings, predictions, shares),
        "spearman": _correlation(_ranks(ratings, counts), _ranks(predictions, counts), shares),
        "mae": mean,
        "median_error": _median(errors, counts),
        "sd_error": np.sqrt(np.maximum(mean_square - mean**2, 0) * total / np.maximum(total - 1, 1)),
        "max_error": (errors * (counts > 0)).max(axis=1),
        "rmse": np.sqrt(mean_square),
        "bias": shares @ (predictions - ratings),
    }
    return pd.DataFrame(figures | {f"under_{limit}": shares @ (errors < limit) for limit in ERROR_THRESHOLDS})


def _correlation(first: np.ndarray, second: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Pearson's R under each row of weights; 0 where either side is constant."""

    def mean(values: np.ndarray) -> np.ndarray:
        return (shares * values).sum(axis=1, keepdims=True)

    rounding = 1e-12 * np.abs(first).max() * np.abs(second).max()
    first, second = first - mean(first), second - mean(second)
    spread = np.sqrt(mean(first**2) * mean(second**2))
    return (mean(first * second) / np.where(spread > rounding, spread, np.inf))[:, 0]


def _ranks(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each value's mean rank within each resample."""
    order = np.argsort(values)
    drawn = np.pad(counts[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    below, through = np.searchsorted(values[order], values, "left"), np.searchsorted(values[order], values, "right")
    return (drawn[:, below] + drawn[:, through]) / 2


def _median(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    order = np.argsort(values)
    drawn = counts[:, order].cumsum(axis=1)
    half = drawn[:, -1:] / 2
    return (values[order][(drawn >= half).argmax(axis=1)] + values[order][(drawn > half).argmax(axis=1)]) / 2
