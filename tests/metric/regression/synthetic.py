"""Simulated statistics and ratings, shaped like a retouching study's: skewed, correlated and saturating."""

import numpy as np
import pandas as pd

from retouchlab_metric import STATISTICS
from retouchlab_metric.regression.rated_pairs import RatedPairs
from retouchlab_metric.regression.solver.svr import Grid

SMALL_GRID = Grid(costs=(0.25, 4), gammas=(0.05, 2))


def simulated_table(count, seed=0, noise=0.3):
    """The eight statistics and a `score` from 1 to 5."""
    random = np.random.default_rng(seed)
    face, body, texture, smoothing = (random.gamma(2, 0.5, count) * random.gamma(3, 1 / 3, (4, count)) ** 0.5) ** 0.8
    edits = np.repeat([face, body, texture, smoothing], 2, axis=0).T * random.lognormal(0, 0.15, (count, 8))
    table = pd.DataFrame(edits * [1, 1.4, 2, 3, -0.05, 0.04, 0.3, 0.2], columns=STATISTICS)
    table["ssim_mean"] += 1
    seen = np.hypot(face, 0.6 * body) + 0.7 * texture * np.tanh(2 * smoothing)
    table["score"] = np.clip(1 + 4 * np.tanh(seen / 3.2) + random.normal(0, noise, count), 1, 5)
    return table


def simulated_arrays(count, seed=0, noise=0.3):
    table = simulated_table(count, seed, noise)
    return table[list(STATISTICS)].to_numpy(copy=True), table["score"].to_numpy(copy=True)


def awkward_arrays(count, seed=0):
    """Data sets by name, each degenerate in its own way."""
    statistics, ratings = simulated_arrays(count, seed)
    twice = np.r_[: count - count // 4, : count // 4]
    constant = statistics.copy()
    constant[:, 2] = 0.7
    return {
        "plain": (statistics, ratings),
        "tied ratings": (statistics, np.round(ratings)),
        "duplicate rows": (statistics[twice], ratings[twice]),
        "duplicate rows, rated apart": (statistics[twice], ratings),
        "a constant statistic": (constant, ratings),
        "one statistic": (statistics[:, :1], ratings),
    }


def simulated_pairs(count, seed=0, *, rows=slice(None), change=lambda ratings: ratings, groups=None, **facts):
    """`RatedPairs` from some `rows` of a simulated table, with the ratings passed through `change`."""
    table = simulated_table(count, seed).assign(group=groups).iloc[rows]
    return RatedPairs.of(table[list(STATISTICS)], change(table["score"]), table[["group"]], **facts)
