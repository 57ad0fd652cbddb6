"""No figure rests on numerical residue, on lost groups or on pairs that its model has seen."""

import hashlib
import shutil

import numpy as np
import pandas as pd
import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_metric import STATISTICS
from retouchlab_metric.regression import RatedPairs, evaluate, score, train
from retouchlab_metric.regression.accuracy import compare_predictors
from tests.metric.regression.synthetic import SMALL_GRID, simulated_pairs, simulated_table

UNEDITED = pd.Series(0.0, STATISTICS).mask(np.array(STATISTICS) == "ssim_mean", 1)


def residue(level=UNEDITED):
    """Statistics that differ by millionths, in step with their ratings."""
    ratings = np.linspace(1, 5, 40)
    noise = np.random.default_rng(0).normal(0, 0.1, (40, 8))
    return pd.DataFrame(5e-6 * (ratings[:, None] + noise), columns=STATISTICS) + level, ratings


@pytest.mark.parametrize("level", [UNEDITED, 0.5])
def test_numerical_residue_neither_trains_nor_judges_a_model(training, level):
    pairs = RatedPairs.of(*residue(level))
    with pytest.raises(InputError, match="no edit was measured"):
        train(pairs, grid=SMALL_GRID)
    with pytest.raises(InputError, match="no edit was measured"):
        evaluate({"old": training.model}, pairs)


def test_residue_in_some_statistics_gives_no_skill():
    statistics, ratings = residue()
    statistics["face_warp_mean"] = np.random.default_rng(1).uniform(0, 2, 40)
    trained = train(RatedPairs.of(statistics, ratings), grid=SMALL_GRID)
    assert trained.accuracy["pearson"].value < 0.3
    assert not score(trained.model, statistics).table["warning"].str.contains("outside").any()


def test_predictions_that_differ_only_by_residue_have_no_correlation():
    ratings = np.linspace(1, 5, 20)
    accuracy = compare_predictors(ratings, {"": 3 + 1e-8 * ratings}, np.arange(20))[""].accuracy
    assert accuracy["pearson"].value == accuracy["spearman"].value == 0


def test_no_large_error_among_a_few_pairs_does_not_prove_that_there_is_none():
    ratings = np.linspace(1, 5, 20)
    share = compare_predictors(ratings, {"": ratings + 0.1}, np.arange(20))[""].accuracy["under_1.0"]
    assert share == pytest.approx((1, 0.8316, 1), abs=1e-4)  # R's binom.test(20, 20).


def test_a_handful_of_pairs_judges_no_model(training):
    with pytest.raises(InputError, match="6 pairs that no model has seen"):
        evaluate({"old": training.model}, simulated_pairs(6, seed=3))


def with_photos(folder, name=lambda role, number, content: f"{role}{number}"):
    """Statistics, ratings and photos of 24 pairs, in which each of six originals is copied under four names."""
    folder.mkdir()
    photos = {"before": [], "after": []}
    for number in range(24):
        for role, content in {"before": f"original {number // 4}", "after": f"edit {number}"}.items():
            photos[role].append(folder / f"{name(role, number, content)}.jpg")
            photos[role][-1].write_text(content)
    table = simulated_table(24)
    return table, table.pop("score"), pd.DataFrame(photos)


def test_pairs_whose_photos_are_gone_need_their_groups(tmp_path):
    statistics, ratings, photos = with_photos(tmp_path / "photos")
    groups = RatedPairs.of(statistics, ratings, photos).groups
    shutil.rmtree(tmp_path / "photos")
    with pytest.raises(InputError, match=r"before0\.jpg.*'group'"):
        RatedPairs.of(statistics, ratings, photos)
    assert RatedPairs.of(statistics, ratings, photos.assign(group=groups)).groups.tolist() == groups.tolist()


def test_a_studys_photos_are_known_by_their_names_when_gone(tmp_path):
    parts = with_photos(tmp_path / "photos", lambda role, number, content: hashlib.sha256(content.encode()).hexdigest())
    present = RatedPairs.of(*parts)
    shutil.rmtree(tmp_path / "photos")
    assert RatedPairs.of(*parts).table["ties"].tolist() == present.table["ties"].tolist()


def test_a_model_knows_its_own_pairs_without_their_photos(tmp_path):
    statistics, ratings, photos = with_photos(tmp_path / "photos")
    model = train(RatedPairs.of(statistics, ratings, photos), grid=SMALL_GRID).model
    with pytest.raises(InputError, match="0 pairs that no model has seen"):
        evaluate({"old": model}, RatedPairs.of(statistics, ratings))


def test_the_main_edit_is_one_that_the_pair_has():
    table = simulated_table(60)
    table[list(STATISTICS[:4])] += 0.5
    model = train(RatedPairs.of(table[list(STATISTICS)], table["score"]), grid=SMALL_GRID).model
    pairs = pd.DataFrame([UNEDITED, UNEDITED + 1e-6, UNEDITED])
    pairs.loc[2, ["face_warp_mean", "face_warp_sd"]] = 0.45
    scores = score(model, pairs)
    assert (scores.drivers.iloc[0] == 0).all() and (scores.drivers.iloc[2].drop("face shape") == 0).all()
    assert scores.table["main_edit"].tolist() == [None, None, "face shape"]


def test_the_learning_curve_ends_at_the_headline_and_finds_no_skill_in_noise():
    points = []
    for seed in range(4):
        pairs = simulated_pairs(40, seed, change=lambda ratings: np.random.default_rng(0).permutation(ratings))
        trained = train(pairs, grid=SMALL_GRID)
        assert trained.curve.pearson[-1] == pytest.approx(trained.accuracy["pearson"], abs=1e-6)
        assert "cannot tell" in trained.curve.verdict
        points.append([point.value for point in trained.curve.pearson])
    assert np.mean(points, axis=0).max() < 0.1


def test_a_model_that_recorded_only_photos_is_not_judged_on_its_own_statistics(training):
    by_photos = training.model.model_copy(update={"data": training.model.data.model_copy(update={"seen": []})})
    with pytest.raises(InputError, match="cannot tell which other pairs it has seen"):
        evaluate({"old": by_photos}, training.pairs)


@pytest.mark.parametrize("groups", [range(10), [0] * 6 + [1, 2, 3, 4], [0] * 5 + [1] * 5])
def test_the_fewest_pairs_give_a_curve_without_tiny_training_sets(groups):
    assert train(simulated_pairs(10, groups=groups), grid=SMALL_GRID).curve.sizes in [(5, 8), (5, 9)]
