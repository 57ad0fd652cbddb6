import numpy as np
import pytest
from scipy import stats

from retouchlab_analysis import analyze, item_scores, simulate_ratings
from tests.analysis.helpers import long_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def squared_errors(scores, truth):
    return scores[["mean", "score"]].sub(truth, axis=0).pow(2).mean()


def by_number(scores):
    return scores.rename(index=lambda name: int(name[1:])).sort_index()


def test_intervals_cover_the_population_means():
    hits = []
    for seed in range(4):
        study = simulate_ratings(seed=seed)
        scores, truth = item_scores(study.ratings), study.true_means
        hits.append([truth.between(scores[f"{of}low"], scores[f"{of}high"]).mean() for of in ("", "mean_")])
    assert np.mean(hits, axis=0) == pytest.approx(0.95, abs=0.02)


def test_careless_observers_hardly_move_the_score():
    study = simulate_ratings(200, 100, 40, careless=21)
    honest = study.ratings[study.ratings["observer"].map(study.kinds) == "honest"]
    with_them, without = (squared_errors(item_scores(each), study.true_means) for each in (study.ratings, honest))
    assert with_them["score"] < 1.15 * without["score"]
    assert with_them["mean"] > 1.4 * without["mean"]


@pytest.mark.parametrize("noise", [0.01, 10])
def test_a_fine_scale_is_scored_at_any_precision(noise):
    rng = np.random.default_rng(0)
    truth = rng.normal(50, 15, 300)
    matrix = (
        truth[:, None] + rng.normal(0, noise, 200) + rng.normal(size=(300, 200)) * rng.uniform(0.3, 1.5, 200) * noise
    )
    analysis = analyze(long_table(np.where(rng.random(matrix.shape) < 0.1, matrix, np.nan)))
    scores = by_number(analysis.scores)
    errors = squared_errors(scores, truth)
    assert analysis.score_model == "linear"
    assert errors["score"] < errors["mean"] / 1.8
    assert 0.91 < np.mean((scores["low"] < truth) & (truth < scores["high"])) < 0.99


@pytest.mark.parametrize("rounded", [True, False])
def test_a_lone_extreme_item_is_not_shrunk_away(rounded):
    rng = np.random.default_rng(0)
    matrix = rng.normal(1.8, 0.15, (200, 1)) + rng.normal(0, 0.6, (200, 15))
    matrix[0] += 3
    scores = item_scores(long_table(matrix.round().clip(1, 5) if rounded else matrix))
    assert scores.loc["i0", "score"] == pytest.approx(scores.loc["i0", "mean"], abs=0.35)


@pytest.mark.parametrize("anchors", [0, 2])
def test_panels_that_rate_different_kinds_of_item_keep_their_difference(anchors):
    rng = np.random.default_rng(0)
    truth = np.append(rng.normal(2.2, 0.3, 20), rng.normal(3.8, 0.3, 20))
    matrix = (truth[:, None] + rng.normal(0, 0.5, 40) + rng.normal(0, 0.6, (40, 40))).round().clip(1, 5)
    matrix[anchors:20, 20:] = matrix[20:, :20] = np.nan
    scores = by_number(item_scores(long_table(matrix)))
    gap = scores[20:].mean() - scores[:20].mean()
    assert gap["score"] == pytest.approx(gap["mean"], abs=0.2)


def test_the_means_interval_is_students_where_items_vary_alike():
    values = np.random.default_rng(0).normal(size=200)
    scores = item_scores(long_table([values, values + 1]))
    expected = stats.t.interval(0.95, 199, values.mean(), stats.sem(values))
    assert scores.loc["i0", ["mean_low", "mean_high"]].tolist() == pytest.approx(expected, abs=1e-4)


def test_a_unanimous_item_still_has_an_interval():
    scores = item_scores(long_table([[3, 3, 3], [1, 2, 4], [5, 3, 4]]))
    assert scores.loc["i0", "low"] < 3 < scores.loc["i0", "high"]
