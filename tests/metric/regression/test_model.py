import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regression.evaluation import evaluate
from retouchlab_metric.regression.model import Model
from retouchlab_metric.regression.scoring import predict, score
from retouchlab_metric.regression.training import train
from tests.metric.regression.conftest import MEASUREMENT
from tests.metric.regression.synthetic import SMALL_GRID, simulated_pairs, simulated_table


def test_a_saved_model_loads_whole_and_follows_its_documented_formula(training, tmp_path):
    training.model.save(tmp_path / "model.json")
    assert Model.load(tmp_path) == training.model
    stored = json.loads((tmp_path / "model.json").read_text())["regression"]
    row = training.pairs.statistics.iloc[[3]]
    low, high = np.array(stored["low"]), np.array(stored["high"])
    point = 2 * (row[stored["statistics"]].to_numpy() - low) / (high - low) - 1
    kernel = np.exp(-stored["gamma"] * ((point - stored["support_vectors"]) ** 2).sum(axis=1))
    expected = stored["intercept"] + kernel @ stored["coefficients"]
    assert predict(training.model, row)["rating"].item() == pytest.approx(expected)


def test_a_model_of_format_1_keeps_its_ratings():
    model = Model.load(Path(__file__).with_name("model_version_1.json"))
    rated = predict(model, pd.DataFrame({"face_warp_mean": [1.0], "ssim_mean": [0.95]}))
    assert rated.iloc[0].tolist() == pytest.approx([2.971565, 1.788260, 4.154871])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(version=3), "format version 3"),
        (lambda model: model.pop("format"), "not a retouchlab model"),
        (lambda model: model.pop("simulated"), "damaged at 'simulated'"),
        (lambda model: model.update(scale=[5, 1]), "out of order"),
        (lambda model: model["regression"].update(intercept=9.0), "checksum"),
        (lambda model: model["regression"].update(gamma=float("nan")), "regression.gamma"),
        (lambda model: model["regression"]["support_vectors"][2].pop(), "differ in length"),
        (lambda model: model["validation"].update(errors=[]), "validation.errors"),
    ],
)
def test_a_damaged_model_is_refused(training, tmp_path, damage, message):
    content = json.loads(training.model.to_json())
    damage(content)
    (tmp_path / "bad.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=rf"bad\.json.*{message}"):
        Model.load(tmp_path / "bad.json")


@given(share=st.floats(0, 0.999))
def test_a_truncated_model_is_refused(training, tmp_path, share):
    text = training.model.to_json()
    (tmp_path / "cut.json").write_text(text[: int(share * len(text))])
    with pytest.raises(InputError, match=r"cut\.json"):
        Model.load(tmp_path / "cut.json")


@pytest.mark.parametrize("other", [{"regions": "whole"}, {"method_version": "2"}])
def test_other_measurement_settings_are_refused(training, other):
    with pytest.raises(InputError, match=next(iter(other))):
        score(training.model, training.pairs.statistics, MEASUREMENT | other)


def test_unknown_measurement_settings_are_pointed_out(training):
    assert not score(training.model, training.pairs.statistics, MEASUREMENT).notes
    assert "not recorded" in score(training.model, training.pairs.statistics).notes[0]


def test_intervals_cover_nine_in_ten_new_pairs():
    fresh = simulated_table(3000, seed=99)
    covered = []
    for seed in range(3):
        table = predict(train(simulated_pairs(120, seed, scale=(1, 5)), grid=SMALL_GRID).model, fresh)
        assert table.to_numpy().min() >= 1 and table.to_numpy().max() <= 5
        covered.append(fresh["score"].between(table["low"], table["high"]).mean())
    assert 0.87 <= np.mean(covered) <= 0.93


def test_a_level_that_the_errors_cannot_support_gives_the_whole_scale(training):
    row = predict(training.model, training.pairs.statistics, level=0.999).iloc[0]
    assert (row["low"], row["high"]) == (1, 5)


def test_drivers_name_the_edit_and_add_up_to_the_rating(training):
    statistics = training.pairs.statistics
    untouched = pd.Series(statistics.columns == "ssim_mean", statistics.columns, float)
    reshaped = pd.DataFrame([untouched]).assign(face_warp_mean=2.0, face_warp_sd=2.8)
    scores = score(training.model, pd.concat([reshaped, statistics], ignore_index=True))
    assert scores.drivers.iloc[0]["face shape"] > 0.5
    assert scores.drivers.iloc[0].drop("face shape").abs().max() < 1e-9
    assert (scores.unedited + scores.drivers.sum(axis=1)).to_numpy() == pytest.approx(scores.table["rating"].to_numpy())


def test_only_unusual_pairs_draw_a_warning(training):
    fresh = simulated_table(300, seed=5)
    assert score(training.model, fresh).table["unlike_training"].mean() < 0.1
    beyond = score(training.model, fresh.head(1).assign(body_warp_mean=50.0)).table.iloc[0]
    assert "body_warp_mean" in beyond["warning"]
    statistics = training.pairs.statistics
    corner = pd.DataFrame([statistics.max().where(np.arange(8) % 2 == 0, statistics.min())])
    assert "combines" in score(training.model, corner).table["warning"].item()


def test_results_print_in_a_line_or_two(training):
    scores = score(training.model, training.pairs.statistics)
    evaluation = evaluate({"old": training.model}, simulated_pairs(20, seed=3))
    for result in (training, training.model, training.pairs, training.validation, scores, evaluation):
        assert repr(result).startswith(f"<{type(result).__name__}") and len(repr(result)) == len(str(result)) < 240
