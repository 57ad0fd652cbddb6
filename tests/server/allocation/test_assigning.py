"""Designs through the real leases, with people who come and go."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from retouchlab_server.allocation.dividing import largest_size
from retouchlab_server.participants.sessions import quit_session
from retouchlab_server.study.administration import reopen_places, retire_pairs
from retouchlab_server.study.creation import add_pairs
from retouchlab_server.study.launch import places_wanted, prepare, with_current_settings
from tests.server.allocation.designs import cases, catalogue_of, cell, incidence, n_parts, seeds, table, wanted_trials
from tests.server.allocation.studies import BEFORE, Desk, designed_study, pairs_of
from tests.server.helpers import edit_settings

TWO_ARMS = [{"name": "a"}, {"name": "b"}]


def crowd(desk, rng, turns, *, late=False):
    """People consent, start, finish, quit, vanish and are excluded, in any order. Returns those who count."""
    at_work, gone, counted = [], [], []
    for _ in range(turns):
        if rng.random() < 0.5 and (newcomer := desk.consent()):
            at_work.append(newcomer)
        elif at_work:
            observer, fate = at_work.pop(rng.randrange(len(at_work))), rng.random()
            if fate < 0.3:
                desk.start(observer)
                at_work.append(observer)
            elif fate < 0.4:
                quit_session(desk.study, observer, withdraw=False)
            elif fate < 0.6:
                desk.vanish(observer)
                gone.append(observer)
            else:
                desk.finish(observer)
                reopen_places(desk.study, [observer]) if fate > 0.9 else counted.append(observer)
        if late and gone and rng.random() < 0.1:
            counted.append(gone.pop())
            desk.finish(counted[-1])
    for observer in at_work:
        desk.vanish(observer)
    return counted


def check_sessions(desk, case, observers, retired=()):
    """Every rule in every session. Returns each arm's rated trials, session by session."""
    by_arm = {arm["name"]: [] for arm in case.design["arms"]} or {None: []}
    for arm, steps in map(desk.seen, observers):
        rated = [trial for kind, trial in steps if kind == "rating"]
        assert {tuple(sorted(trial)) for _, trial in steps} <= wanted_trials(case, arm)
        assert len(set(map(frozenset, rated))) == len(rated)
        assert len(set(Counter(cell(case, trial) for trial in rated).values())) == 1
        if case.design["once_per"]:
            assert len({case.rows[trial[0]]["source"] for _, trial in steps}) == len(steps)
        by_arm[arm].append([trial for trial in rated if set(trial).isdisjoint(retired)])
    return by_arm


def open_case(case, folder, before):
    size = largest_size(
        catalogue := catalogue_of(case.rows, **case.design), case.most, 2 * bool(case.design["once_per"])
    )
    assume(size > 2 and 0 < sum(map(len, catalogue.pools.values())) * case.quota <= 25 * size)
    assume(all(catalogue.pools.values()))
    protocol = {"trials": size, "calibration_pairs": 1, "attention_checks": 1, "questionnaire.before": before}
    return designed_study(folder / "study", case.rows, **case.design, **protocol, ratings_per_pair=case.quota)[0], size


@settings(max_examples=12, phases=[Phase.generate])
@given(cases(gaps=False, most_sources=9), st.sampled_from([[], BEFORE]), seeds)
def test_dropouts_leave_every_cell_exactly_full(tmp_path_factory, case, before, seed):
    case.quota = 2 + case.quota % 3
    study, size = open_case(case, tmp_path_factory.mktemp("full"), before)
    with study:
        desk, planned = Desk(study), places_wanted(study)
        observers = crowd(desk, Random(seed), 4 * planned) + desk.fill_up()
        assert len(observers) == planned
        for arm, sessions in check_sessions(desk, case, observers).items():
            shown = Counter(trial for session in sessions for trial in session)
            counts = Counter(tuple(sorted(trial)) for trial in shown.elements())
            assert set(map(len, sessions)) == {size}
            assert set(counts) == wanted_trials(case, arm)
            assert min(counts.values()) >= case.quota
            if len(set(Counter(cell(case, trial) for trial in counts).values())) == 1:
                assert counts.total() - len(counts) * case.quota == -len(counts) * case.quota % size
            if case.design["compare_within"]:
                assert all(abs(shown[trial] - shown[trial[::-1]]) <= 1 for trial in counts)
            else:
                assert n_parts(incidence(len(case.rows), sessions)) == 1


