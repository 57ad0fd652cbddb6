"""A figure that the ratings cannot support is absent, with the reason."""

import numpy as np
import pandas as pd
import pytest

from retouchlab_analysis import analyze, paper_reliability, plan_study, simulate_ratings
from retouchlab_inputs.errors import InputError
from tests.analysis.helpers import long_table

N = np.nan


def two_observers(shared, difference=0):
    """Each rates six items. They share some, and differ on the first of those by `difference`."""
    matrix = np.full((12 - shared, 2), N)
    truth = 1 + np.arange(len(matrix)) % 4
    matrix[:6, 0], matrix[-6:, 1] = truth[:6], truth[-6:]
    matrix[-6, 1] += difference
    return long_table(matrix)


@pytest.mark.parametrize(("shared", "difference"), [(1, 0), (1, 1), (2, 0), (2, 1), (3, 1), (5, 0)])
def test_a_few_shared_items_give_no_reliability(shared, difference):
    ratings = two_observers(shared, difference)
    analysis = analyze(ratings)
    assert analysis.reliability.empty and analysis.variance is None
    assert f"on {shared} of {12 - shared} items" in analysis.headline.why
    assert analysis.sensitivity["value"].isna().all()
    assert paper_reliability(ratings) is None
    assert (analysis.scores[["low", "high"]] == list(analysis.scale)).all(axis=None)
    with pytest.raises(InputError, match="cannot support a plan"):
        plan_study(analysis)


def test_one_item_that_everyone_rated_says_nothing_of_the_others():
    matrix = np.where(np.eye(20), 1 + np.arange(20) % 5, N)
    assert analyze(long_table([*matrix, [3] * 19 + [4]])).headline.value is None


def test_exact_agreement_on_many_items_has_no_interval_of_width_zero():
    analysis = analyze(long_table(np.tile(1 + np.arange(20) % 5, (3, 1)).T))
    assert analysis.headline.value == pytest.approx(1)
    assert analysis.reliability["low"].isna().all()
    assert analysis.scores[["mean_low", "low", "p910_se"]].isna().all(axis=None)
    assert "CI" not in analysis.methods


def test_biases_that_explain_a_few_ratings_exactly_give_no_perfect_consistency():
    analysis = analyze(long_table([[1, 2], [3, 4], [4, 5]]))
    assert set(analysis.reliability.filter(like="ICC", axis=0).index) == {"ICC(1,1)", "ICC(1,k)"}
    assert analysis.observers["inconsistency"].isna().all()
    assert "there is no ICC(2,k)" in analysis.headline.why


def test_a_single_rating_has_no_deviation_and_a_lone_observer_no_bias():
    lone = pd.DataFrame({"observer": ["lone"], "item": ["own"], "rating": [3]})
    analysis = analyze(pd.concat([simulate_ratings(12, 8, 12).ratings, lone]))
    assert analysis.scores.loc["own", ["sd", "p910_se"]].isna().all()
    assert analysis.observers.loc["lone", ["bias", "inconsistency"]].isna().all()
    assert analysis.observers["bias"].count() == 8


@pytest.mark.parametrize("repeats", [1, 9])
def test_a_handful_of_repeats_give_no_consistency(repeats):
    first = simulate_ratings(10, 8, 10).ratings
    analysis = analyze(pd.concat([first, first.head(repeats).assign(rating=5)]))
    assert analysis.consistency is None
    assert f"gave {repeats} repeat" in analysis.unavailable["consistency"]
    assert "standard deviation had" not in analysis.methods


def test_one_observers_toggling_gives_no_effect():
    ratings = simulate_ratings(20, 10, 20).ratings.assign(toggles=2)
    ratings.loc[:9, "toggles"] = 8
    assert "fewer than 5 observers" in analyze(ratings).unavailable["toggling"]


def test_two_ratings_of_an_item_are_equally_far_from_its_consensus():
    rng = np.random.default_rng(0)
    observers = np.array([rng.choice(8, 2, replace=False) for _ in range(60)]).ravel()
    ratings = pd.DataFrame({"item": np.arange(120) // 2, "observer": observers, "rating": rng.normal(size=120)})
    assert analyze(ratings.assign(trial=rng.permutation(120))).effects.index.tolist() == ["drift"]
