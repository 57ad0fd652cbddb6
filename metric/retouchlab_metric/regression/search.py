"""Choose C and γ by inner cross-validation, for every outer fold at once."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from retouchlab_metric.regression.folds import FEWEST_GROUPS, MOST_FOR_LEAVE_ONE_OUT, Folds, deal_groups
from retouchlab_metric.regression.parallel import Progress, run_jobs
from retouchlab_metric.regression.solver.leave_out import predict_without
from retouchlab_metric.regression.solver.svr import Grid, SVRSetting, rating_unit, scale_to_own_range

INNER_FOLDS = 5
SEARCH_SAMPLE = 600


def choose_setting(statistics: np.ndarray, ratings: np.ndarray, groups: ArrayLike | None, grid: Grid) -> SVRSetting:
    """The setting with the least inner squared error on these pairs."""
    nobody = np.zeros((1, len(ratings)), bool)
    return choose_settings(statistics, ratings, Folds.plan(len(ratings), groups).groups, nobody, grid)[0]


def choose_settings(
    statistics: np.ndarray,
    ratings: np.ndarray,
    groups: np.ndarray,
    held_out: np.ndarray,
    grid: Grid,
    on_progress: Progress | None = None,
) -> list[SVRSetting]:
    """For each row of the mask `held_out`, the setting with the least inner squared error on the other pairs.

    The inner folds are fixed, so each needs one fit per setting, from which every row's pairs are then removed.
    """
    # Even the grid's unit comes from the training ratings alone. Nearly always, all rows agree on it.
    units = np.array([rating_unit(ratings[~row]) for row in held_out])
    sample = search_sample(groups)
    points, ratings, held_out = scale_to_own_range(statistics)[sample], ratings[sample], held_out[:, sample]
    inner = deal_groups(groups[sample], INNER_FOLDS)

    def squared_errors(job: tuple[float, int, int]) -> np.ndarray:
        unit, gamma, fold = job
        tested = inner == fold
        rows = np.flatnonzero((units == unit) & (~held_out[:, tested]).any(axis=1))
        removed, counted = held_out[rows][:, ~tested], ~held_out[rows][:, tested]
        costs = [cost * unit for cost in grid.costs]
        predictions = predict_without(
            points[~tested], ratings[~tested], removed, points[tested], grid.gammas[gamma], costs
        )
        errors = np.zeros((len(held_out), len(costs)))
        errors[rows] = np.where(counted, (predictions - ratings[tested]) ** 2, 0).sum(axis=2).T
        return errors

    jobs = list(product(np.unique(units), range(len(grid.gammas)), range(inner.max() + 1)))
    totals = np.zeros((len(held_out), len(grid.gammas), len(grid.costs)))
    for (_, gamma, _), errors in zip(jobs, run_jobs(squared_errors, jobs, on_progress), strict=True):
        totals[:, gamma] += errors
    return [
        grid.setting(_smoothest_best(total.ravel()), float(unit)) for total, unit in zip(totals, units, strict=True)
    ]


def _smoothest_best(errors: np.ndarray) -> int:
    """The first of the least errors. Costs past an exact fit tie, and rounding must not decide among them."""
    return int(np.argmax(errors <= errors.min() * (1 + 1e-6)))


def search_sample(groups: np.ndarray) -> np.ndarray:
    """All pairs or, of very many, a random sample that has enough groups for the inner folds."""
    if len(groups) <= MOST_FOR_LEAVE_ONE_OUT:
        return np.arange(len(groups))
    sample = np.random.default_rng(0).choice(len(groups), SEARCH_SAMPLE, replace=False)
    return np.union1d(sample, np.unique(groups, return_index=True)[1][:FEWEST_GROUPS])
