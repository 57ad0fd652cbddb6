"""Which statistics matter: every subset, held out at a few settings. The best are picked on the same data."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from retouchlab_inputs.errors import InputError
from retouchlab_metric.features.statistics import STATISTICS
from retouchlab_metric.regression.accuracy import pearson
from retouchlab_metric.regression.folds import Folds
from retouchlab_metric.regression.parallel import Progress, run_jobs
from retouchlab_metric.regression.search import search_sample
from retouchlab_metric.regression.solver.leave_out import predict_without
from retouchlab_metric.regression.solver.svr import Grid, powers_of_two, rating_unit, scale_to_own_range

SUBSET_GRID = Grid(costs=powers_of_two(-1, 3, 2), gammas=powers_of_two(-4, 0, 2))
MOST_STATISTICS = 10


def statistics_to_search(names: Sequence[str]) -> tuple[str, ...]:
    """The statistics whose subsets are tried: the paper's if they are all among `names`, or else `names`."""
    if set(STATISTICS) < set(names):
        return STATISTICS
    if len(names) > MOST_STATISTICS:
        raise InputError(f"Subsets can be searched for at most {MOST_STATISTICS} statistics, not {len(names)}.")
    return tuple(names)


def search_subsets(
    statistics: np.ndarray,
    names: Sequence[str],
    ratings: np.ndarray,
    groups: np.ndarray,
    on_progress: Progress | None = None,
) -> pd.DataFrame:
    """A row for each subset at its best setting: `size`, `statistics`, `pearson`, `mae`, `cost` and `gamma`.

    Rows are sorted by size, then from best to worst. All folds keep the scaling of all pairs.
    """
    sample = search_sample(groups)
    points, ratings, unit = scale_to_own_range(statistics)[sample], ratings[sample], rating_unit(ratings)
    folds = Folds.plan(len(sample), groups[sample])
    held_out, costs = folds.held_out, [cost * unit for cost in SUBSET_GRID.costs]

    def judge(subset: tuple[int, ...]) -> dict[str, object]:
        chosen = points[:, subset]
        fits = (predict_without(chosen, ratings, held_out, chosen, gamma, costs) for gamma in SUBSET_GRID.gammas)
        predictions = np.vstack([fit[:, folds.outer, np.arange(len(ratings))] for fit in fits])
        best = int(((predictions - ratings) ** 2).mean(axis=1).argmin())
        setting = SUBSET_GRID.setting(best, unit)
        return {
            "size": len(subset),
            "statistics": " ".join(names[index] for index in subset),
            "pearson": pearson(ratings, predictions[best]),
            "mae": np.abs(predictions[best] - ratings).mean(),
            "cost": setting.cost,
            "gamma": setting.gamma,
        }

    subsets = [subset for size in range(len(names)) for subset in combinations(range(len(names)), size + 1)]
    table = pd.DataFrame(run_jobs(judge, subsets, on_progress))
    return table.sort_values(["size", "pearson"], ascending=[True, False], ignore_index=True)