@settings(max_examples=10, phases=[Phase.generate])
@given(cases(gaps=False, most_sources=9), st.sampled_from([[], BEFORE]), seeds)
def test_the_design_holds_through_late_finishers_new_and_retired_items_and_a_new_quota(
    tmp_path_factory, case, before, seed
):
    case.quota, rng = 1 + case.quota % 2, Random(seed)
    study, _ = open_case(case, tmp_path_factory.mktemp("changing"), before)
    with study:
        desk, n_items = Desk(study), len(case.rows)
        observers = crowd(desk, rng, 20, late=True)
        more = [row | {"source": f"new-{row['source']}"} for row in case.rows if row["source"] in ("s0", "s1")]
        add_pairs(study, pairs_of(study.folder, more, start=n_items))
        case.rows = case.rows + more
        observers += crowd(desk, rng, 20, late=True)
        retired = rng.sample(range(n_items), 2)
        retire_pairs(study, [f"pair{number}" for number in retired], "Blurred")
        case.quota += 1
        edit_settings(study, ratings_per_pair=case.quota)
        prepare(with_current_settings(study))
        later = crowd(desk, rng, 20) + desk.fill_up()
        assert all(set(trial).isdisjoint(retired) for observer in later for _, trial in desk.seen(observer)[1])
        for arm, sessions in check_sessions(desk, case, observers + later, retired).items():
            counts = Counter(tuple(sorted(trial)) for session in sessions for trial in session)
            assert min(counts[t] for t in wanted_trials(case, arm) if set(t).isdisjoint(retired)) >= case.quota
            assert case.design["compare_within"] or n_parts(incidence(len(case.rows), sessions)) == 1


def test_a_dropouts_place_that_cannot_be_mended_is_planned_again(tmp_path, database_url, closing):
    rows = table(6)
    design = {"once_per": "source", "balance": ["tool"], "trials": 6, "ratings_per_pair": 2}
    desk = Desk(closing(designed_study(tmp_path / "study", rows, **design, database_url=database_url)[0]))
    dropout = desk.consent()
    (retired,) = desk.seen(dropout)[1][0][1]
    retire_pairs(desk.study, [f"pair{retired}"], "Blurred")
    desk.vanish(dropout)
    sessions = [[item for _, (item,) in desk.seen(observer)[1]] for observer in desk.fill_up()]
    for items in sessions:
        assert len({rows[item]["source"] for item in items}) == 6
        assert Counter(rows[item]["tool"] for item in items) == {"A": 2, "B": 2, "C": 2}
    counts = np.bincount(np.ravel(sessions), minlength=18)
    assert (counts[retired], np.delete(counts, retired).min()) == (0, 2)


def test_a_place_is_kept_from_consent_but_the_arm_waits_for_the_questionnaire(tmp_path, database_url, closing):
    design = {"arms": TWO_ARMS, "trials": 4, "ratings_per_pair": 3, "questionnaire.before": BEFORE}
    desk = Desk(closing(designed_study(tmp_path / "study", table(4, 1), **design, database_url=database_url)[0]))
    slow, *others = [desk.consent() for _ in range(6)]
    assert desk.consent() is None
    assert all(desk.seen(observer) == (None, []) for observer in (slow, *others))
    desk.vanish(slow)
    others.append(desk.consent())
    for observer in reversed(others):
        desk.finish(observer)
    assert Counter(desk.seen(observer)[0] for observer in others) == {"a": 3, "b": 3}
    desk.finish(slow)
    assert (len(desk.seen(slow)[1]), places_wanted(desk.study), desk.consent()) == (4, 0, None)


@pytest.mark.parametrize("before", [[], BEFORE])
def test_the_arm_has_nothing_to_do_with_the_order_of_arrival(tmp_path, closing, monkeypatch, before):
    monkeypatch.setattr("retouchlab_server.allocation.assigning.Random", lambda: Random(0))
    monkeypatch.setattr("retouchlab_server.study.keys.Keys.derive", lambda keys, purpose: purpose)
    design = {"arms": TWO_ARMS, "trials": 2, "ratings_per_pair": 80, "questionnaire.before": before}
    desk, rng = Desk(closing(designed_study(tmp_path / "study", table(2, 1), **design)[0])), Random(1)
    is_a, left = [], []
    while observer := desk.consent():
        desk.start(observer)
        is_a.append(desk.seen(observer)[0] == "a")
        left.append(rng.random() < (0.4 if is_a[-1] else 0.05))
        desk.vanish(observer) if left[-1] else desk.finish(observer)
    is_a, left = np.array(is_a), np.array(left)
    assert (is_a[~left].sum(), (~is_a[~left]).sum()) == (80, 80)
    assert stats.pointbiserialr(is_a, np.arange(len(is_a))).pvalue > 0.05
    # A dropout's arm does not simply pass to the next person, and the arms do not simply take turns.
    assert 0.3 < np.mean(is_a[1:][left[:-1]] == is_a[:-1][left[:-1]]) < 0.85
    assert 0.25 < np.mean(is_a[1:] == is_a[:-1]) < 0.65
