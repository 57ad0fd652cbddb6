"""A quick version of the benchmark's simulations."""

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.comparisons_parts.designs import AB, NULL_DESIGNS, crossed, dealt
from retouchlab_analysis import compare, simulate_conditions


def test_p_values_are_uniform_where_there_is_no_effect():
    p = np.array([design.compared(seed).tests["p"].iloc[-1] for design in NULL_DESIGNS.values() for seed in range(30)])
    assert stats.kstest(p, "uniform").pvalue > 0.01
    assert 2 <= np.sum(p < 0.05) <= 15


def test_intervals_cover_the_true_difference_effect_size_and_variances():
    design = dealt(crossed(24, 24, 0.7), "tool", "item", AB)
    deviations = {"observer": 0.4, "item": 0.4, "observer:tool": 0.3}
    variances, covered = np.array([*deviations.values(), 0.7]) ** 2, []
    for seed in range(100):
        ratings = simulate_conditions(design, deviations, effect=1.0 * (design["tool"] == "a"), answers=None, seed=seed)
        found = compare(ratings, "tool")
        pair, parts = found.contrasts.iloc[0], found.variances
        d = pair["d_low"] < variances.sum() ** -0.5 < pair["d_high"]
        covered.append([pair["low"] < 1 < pair["high"], d, *((parts["low"] < variances) & (variances < parts["high"]))])
    assert pd.DataFrame(covered).mean().between(0.88, 0.99).all()
