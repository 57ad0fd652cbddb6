import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from retouchlab_metric.regression.accuracy import compare_predictors


def figures(ratings, predictions, groups=None):
    groups = np.arange(len(ratings)) if groups is None else groups
    return compare_predictors(ratings, {"": predictions}, groups)[""].accuracy


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=3, max_size=25))
def test_figures_match_scipy(rows):
    ratings, predictions = np.transpose(rows) / 4
    assume(np.ptp(ratings) and np.ptp(predictions))
    errors = np.abs(predictions - ratings)
    expected = {
        "pearson": stats.pearsonr(ratings, predictions).statistic,
        "spearman": stats.spearmanr(ratings, predictions).statistic,
        "mae": errors.mean(),
        "median_error": np.median(errors),
        "sd_error": errors.std(ddof=1),
        "max_error": errors.max(),
        "under_0.75": (errors < 0.75).mean(),
    }
    found = figures(ratings, predictions)
    assert {name: found[name].value for name in expected} == pytest.approx(expected, abs=1e-7)


@pytest.fixture
def noisy():
    ratings, noise = np.random.default_rng(0).normal(size=(2, 150))
    return ratings, ratings + noise


def test_the_interval_of_r_matches_fishers(noisy):
    assert figures(*noisy)["pearson"][1:] == pytest.approx(stats.pearsonr(*noisy).confidence_interval(), abs=0.02)


def test_copies_within_a_group_do_not_narrow_the_interval(noisy):
    copied = figures(*np.repeat(noisy, 4, axis=1), np.arange(600) // 4)
    assert copied["spearman"] == pytest.approx(figures(*noisy)["spearman"], abs=0.01)


def test_pairing_finds_a_difference_that_separate_intervals_hide(noisy):
    ratings, rough = noisy
    results = compare_predictors(ratings, {"rough": rough, "better": 0.95 * rough + 0.05 * ratings}, np.arange(150))
    assert results["better"].accuracy["pearson"].low < results["rough"].accuracy["pearson"].value
    assert results["better"].difference["pearson"].low > 0


def test_constant_predictions_have_no_correlation(noisy):
    assert figures(noisy[0], np.full(150, 2.7))["pearson"] == (0, 0, 0)
