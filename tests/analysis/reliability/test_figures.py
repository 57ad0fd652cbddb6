import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from scipy.optimize import minimize

from retouchlab_analysis import analyze, paper_reliability, simulate_ratings, variance_components
from retouchlab_analysis.reliability.alpha import krippendorff_alphas
from retouchlab_analysis.reliability.figures import FIGURES
from retouchlab_analysis.reliability.icc import one_way_iccs, two_way_iccs
from retouchlab_analysis.reliability.variance import crossed_variances
from tests.analysis.helpers import design_of, long_table, sparse_matrices

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
N = np.nan


def dense_deviance(design, variances):
    """Minus twice the restricted log likelihood, straight from its definition."""
    same = [factor.codes[:, None] == factor.codes for factor in (design.items, design.observers)]
    covariance = variances[0] * same[0] + variances[1] * same[1] + variances[2] * np.eye(len(design.values))
    inverse = np.linalg.inv(covariance)
    left = design.values - inverse.sum(axis=0) @ design.values / inverse.sum()
    return np.linalg.slogdet(covariance)[1] + np.log(inverse.sum()) + left @ inverse @ left


@given(sparse_matrices(least=4, most=8))
def test_reml_finds_the_optimum_of_the_likelihood(matrix):
    design = design_of(matrix)
    assume(design.residual_df > 3 and design.residuals(design.values).std() > 0.05)
    ours = np.array(list(vars(crossed_variances(design)).values()))
    best = minimize(lambda v: dense_deviance(design, v), ours + 0.1, bounds=[(0, None), (0, None), (1e-3, None)])
    assert dense_deviance(design, ours) <= best.fun + 1e-6


def test_a_perfect_fit_has_no_residual_variance():
    items, observers = np.array([1, 2, 4, 7, 8, 9.0]), np.array([0, 1, 3.0])
    found = variance_components(long_table(items[:, None] + observers))
    assert vars(found) == pytest.approx(
        {"item": items.var(ddof=1), "observer": observers.var(ddof=1), "residual": 0}, rel=1e-2
    )


@given(sparse_matrices(least=3, most=7))
def test_alpha_follows_its_definition(matrix):
    units = [row[~np.isnan(row)] for row in matrix if np.sum(~np.isnan(row)) > 1]
    assume(len(units) > 1 and np.ptp(values := np.concatenate(units)) > 0 and design_of(matrix).shows_noise)

    def ordinal(a, b):
        between = np.sum((values >= min(a, b)) & (values <= max(a, b)))
        return (between - (np.sum(values == a) + np.sum(values == b)) / 2) ** 2

    ours = krippendorff_alphas(design_of(matrix))
    for level, distance in {
        "nominal": lambda a, b: a != b,
        "ordinal": ordinal,
        "interval": lambda a, b: (a - b) ** 2,
    }.items():
        observed = sum(distance(a, b) / (len(unit) - 1) for unit in units for a, b in permutations(unit, 2))
        expected = sum(distance(a, b) for a, b in permutations(values, 2)) / (len(values) - 1)
        assert ours[f"alpha_{level}"].value == pytest.approx(1 - observed / expected, abs=1e-9)


def test_icc_of_means_is_their_squared_correlation_with_the_truth_at_unequal_counts():
    rng = np.random.default_rng(0)
    truth, counts = rng.normal(size=4000), rng.choice([1, 2, 30], 4000)
    item = np.repeat(np.arange(4000), counts)
    ratings = pd.DataFrame({"item": item, "observer": range(len(item)), "rating": rng.normal(truth[item], 1.5)})
    achieved = np.corrcoef(truth, ratings.groupby("item")["rating"].mean())[0, 1] ** 2
    assert paper_reliability(ratings).value == pytest.approx(achieved, abs=0.025)


def test_intervals_cover_on_a_small_sparse_design():
    rng, hits = np.random.default_rng(0), []
    truth = {"ICC(1,1)": 1 / 2.25, "ICC(2,1)": 1 / 2.25, "ICC(3,1)": 1 / 2}
    for _ in range(150):
        matrix = rng.normal(size=(40, 1)) + rng.normal(0, 0.5, 30) + rng.normal(size=(40, 30))
        design = design_of(np.where(rng.random((40, 30)) < 0.2, matrix, N))
        iccs = one_way_iccs(design) | two_way_iccs(design, crossed_variances(design))
        hits.append([iccs[name].low <= value <= iccs[name].high for name, value in truth.items()])
    assert np.mean(hits, axis=0) == pytest.approx(0.95, abs=0.04)


