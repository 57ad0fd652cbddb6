from collections import Counter, defaultdict
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.dividing import design_places
from retouchlab_server.allocation.schedule import schedule
from retouchlab_server.settings.tables import Protocol
from retouchlab_server.storage.models import Kind

seeds = st.integers(0, 2**32 - 1)


def incidence(n_pairs, places):
    matrix = np.zeros((len(places), n_pairs), int)
    for row, place in zip(matrix, places, strict=True):
        np.add.at(row, place, 1)
    return matrix


def n_parts(matrix):
    return connected_components(matrix.T @ matrix)[0]


def test_the_papers_counts_come_out_exactly():
    matrix = incidence(468, design_places(468, 60, 50, [], np.random.default_rng(0)))
    assert matrix.shape == (390, 468)
    assert matrix.max() == 1
    assert set(matrix.sum(axis=0)) == {50}
    assert set(matrix.sum(axis=1)) == {60}
    assert n_parts(matrix) == 1


def test_more_observers_than_any_study_has_are_refused():
    with pytest.raises(InputError, match="would take 2,340,000 observers"):
        design_places(468, 1, 5000, [], np.random.default_rng(0))


def test_a_study_that_stops_early_is_still_balanced():
    so_far = incidence(468, design_places(468, 60, 50, [], np.random.default_rng(1))).cumsum(axis=0)
    assert (so_far.max(axis=1) - so_far.min(axis=1)).max() <= 1


@given(st.integers(4, 90), st.integers(4, 90), st.integers(3, 12), seeds)
def test_every_pair_gets_its_quota_from_the_fewest_places(n_pairs, size, quota, seed):
    size = min(size, n_pairs)
    matrix = incidence(n_pairs, design_places(n_pairs, size, quota, [], np.random.default_rng(seed)))
    assert len(matrix) == -(-n_pairs * quota // size)
    assert matrix.max() == 1
    assert set(matrix.sum(axis=1)) == {size}
    assert set(matrix.sum(axis=0)) <= {quota, quota + 1}
    assert n_parts(matrix) == 1


@given(st.integers(2, 40), st.integers(2, 10), st.integers(1, 5), st.floats(0, 1), st.integers(1, 40), seeds)
def test_added_pairs_reach_the_quota_and_join_the_design(n_old, size, quota, share_done, n_new, seed):
    size, rng = min(size, n_old), np.random.default_rng(seed)
    first = design_places(n_old, size, quota, [], rng)
    taken = first[: round(share_done * len(first))]
    matrix = incidence(n_old + n_new, taken + design_places(n_old + n_new, size, quota, taken, rng))
    assert matrix.max() == 1
    assert set(matrix.sum(axis=1)) == {size}
    assert matrix.sum(axis=0).min() >= quota
    assert n_parts(matrix) == 1


@given(seeds)
def test_the_papers_session(seed):
    steps = schedule(Protocol(), range(100, 120), range(60), Random(seed))
    assert sorted(step.pair_id for step in steps[:20]) == list(range(100, 120))
    assert {step.kind for step in steps[:20]} == {Kind.CALIBRATION}
    positions = defaultdict(list)
    for position, step in enumerate(steps[20:]):
        assert step.kind == (Kind.REPEAT if step.pair_id in positions else Kind.RATING)
        positions[step.pair_id].append(position)
    assert Counter(map(len, positions.values())) == {1: 55, 3: 5}
    assert {later - earlier for showings in positions.values() for earlier, later in pairwise(showings)} <= {23, 24}
    assert all(step.before_first for step in steps)


@given(st.integers(1, 70), st.integers(0, 8), st.integers(2, 5), st.integers(0, 4), seeds)
def test_repeats_are_never_adjacent_in_any_session(n_pairs, repeated, showings, checks, seed):
    protocol = Protocol(repeated_pairs=repeated, showings=showings, attention_checks=checks).fitted_to(n_pairs)
    Protocol.model_validate(protocol.model_dump())
    steps = schedule(protocol, [], range(protocol.distinct_pairs), Random(seed))
    trials = [step for step in steps if step.kind != Kind.CHECK]
    assert (len(trials), len(steps)) == (protocol.trials, protocol.trials + checks)
    assert all(first.pair_id != second.pair_id for first, second in pairwise(trials))
    assert sorted(step.pair_id for step in steps if step.kind == Kind.RATING) == list(range(protocol.distinct_pairs))


def test_each_session_has_an_order_of_its_own():
    openings = {schedule(Protocol(), [], range(60), Random(seed))[0].pair_id for seed in range(300)}
    assert len(openings) > 55
