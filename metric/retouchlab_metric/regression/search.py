"""Choose the statistics, the kernel, C and γ by inner cross-validation, for every outer fold at once."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from retouchlab_metric.regression.features import group_of
from retouchlab_metric.regression.folds import FEWEST_GROUPS, MOST_FOR_LEAVE_ONE_OUT, Folds, deal_groups
from retouchlab_metric.regression.parallel import Progress, run_jobs
from retouchlab_metric.regression.solver.leave_out import predict_without
from retouchlab_metric.regression.solver.svr import (
    Grid,
    SVRSetting,
    only,
    powers_of_two,
    rating_unit,
    scale_to_own_range,
)

INNER_FOLDS = 5
SEARCH_SAMPLE = 600
MARGIN_A_GROUP = 0.01  # The share of squared error that a further group of statistics must save.
FEW_GROUPS = 40


def grid_for(names: Sequence[str], statistics: np.ndarray) -> Grid:
    """Linear and Gaussian kernels, on each group of the statistics that vary, on all but one group, and on all."""
    groups = np.array([group_of(name) for name in names])
    varying = list(dict.fromkeys(groups[np.ptp(statistics, axis=0) > 0]))
    alone, all_but_one = [{one} for one in varying], [set(varying) - {one} for one in varying]
    sets = {
        tuple(np.flatnonzero(np.isin(groups, list(chosen))).tolist()): len(chosen)
        for chosen in (*alone, *all_but_one, set(varying))
        if chosen
    }
    return Grid(powers_of_two(-6, 4, 2), (None, *powers_of_two(-5, -1, 2)), tuple(sets.items()))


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

    def squared_errors(job: tuple[float, int, int, int]) -> np.ndarray:
        unit, columns, gamma, fold = job
        tested, used = inner == fold, only(points, grid.column_sets[columns][0])
        rows = np.flatnonzero((units == unit) & (~held_out[:, tested]).any(axis=1))
        removed, counted = held_out[rows][:, ~tested], ~held_out[rows][:, tested]
        costs = [cost * unit for cost in grid.costs]
        predictions = predict_without(used[~tested], ratings[~tested], removed, used[tested], grid.gammas[gamma], costs)
        errors = np.zeros((len(held_out), len(costs)))
        predictions -= ratings[tested]
        errors[rows] = np.einsum("crp,crp,rp->rc", predictions, predictions, counted.astype(float))
        return errors

    sets, kernels, _ = grid.shape
    jobs = list(product(np.unique(units), range(sets), range(kernels), range(inner.max() + 1)))
    totals = np.zeros((len(held_out), *grid.shape))
    for (_, columns, gamma, _), errors in zip(jobs, run_jobs(squared_errors, jobs, on_progress), strict=True):
        totals[:, columns, gamma] += errors
    for total, row in zip(totals, held_out, strict=True):
        total *= _handicaps(grid, len(np.unique(groups[sample][~row])))
    return [
        grid.setting(_smoothest_best(total.ravel()), float(unit)) for total, unit in zip(totals, units, strict=True)
    ]


def _handicaps(grid: Grid, groups: int) -> np.ndarray:
    """Factors on each setting's error. The least of many noisy errors flatters whatever had the most tries.

    That noise falls with the root of the number of independent `groups` of pairs, and so does the margin by which a
    Gaussian kernel must win. Where groups are few, so must leaving statistics out, which otherwise loses by chance.
    """
    margin, sizes = 1 + 0.5 / np.sqrt(groups), np.array([size for _, size in grid.column_sets])
    by_columns = (1 + MARGIN_A_GROUP) ** sizes * np.where((sizes < sizes.max()) & (groups < FEW_GROUPS), margin, 1)
    return np.outer(by_columns, [1 if gamma is None else margin for gamma in grid.gammas])[..., None]


def _smoothest_best(errors: np.ndarray) -> int:
    """The first of the least errors. Costs past an exact fit tie, and rounding must not decide among them."""
    return int(np.argmax(errors <= errors.min() * (1 + 1e-6)))


def search_sample(groups: np.ndarray) -> np.ndarray:
    """All pairs or, of very many, a random sample that has enough groups for the inner folds."""
    if len(groups) <= MOST_FOR_LEAVE_ONE_OUT:
        return np.arange(len(groups))
    sample = np.random.default_rng(0).choice(len(groups), SEARCH_SAMPLE, replace=False)
    return np.union1d(sample, np.unique(groups, return_index=True)[1][:FEWEST_GROUPS])
