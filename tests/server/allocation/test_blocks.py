"""Arms are level all the way, and tell nothing of when someone came."""

from collections import Counter
from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from retouchlab_server.allocation.blocks import draw_arm
from tests.server.allocation.designs import seeds


def arrivals(places, seed, dropout=None):
    """Each arrival's arm, until all places are filled. A dropout is noticed some arrivals later."""
    rng, filled, arms, leaving = Random(seed), Counter(), [], []
    while filled != places or leaving:
        if leaving and (filled == places or leaving[0][0] <= len(arms)):
            filled[leaving.pop(0)[1]] -= 1
            continue
        arms.append(arm := draw_arm(places, filled, str(seed), rng))
        filled[arm] += 1
        assert filled[arm] <= places[arm]
        if rng.random() < (dropout or {}).get(arm, 0):
            leaving.append((len(arms) + 5, arm))
    return arms


@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), seeds)
def test_arms_fill_exactly_and_keep_in_step(sizes, seed):
    places, counts = dict(enumerate(sizes)), Counter()
    for arm in arrivals(places, seed):
        counts[arm] += 1
        assert np.ptp([counts[arm] * min(sizes) / size for arm, size in places.items()]) < 4
    assert counts == places


def test_no_arrival_is_likelier_to_get_one_arm_even_as_places_are_refilled():
    places = {"a": 8, "b": 8, "c": 8}
    runs = [arrivals(places, seed, dict.fromkeys(places, 0.3)) for seed in range(2000)]
    by_turn = [[[run[turn] for run in runs].count(arm) for arm in places] for turn in (*range(24), -1)]
    assert stats.chisquare(by_turn, axis=1).pvalue.min() > 0.01 / len(by_turn)
    assert len(set(map(tuple, runs))) > 0.99 * len(runs)


def test_an_arm_that_loses_people_is_refilled_throughout_and_not_at_the_end():
    runs = [arrivals({"dull": 100, "fun": 100}, seed, {"dull": 0.4}) for seed in range(40)]
    fifths = np.mean([[np.mean(part == "dull") for part in np.array_split(run, 5)] for run in runs], axis=0)
    assert np.ptp(fifths) < 0.06
