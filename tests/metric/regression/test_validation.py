import numpy as np
import pytest
from scipy.stats import pearsonr

from retouchlab_metric.regression import validation
from retouchlab_metric.regression.folds import Folds, deal_groups
from retouchlab_metric.regression.solver.svr import Grid, SVRSetting
from retouchlab_metric.regression.training import train
from retouchlab_metric.regression.validation import predict_held_out, validate
from tests.metric.regression.oracle import nested_fold, refit
from tests.metric.regression.synthetic import SMALL_GRID, simulated_arrays, simulated_pairs


def held_out(statistics, ratings, groups=None):
    return validate(statistics, ratings, Folds.plan(len(ratings), groups), SMALL_GRID).held_out.predictions


@pytest.mark.parametrize(("count", "size"), [(24, 1), (36, 3), (108, 18)])
def test_nested_validation_equals_plain_loops(count, size):
    statistics, ratings = simulated_arrays(count, noise=0.5)
    groups = np.arange(count) // size
    inner = deal_groups(groups, 5)
    plain = [nested_fold(statistics, ratings, groups == group, inner, SMALL_GRID) for group in np.unique(groups)]
    assert held_out(statistics, ratings, groups) == pytest.approx(np.concatenate(plain), abs=0.002)


@pytest.mark.parametrize("change", [0.5, -2, 100])
@pytest.mark.parametrize("size", [1, 4])
def test_a_held_out_rating_does_not_move_its_groups_predictions(change, size):
    statistics, ratings = simulated_arrays(40)
    groups = np.arange(40) // size
    before = held_out(statistics, ratings, groups)
    ratings[9] += change
    moved = np.abs(held_out(statistics, ratings, groups) - before)
    assert moved[groups == groups[9]].max() < 1e-3 < moved.max()


def test_clipping_to_the_ratings_range_does_not_leak():
    def prediction(rating):
        pairs = simulated_pairs(14, change=lambda ratings: ratings.mask(ratings == ratings.max(), rating))
        return train(pairs, grid=SMALL_GRID).result.predictions[simulated_pairs(14).ratings.argmax()]

    assert prediction(1.0) == pytest.approx(prediction(50.0), abs=1e-3)


def test_shuffled_ratings_show_no_positive_skill():
    statistics, ratings = simulated_arrays(60)
    shuffles = [np.random.default_rng(seed).permutation(ratings) for seed in range(8)]
    skill = [pearsonr(shuffled, held_out(statistics, shuffled)).statistic for shuffled in shuffles]
    assert np.mean(skill) < 0
    assert max(skill) < 0.3
    assert pearsonr(ratings, held_out(statistics, ratings)).statistic > 0.8


def test_grouping_takes_away_the_skill_that_comes_from_recognising_a_person():
    random = np.random.default_rng(0)
    groups = np.arange(80) // 4
    statistics = random.normal(size=(20, 8))[groups] + random.normal(0, 0.05, (80, 8))
    ratings = random.normal(3, 1, 20)[groups]
    assert pearsonr(ratings, held_out(statistics, ratings)).statistic > 0.9
    assert pearsonr(ratings, held_out(statistics, ratings, groups)).statistic < 0.3


def test_the_rating_scale_does_not_matter():
    statistics, ratings = simulated_arrays(30)
    assert held_out(statistics, 32 * ratings + 500) == pytest.approx(32 * held_out(statistics, ratings) + 500, abs=0.05)


def test_a_disagreeing_check_has_every_fold_refitted(monkeypatch):
    exact = validation.predict_without
    monkeypatch.setattr(validation, "predict_without", lambda *arguments: exact(*arguments) + 0.1)
    statistics, ratings = simulated_arrays(30)
    result = predict_held_out(statistics, ratings, Folds.plan(30), [SVRSetting(1, 0.3)] * 30)
    assert (result.checked_folds, result.largest_difference) == (5, pytest.approx(0.1, abs=0.001))
    plain = [refit(statistics, ratings, row, 1, 0.3)[0] for row in np.eye(30, dtype=bool)]
    assert result.predictions == pytest.approx(plain, abs=0.002)


def test_too_few_groups_hold_out_single_pairs_and_say_so():
    folds = Folds.plan(12, ["a", "b", "c", "d"] * 3)
    assert folds.optimistic
    assert len(folds.held_out) == 12
    assert not Folds.plan(15, list("abcde") * 3).optimistic


def test_thousands_of_pairs_switch_to_grouped_k_fold():
    statistics, ratings = simulated_arrays(1100)
    groups = np.arange(1100) // 4
    folds = Folds.plan(1100, groups)
    assert "grouped 10-fold" in folds.description
    assert (folds.outer == folds.outer[groups * 4]).all()
    result = validate(statistics, ratings, folds, Grid((0.5,), (0.1,)))
    first = folds.held_out[0]
    expected = refit(statistics, ratings, first, result.fold_settings[0].cost, 0.1)
    assert result.held_out.predictions[first] == pytest.approx(expected, abs=0.002)
