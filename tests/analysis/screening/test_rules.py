import numpy as np
import pandas as pd
import pytest

from retouchlab_analysis import Thresholds, analyze, paper_reliability, screen_observers, simulate_ratings
from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.screening.bt500 import bt500_outliers
from retouchlab_inputs.errors import InputError
from tests.analysis.helpers import design_of, long_table


@pytest.fixture
def sessions():
    """Honest sessions in which the first five items come twice more, with the same answer."""
    first = simulate_ratings(60, 30, 30).ratings
    repeats = first.groupby("observer").head(5)
    return pd.concat([first, repeats, repeats], ignore_index=True).assign(toggles=4, response_ms=5000)


def test_the_papers_rule_needs_haste_and_inconsistency_together(sessions):
    repeat = sessions.duplicated(["observer", "item"])
    sessions.loc[sessions["observer"].isin(["sim0000", "sim0001"]), "toggles"] = 1
    sessions.loc[repeat & sessions["observer"].isin(["sim0001", "sim0002"]), "rating"] = [1] * 10 + [5] * 10
    assert list(screen_observers(sessions).excluded) == ["sim0001"]
    assert screen_observers(sessions, thresholds=Thresholds(repeat_deviation=0.9)).excluded == {}


def test_each_behaviour_gives_its_reason(sessions):
    sessions.loc[sessions["observer"] == "sim0000", "response_ms"] = 250
    sessions.loc[sessions["observer"] == "sim0001", "rating"] = 3
    checks = pd.DataFrame({"failed_checks": [2, 0]}, index=["sim0000", "sim0002"])
    assert screen_observers(sessions, observers=checks).excluded == {
        "sim0000": ["failed attention checks: 2", "too fast: a median response of 250 ms"],
        "sim0001": ["constant answers: 3 on 100% of trials"],
    }
    assert screen_observers(sessions, observers=checks, screen="none").excluded == {}
    assert list(screen_observers(sessions, observers=checks, screen="Constant, paper").excluded) == ["sim0001"]


def test_rules_that_the_data_cannot_support_are_named():
    screening = screen_observers(simulate_ratings(30, 10, 20).ratings)
    assert set(screening.unsupported) == {"paper", "checks", "speed"}


@pytest.mark.parametrize("shift", [-2, 2])
def test_a_harsh_or_lenient_observer_is_kept(shift):
    ratings = simulate_ratings(120, 40, 60).ratings
    biased = ratings["observer"] == "sim0000"
    ratings.loc[biased, "rating"] = (ratings["rating"] + shift).clip(1, 5)
    assert "sim0000" not in screen_observers(ratings, screen="strict,bt500").excluded


def test_the_usual_answer_to_rare_events_is_not_constant():
    matrix = np.zeros((40, 8))
    matrix[0, :4] = matrix[1, 2:5] = 1
    assert screen_observers(long_table(matrix)).excluded == {}


def test_default_flags_what_strict_excludes():
    study = simulate_ratings(careless=39)
    default, strict = (screen_observers(study.ratings, screen=screen) for screen in ("default", "strict"))
    assert set(study.kinds[list(default.excluded)]) == {"constant"}
    assert default.excluded.keys() | default.flagged.keys() == strict.excluded.keys()
    dropped = pd.Series(study.kinds.index.isin(strict.excluded)).groupby(study.kinds.to_numpy()).mean()
    assert dropped["honest"] <= 0.01
    assert dropped.drop("honest").mean() >= 0.95
    assert "reversed" in strict.excluded["sim0002"][0]


def test_nobody_is_dropped_for_disagreeing_where_nobody_agrees():
    noise = np.random.default_rng(0).integers(1, 6, (60, 50))
    assert len(screen_observers(long_table(noise), screen="strict").excluded) <= 2


def test_bt500_counts_outliers_among_an_observers_own_ratings():
    study = simulate_ratings(careless=39)
    rejected = bt500_outliers(Design.of(study.ratings))["rejected"].groupby(study.kinds).mean()
    assert rejected["random"] > 0.5
    assert rejected["honest"] < 0.02


def test_bt500_by_hand():
    # The mean is 3, the deviation (over n - 1) is 1 and the kurtosis 3.25, so 1 and 5 lie exactly on the limit.
    spread = [1, 5, 2, 2, 4, 4, *[3] * 7]
    found = bt500_outliers(design_of([spread, [6 - value for value in spread], [4] * 13]))
    assert found.index[found["rejected"]].tolist() == ["o0", "o1"]
    assert found.loc["o0", ["above", "below", "share"]].tolist() == [1, 1, 2 / 3]
    assert found["share"].drop(["o0", "o1"]).eq(0).all()


def test_sensitivity_shows_reliability_before_and_after():
    ratings = simulate_ratings(100, 60, 50, careless=9).ratings
    analysis = analyze(ratings, screen="strict")
    table = analysis.sensitivity
    assert table.loc["none", "value"] == pytest.approx(paper_reliability(ratings).value)
    assert table.loc["strict", "value"] == pytest.approx(analysis.headline.value)
    assert table.loc[["none", "default", "strict"], "excluded"].tolist() == [0, 3, 9]
    assert table.loc["strict", "largest_shift"] == 0 < table.loc["none", "largest_shift"]


def test_excluding_everyone_is_explained(sessions):
    analysis = analyze(sessions.assign(response_ms=5))
    assert analysis.headline.value is None
    assert analysis.scores.empty
    assert "excluded 30 of 30" in analysis.warnings[0]


def test_no_ratings_yet(sessions):
    assert screen_observers(sessions[:0]).flagged == {}
    assert paper_reliability(sessions[:0]) is None


def test_bad_settings_are_refused(sessions):
    with pytest.raises(InputError, match="no screening called 'harsh'"):
        screen_observers(sessions, screen="harsh")
    with pytest.raises(InputError, match="single_toggle_share is 50"):
        Thresholds(single_toggle_share=50)
