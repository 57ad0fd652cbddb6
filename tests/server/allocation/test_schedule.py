"""The order of a session."""

from collections import Counter, defaultdict
from itertools import pairwise
from random import Random

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from retouchlab_server.allocation.dividing import largest_size, plan_arm
from retouchlab_server.allocation.feasibility import spare_keys
from retouchlab_server.allocation.schedule import schedule
from retouchlab_server.settings.protocol import Protocol
from tests.server.allocation.designs import cases, catalogue_of, seeds, table

PLAIN = catalogue_of([{}] * 120)


def singly(items):
    return [(item,) for item in items]


@given(seeds)
def test_the_papers_session(seed):
    steps = schedule(Protocol(), catalogue_of([{}] * 120, range(50, 70)), None, singly(range(60)), Random(seed))
    assert sorted(step.trial for step in steps[:20]) == singly(range(50, 70))
    assert {step.kind for step in steps[:20]} == {"calibration"}
    positions = defaultdict(list)
    for position, step in enumerate(steps[20:]):
        assert step.kind == ("repeat" if step.trial in positions else "rating")
        positions[step.trial].append(position)
    assert Counter(map(len, positions.values())) == {1: 55, 3: 5}
    assert {later - earlier for showings in positions.values() for earlier, later in pairwise(showings)} <= {23, 24}
    assert all(step.before_first for step in steps)


@given(st.integers(1, 70), st.integers(0, 8), st.integers(2, 5), st.integers(0, 4), seeds)
def test_repeats_are_never_adjacent_in_any_session(n_pairs, repeated, showings, checks, seed):
    protocol = Protocol(repeated_pairs=repeated, showings=showings, attention_checks=checks).fitted_to(n_pairs)
    Protocol.model_validate(protocol.model_dump())
    place = singly(range(protocol.distinct_pairs))
    steps = schedule(protocol, PLAIN, None, place, Random(seed))
    trials = [step for step in steps if step.kind != "check"]
    assert (len(trials), len(steps)) == (protocol.trials, protocol.trials + checks)
    assert all(first.trial != second.trial for first, second in pairwise(trials))
    assert sorted(step.trial for step in steps if step.kind == "rating") == place


def test_each_session_has_an_order_of_its_own():
    openings = {schedule(Protocol(), PLAIN, None, singly(range(60)), Random(seed))[0].trial for seed in range(300)}
    assert len(openings) > 55


def test_levels_are_spread_over_the_positions():
    rows = table(60)
    catalogue, place = catalogue_of(rows, balance=["tool"]), singly(range(60))
    sessions = [schedule(Protocol(), catalogue, None, place, Random(seed)) for seed in range(300)]
    tools = np.array([[rows[step.trial[0]]["tool"] for step in steps if step.kind == "rating"] for steps in sessions])
    assert (np.sort(tools.reshape(-1, 3)) == ["A", "B", "C"]).all()
    assert stats.chisquare([(tools == tool).sum(axis=0) for tool in "ABC"]).pvalue.min() > 0.01 / 60


@given(cases(gaps=False, most_sources=24), st.integers(0, 4), st.integers(0, 2), seeds)
def test_calibration_practice_gold_and_checks_keep_to_the_design(case, n_calibration, checks, seed):
    rng, shown = Random(seed), 2 if case.design["compare_within"] else 1
    named = {"practice": range(shown), "gold": range(len(case.rows) - shown, len(case.rows))}
    catalogue = catalogue_of(case.rows, rng.sample(range(len(case.rows)), n_calibration), named, **case.design)
    protocol = Protocol(attention_checks=checks)
    size = largest_size(catalogue, case.most, spare_keys(catalogue, protocol))
    assume(size > 2 and min(map(len, catalogue.pools.values())) >= 4)
    for arm, pool in catalogue.pools.items():
        place = plan_arm(catalogue, arm, size, 1, [], np.random.default_rng(seed))[0]
        steps = [step for step in schedule(protocol, catalogue, arm, place, rng) if step.kind != "repeat"]
        kinds = [step.kind for step in steps]
        assert kinds[: n_calibration + 1] == ["calibration"] * n_calibration + ["practice"]
        assert Counter(kinds[n_calibration + 1 :]) == Counter(rating=size, check=checks, gold=1)
        assert {step.trial for step in steps if step.kind == "rating"} == set(place)
        assert all(catalogue.in_order(step.trial) in pool for step in steps if step.kind in ("calibration", "check"))
        if case.design["once_per"]:
            assert len({case.rows[step.trial[0]]["source"] for step in steps}) == len(steps)


def test_stand_ins_for_calibration_still_span_the_range():
    catalogue = catalogue_of(table(40), [0, 30, 60, 90, 119], once_per="source")
    steps = schedule(Protocol(), catalogue, None, singly([0, 31, 62, 90, 118]), Random(0))
    shown = sorted(step.trial[0] for step in steps if step.kind == "calibration")
    assert np.allclose(shown, [0, 30, 60, 90, 119], atol=3)
