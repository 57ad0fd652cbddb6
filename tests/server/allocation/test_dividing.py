"""Places for any design, checked against the table itself."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.dividing import largest_size, plan_arm
from tests.server.allocation.designs import cases, catalogue_of, cell, incidence, n_parts, seeds, table, wanted_trials


def plan(catalogue, size, quota, taken=(), arm=None, seed=0, **options):
    return plan_arm(catalogue, arm, size, quota, taken, np.random.default_rng(seed), **options)


def check_places(case, arm, size, places):
    wanted = wanted_trials(case, arm)
    counts = Counter(tuple(sorted(trial)) for place in places for trial in place)
    assert set(counts) == wanted
    assert min(counts.values()) >= case.quota
    cells = {cell(case, trial) for trial in wanted}
    for place in places:
        assert len({frozenset(trial) for trial in place}) == len(place) == size
        assert Counter(cell(case, trial) for trial in place) == dict.fromkeys(cells, size // len(cells))
        if case.design["once_per"]:
            assert len({case.rows[trial[0]]["source"] for trial in place}) == size
    if not case.design["compare_within"]:
        assert n_parts(incidence(len(case.rows), places)) == 1
    return counts


@given(cases(), st.floats(0, 1), st.integers(0, 3), seeds)
def test_every_constraint_holds_through_dropouts_and_a_raised_quota(case, share_done, more, seed):
    catalogue, rng = catalogue_of(case.rows, **case.design), np.random.default_rng(seed)
    size = largest_size(catalogue, case.most)
    assume(size > 2 and all(catalogue.pools.values()))
    first_quota, case.quota = case.quota, case.quota + more
    for arm in catalogue.pools:
        taken = [place for place in plan(catalogue, size, first_quota, arm=arm, seed=seed) if rng.random() < share_done]
        check_places(case, arm, size, taken + plan(catalogue, size, case.quota, taken, arm, seed))


@given(cases(gaps=False), st.floats(0, 1), seeds)
def test_a_full_table_gets_its_quota_from_the_fewest_observers(case, share_done, seed):
    case.quota += 3
    catalogue, rng = catalogue_of(case.rows, **case.design), np.random.default_rng(seed)
    size = largest_size(catalogue, case.most)
    assume(size > 2 and all(catalogue.pools.values()))
    for arm in catalogue.pools:
        places = plan(catalogue, size, case.quota, arm=arm, seed=seed)
        counts = check_places(case, arm, size, places)
        per_cell = Counter(cell(case, trial) for trial in counts)
        assert len(places) == -(-max(per_cell.values()) * len(per_cell) * case.quota // size)
        if len(set(per_cell.values())) == 1:
            assert max(counts.values()) <= case.quota + bool(len(counts) * case.quota % size)
        taken = [place for place in places if rng.random() < share_done]
        assert len(taken + plan(catalogue, size, case.quota, taken, arm, seed + 1)) <= len(places)


@given(cases(), st.floats(0, 1), seeds)
def test_sides_are_even_for_each_observer_and_each_two_versions(case, share_done, seed):
    case.design |= {"compare_within": "source", "arms": []}
    catalogue = catalogue_of(case.rows, **case.design)
    size = largest_size(catalogue, case.most)
    assume(size)
    first = plan(catalogue, size, case.quota, seed=seed)
    taken = first[: round(share_done * len(first))]
    for places in (first, taken + plan(catalogue, size, case.quota + 2, taken, seed=seed)):
        shown = Counter(trial for place in places for trial in place)
        assert all(abs(shown[left, right] - shown[right, left]) <= 1 for left, right in list(shown))
        for place in places:
            assert abs(sum(map(catalogue.side, place))) <= 1
            levels = Counter((cell(case, [left]), cell(case, [right])) for left, right in place)
            assert all(abs(levels[left, right] - levels[right, left]) <= 1 for left, right in list(levels))


@given(st.lists(st.sets(st.sampled_from("ABC"), min_size=1), min_size=1, max_size=5))
def test_the_largest_session_is_the_one_that_trying_every_place_finds(versions):
    rows = [{"source": str(source), "tool": tool} for source, tools in enumerate(versions) for tool in sorted(tools)]
    tools, usable = set().union(*versions), {}
    for choice in product(*([None, *tools] for tools in versions)):
        counts = [choice.count(tool) for tool in tools]
        if len(set(counts)) == 1:
            usable.setdefault(sum(counts), set()).update((source, tool) for source, tool in enumerate(choice) if tool)
    best = max((size for size, items in usable.items() if len(items) == len(rows)), default=0)
    assert largest_size(catalogue_of(rows, once_per="source", balance=["tool"]), 100) == best


def test_the_papers_counts_come_out_exactly_and_stay_level_all_the_way():
    matrix = incidence(468, plan(catalogue_of([{}] * 468), 60, 50))
    assert (matrix.shape, matrix.max(), n_parts(matrix)) == ((390, 468), 1, 1)
    assert (set(matrix.sum(axis=0)), set(matrix.sum(axis=1))) == ({50}, {60})
    assert np.ptp(matrix.cumsum(axis=0), axis=1).max() <= 1


def test_a_study_of_conditions_that_stops_early_is_nearly_level():
    places = plan(catalogue_of(table(90), once_per="source", balance=["tool"]), 60, 40)
    assert np.ptp(incidence(270, places).cumsum(axis=0), axis=1).max() <= 3


@given(st.integers(4, 90), st.integers(4, 90), st.integers(3, 12), seeds)
def test_plain_pairs_get_their_quota_from_the_fewest_places(n_pairs, size, quota, seed):
    size = min(size, n_pairs)
    matrix = incidence(n_pairs, plan(catalogue_of([{}] * n_pairs), size, quota, seed=seed))
    assert (len(matrix), matrix.max(), n_parts(matrix)) == (-(-n_pairs * quota // size), 1, 1)
    assert set(matrix.sum(axis=0)) <= {quota, quota + 1}


@given(st.integers(2, 40), st.integers(2, 10), st.integers(1, 5), st.floats(0, 1), st.integers(1, 40), seeds)
def test_added_pairs_reach_the_quota_and_join_the_design(n_old, size, quota, share_done, n_new, seed):
    size = min(size, n_old)
    first = plan(catalogue_of([{}] * n_old), size, quota, seed=seed)
    taken = first[: round(share_done * len(first))]
    later = plan(catalogue_of([{}] * (n_old + n_new)), size, quota, taken, seed=seed, has_grown=True)
    matrix = incidence(n_old + n_new, taken + later)
    assert (matrix.max(), set(matrix.sum(axis=1)), n_parts(matrix)) == (1, {size}, 1)
    assert matrix.sum(axis=0).min() >= quota
    assert not taken or incidence(n_old + n_new, later)[:, :n_old].sum() >= 0.0999 * size * len(later)


def test_a_quota_raised_early_in_a_large_study_costs_no_extra_observer():
    catalogue = catalogue_of([{}] * 600)
    taken = plan(catalogue, 20, 4)[:1]
    assert set(incidence(600, taken + plan(catalogue, 20, 5, taken)).sum(axis=0)) == {5}


def test_more_observers_than_any_study_has_are_refused():
    with pytest.raises(InputError, match="would take 2,340,000 observers"):
        plan(catalogue_of([{}] * 468), 1, 5000)


def test_a_design_that_can_never_be_linked_is_refused():
    with pytest.raises(InputError, match="sets that share no observer"):
        plan(catalogue_of(table(2, tools=2), once_per="source", balance=["tool"]), 2, 3)
