"""Rate new pairs: the rating, its interval, the edits that drove it, and whether the model knows such pairs.

The interval is conformal: the rating ± the ⌈level · (n + 1)⌉-th smallest of the n held-out absolute errors, or the
whole scale if there are too few (Barber, Candès, Ramdas and Tibshirani, 2021, Annals of Statistics 49, 486–507).
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_metric.regression.features import EDIT_OF, KNOWN_STATISTICS, as_matrix, resolutions, unedited
from retouchlab_metric.regression.model import Model
from retouchlab_metric.regression.rated_pairs import MeasurementSettings
from retouchlab_metric.regression.solver.svr import KERNEL_CELLS_AT_ONCE, FittedSVR, scale

RANGE_MARGIN = 0.25  # Of a statistic's half-range in training.
EDIT_ORDERS = 16
LEAST_SHARE = 0.001  # Of the scale. An edit that moves the rating less is not named.


@dataclass(frozen=True, repr=False)
class Scores:
    """`table` has `rating`, `low`, `high`, `unlike_training`, `warning` and `main_edit` (or None) for each pair.

    A row of `drivers` has each edit's share of the way from the `unedited` rating to the pair's.
    """

    table: pd.DataFrame
    drivers: pd.DataFrame
    unedited: float
    level: float
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        ratings, unlike = self.table["rating"], self.table["unlike_training"].sum()
        span = f"{ratings.min():.2f}" + (f" to {ratings.max():.2f}" if len(ratings) > 1 else "")
        return f"<Scores of {counted(len(ratings), 'pair')}: {span}; {unlike:,} unlike the training pairs>"


def score(
    model: Model, statistics: pd.DataFrame, measurement: MeasurementSettings | None = None, *, level: float = 0.9
) -> Scores:
    """Rate rows of statistics that were measured with the settings `measurement`."""
    statistics, measurement = model.own_statistics(statistics, measurement)
    notes = model.check_measurement(measurement) + caveats(model)
    values, svr = as_matrix(statistics, model.statistics), model.regression.svr
    table = predict(model, statistics, level=level)
    warnings = _warnings(model, svr, values)
    table["unlike_training"] = [bool(warning) for warning in warnings]
    table["warning"] = warnings
    reference = _unedited(model, svr)
    drivers, unclipped = (each.set_axis(statistics.index) for each in _drivers(model, svr, values, reference))
    # Judged before clipping, since a slight edit and no edit may both be rated at the end of the scale.
    sizes = unclipped.abs()
    table["main_edit"] = (
        sizes.idxmax(axis=1).astype(object).where(sizes.max(axis=1) >= LEAST_SHARE * np.ptp(model.scale), None)
    )
    return Scores(table, drivers, float(np.clip(svr.predict(reference[None])[0], *model.scale)), level, tuple(notes))


def predict(model: Model, statistics: pd.DataFrame, *, level: float = 0.9) -> pd.DataFrame:
    """`rating`, `low` and `high` alone. The interval is the conformal quantile of the held-out absolute errors."""
    if not 0 < level < 1:
        raise InputError(f"The interval's level must lie between 0 and 1, such as 0.9, but is {level}.")
    errors = [*sorted(model.validation.errors), np.inf]
    margin = errors[math.ceil(round(level * len(errors), 9)) - 1]
    rating = np.clip(model.regression.svr.predict(as_matrix(statistics, model.statistics)), *model.scale)
    table = pd.DataFrame({"rating": rating, "low": rating - margin, "high": rating + margin}, index=statistics.index)
    return table.clip(*model.scale)


def caveats(model: Model) -> list[str]:
    """What every user of the model's ratings must be told."""
    sentences = {
        "This model was trained on simulated ratings: it says nothing about what people see.": model.simulated,
        "This model was validated on too few source photos, so its intervals are too narrow for new people.": (
            model.validation.optimistic
        ),
    }
    return [sentence for sentence, holds in sentences.items() if holds]


def usual_distance(svr: FittedSVR, statistics: np.ndarray, groups: np.ndarray) -> float:
    """How far a pair like the training pairs may lie from the nearest support vector of another group."""
    points = scale(statistics, svr.low, svr.high)
    owners = groups[KDTree(points).query(svr.support_vectors)[1]]
    nearest: list[float] = []
    for block in np.array_split(np.arange(len(points)), 1 + len(points) * len(owners) // KERNEL_CELLS_AT_ONCE):
        distances, others = cdist(points[block], svr.support_vectors), groups[block, None] != owners
        nearest += distances.min(axis=1, where=others, initial=2 * np.sqrt(points.shape[1])).tolist()
    return float(np.quantile(nearest, 0.99))


def _warnings(model: Model, svr: FittedSVR, values: np.ndarray) -> list[str]:
    margin = RANGE_MARGIN * (svr.high - svr.low) / 2 + resolutions(model.statistics, np.array([svr.low, svr.high]))
    outside = (values < svr.low - margin) | (values > svr.high + margin)
    distances = KDTree(svr.support_vectors).query(scale(values, svr.low, svr.high))[0]
    sentences = []
    for beyond, distance in zip(outside, distances, strict=True):
        reason = "no training pair combines its edits in this way" if distance > model.data.usual_distance else ""
        if beyond.any():
            reason = f"it is outside their range of {listed(np.array(model.statistics)[beyond])}"
        sentences.append(reason and f"This pair is unlike the training pairs ({reason}), so distrust its rating.")
    return sentences


def _unedited(model: Model, svr: FittedSVR) -> np.ndarray:
    """The statistics of two identical photos. For a user's own, that is unknown: take the training value nearest 0."""
    values = unedited(model.statistics)
    return np.where(np.isin(model.statistics, KNOWN_STATISTICS), values, np.clip(values, svr.low, svr.high))


def _drivers(model: Model, svr: FittedSVR, values: np.ndarray, reference: np.ndarray) -> list[pd.DataFrame]:
    """Shapley values: what each edit adds to the rating, averaged over seeded orders of applying the edits.

    The first table is of the rating within its scale, and the second of the regression's own.
    """
    edit_of, edits = pd.factorize(np.array([EDIT_OF.get(name, name) for name in model.statistics]))
    turns = np.random.default_rng(0).permuted(np.tile(np.arange(len(edits)), (EDIT_ORDERS, 1)), axis=1)
    turns = np.vstack([turns, len(edits) - 1 - turns])
    applied = turns[:, None, :] < np.arange(len(edits) + 1)[None, :, None]
    mixtures, steps = np.unique(applied.reshape(-1, len(edits)), axis=0, return_inverse=True)
    shares = np.empty((2, len(values), len(edits)))
    for row, pair in enumerate(values):
        ratings = svr.predict(np.where(mixtures[:, edit_of], pair, reference))[steps.reshape(len(turns), -1)]
        gains = np.diff([np.clip(ratings, *model.scale), ratings])
        shares[:, row] = np.take_along_axis(gains, turns[None], axis=2).mean(axis=1)
    return [pd.DataFrame(each, columns=edits) for each in shares]
