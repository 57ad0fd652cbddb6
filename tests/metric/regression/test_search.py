"""The inner search's choice of kernel and of groups of statistics."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import NuSVR

from retouchlab_metric.regression import Model, RatedPairs, score, train
from retouchlab_metric.regression.features import GROUPS
from retouchlab_metric.regression.folds import Folds
from retouchlab_metric.regression.search import choose_setting, grid_for
from retouchlab_metric.regression.validation import validate
from tests.metric.regression.oracle import refit, scaled

NAMES = [*GROUPS["paper"][:3], *GROUPS["extended"][:3], *GROUPS["network"][:3]]
RANDOM = np.random.default_rng(0)
VALUES, NOISE = RANDOM.uniform(size=(90, 9)), RANDOM.normal(0, 0.1, 90)
GRID = grid_for(NAMES, VALUES)


@pytest.mark.parametrize(
    ("truth", "columns", "linear"),
    [
        (VALUES[:, 3], (3, 4, 5), True),
        (VALUES[:, 0] + VALUES[:, 7], (0, 1, 2, 6, 7, 8), True),
        (8 * (VALUES[:, 6] - 0.5) ** 2, (6, 7, 8), False),
    ],
)
def test_it_finds_the_simplest_model_that_fits(truth, columns, linear):
    setting = choose_setting(VALUES, truth + NOISE, None, GRID)
    assert (setting.columns, setting.gamma is None) == (columns, linear)


def test_a_few_groups_do_not_drop_statistics_for_a_slight_gain():
    values, ratings = VALUES[:, 3:], VALUES[:, 3] + NOISE
    grid = grid_for(NAMES[3:], values)
    many, few = (choose_setting(values, ratings, np.arange(90) // size, grid) for size in (1, 15))
    assert (len(many.columns), len(few.columns)) == (3, 6)


def test_a_fold_is_predicted_by_its_own_choice_which_its_ratings_do_not_sway():
    values, ratings, folds = VALUES[:30], (VALUES[:, 3] + NOISE)[:30], Folds.plan(30, np.arange(30) // 3)
    first = folds.held_out[0]
    plain, swayed = (validate(values, each, folds, GRID) for each in (ratings, np.where(first, values[:, 0], ratings)))
    setting = plain.fold_settings[0]
    assert setting == swayed.fold_settings[0] and len(setting.columns) < 9
    expected = refit(values[:, setting.columns], ratings, first, setting.cost, setting.gamma)
    assert plain.held_out.predictions[first] == pytest.approx(expected, abs=1e-3)


def test_a_linear_model_is_stored_with_only_the_statistics_that_it_takes(tmp_path):
    statistics, ratings = pd.DataFrame(VALUES[:, 3:], columns=NAMES[3:]), VALUES[:, 3] + NOISE
    settings = {"method_version": "2", "extended_version": "1", "network_weights": "sha256-0"}
    training = train(RatedPairs.of(statistics, ratings, scale=(-9, 9), measurement=settings), NAMES[3:])
    training.model.save(tmp_path / "model.json")
    stored = json.loads((tmp_path / "model.json").read_text())
    assert (stored["version"], stored["regression"]["statistics"]) == (2, NAMES[3:6])
    assert "network_weights" not in stored["measurement"]

    points = scaled(VALUES[:, 3:6])
    expected = NuSVR(kernel="linear", C=stored["regression"]["cost"], tol=1e-6).fit(points, ratings).predict(points)
    found = score(Model.load(tmp_path), statistics[NAMES[3:6]]).table["rating"]
    assert found.to_numpy() == pytest.approx(expected, abs=1e-3)