def test_split_half_agrees_with_the_icc_of_means():
    design = analyze(simulate_ratings(200, 100, 20).ratings)
    assert design.reliability.loc["split_half", "value"] == pytest.approx(design.headline.value, abs=0.02)


def test_only_first_ratings_count_and_repeats_measure_consistency():
    first = long_table([[1, 2, 1], [3, 3, 4], [5, 4, 5]]).assign(trial=np.repeat([1, 2, 3], 3))
    repeats = pd.DataFrame({"item": "i0", "observer": "o0", "rating": [1, 5] * 4 + [3, 5], "trial": range(10, 20)})
    once, repeated = analyze(first), analyze(pd.concat([repeats, first]))
    pd.testing.assert_frame_equal(repeated.reliability, once.reliability)
    pd.testing.assert_frame_equal(repeated.scores, once.scores)
    assert (repeated.n_ratings, repeated.consistency) == (19, {"mean": 2, "median": 2, "observers": 1, "repeats": 10})
    assert "(10 repeats by 1 observer)" in repeated.methods


def test_the_headline_suits_the_design():
    assert analyze(long_table([[1, 2], [3, 3], [5, 4]])).headline.name == "ICC(2,k)"
    assert analyze(long_table([[1, 2, N], [N, 3, 3], [5, N, 4]])).headline.name == "ICC(1,k)"


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[1], [2], [3]], "only one observer"),
        ([[1, 2, 3]], "only one item"),
        ([[1, N], [N, 2], [3, N]], "Each item has one rating"),
        ([[3, 3], [3, 3]], "Every rating is 3"),
        ([[1, 2, 3], [3, 2, 1]], "Items differ so much less than noise"),
    ],
)
def test_degenerate_ratings_are_explained(matrix, cause):
    analysis = analyze(long_table(matrix))
    assert analysis.headline.value is None
    assert cause in analysis.headline.why
    assert cause in analysis.methods


def test_a_disconnected_design_is_pointed_out():
    block = [[1, 2], [3, 3], [5, 4]]
    analysis = analyze(long_table([[*row, N, N] for row in block] + [[N, N, *row] for row in block]))
    assert any("disconnected" in warning for warning in analysis.warnings)
    assert analysis.headline.value > 0.8


def test_observers_who_rate_once_leave_the_one_way_figures():
    ratings = pd.DataFrame({"item": [*"aabbcc"], "observer": range(6), "rating": [1, 2, 3, 3, 5, 4]})
    analysis = analyze(ratings)
    assert analysis.reliability.loc["ICC(1,k)", "value"] == pytest.approx(1 - (1 / 3) / 4.5)
    assert "bias cannot be told from noise" in analysis.unavailable["ICC(2,1)"]


@settings(max_examples=50)
@given(sparse_matrices())
@example(np.array([[1, 1, 1], [2, 2, 2], [3, 3, N]]))
@example(np.array([[1, 2, 3], [1, 2, 3], [1, 2, 3.0]]))
def test_any_ratings_give_figures_or_reasons(matrix):
    result = analyze(long_table(matrix), screen="strict").to_dict()
    json.dumps(result, allow_nan=False)
    for name in FIGURES:
        figure = result["reliability"][name]
        assert figure["why"] if figure["value"] is None else figure["value"] <= 1
        assert figure["low"] is None or figure["low"] <= figure["value"] <= figure["high"] <= 1
        assert figure["low"] is None or figure["low"] < figure["high"]
    for row in result["scores"].values():
        assert result["scale"][0] <= row["score"] <= result["scale"][1]
        if row["low"] is not None:
            assert result["scale"][0] <= row["low"] <= row["score"] <= row["high"] <= result["scale"][1]
            assert row["low"] < row["high"]


def test_results_do_not_depend_on_row_order_or_units():
    ratings = simulate_ratings(40, 30, 15, careless=3).ratings
    moved = ratings.sample(frac=1, random_state=0).eval("rating = 1e6 + 25 * rating")
    one, other = analyze(ratings), analyze(moved)
    assert one.excluded.keys() == other.excluded.keys()
    pd.testing.assert_frame_equal(one.reliability, other.reliability, atol=1e-6)
    assert (other.scores["score"] - 1e6).tolist() == pytest.approx((25 * one.scores["score"]).tolist(), abs=1e-4)
