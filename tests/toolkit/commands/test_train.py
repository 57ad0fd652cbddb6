import json

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data

from retouchlab_inputs.tables import read_table
from retouchlab_metric.regression import training
from retouchlab_metric.regression.tables import read_measurement
from tests.metric.regression.synthetic import SMALL_GRID, simulated_table

PHOTO_OPTIONS = "--target", "opinion", "--regions", "whole", "--features", "extended"


@pytest.fixture(scope="module", autouse=True)
def quick_and_in_process():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(training.train.__kwdefaults__, "grid", SMALL_GRID)
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        yield


@pytest.fixture(scope="module")
def table():
    names = ["<b>bold</b>", "=1+1", *(f"{number:03}" for number in range(28))]
    return simulated_table(30).round(6).assign(item=names, group=np.arange(30) // 2)


@pytest.fixture(scope="module")
def trained(run, table, tmp_path_factory):
    """The folder and JSON of a model of ready statistics."""
    folder = tmp_path_factory.mktemp("trained")
    table.assign(simulated=True).to_csv(folder / "ready.csv", index=False)
    options = "--scale", 1, 5, "--reliability", 0.81, "--json"
    return folder, run("train", folder / "ready.csv", "--out", folder, *options).json


def test_train_reports_what_it_saves(trained):
    folder, result = trained
    saved = pd.read_csv(folder / "held_out.csv")
    assert result["validation"]["pearson"] == pytest.approx(saved["rating"].corr(saved["prediction"]))
    assert result["validation"]["mae"] == pytest.approx((saved["rating"] - saved["prediction"]).abs().mean())
    assert result["baselines"]["linear"]["pearson"] > 0.7
    assert (result["n_groups"], result["ceiling"]) == (15, pytest.approx(0.9))
    assert saved["item"][1] == "'=1+1"


def test_simulated_ratings_are_called_so_everywhere(run, trained):
    folder, result = trained
    scored = run("score", folder / "ready.csv", "--model", folder / "model.json", "--json")
    assert result["simulated"] and scored.json["simulated"]
    assert json.loads((folder / "model.json").read_text())["simulated"]
    assert "simulated" in scored.stderr
    assert "ratings are simulated" in (folder / "report.html").read_text()


@pytest.mark.parametrize("name", ["report.html", "held_out.csv", "evaluation.csv", "ratings.csv"])
def test_a_users_own_file_is_not_overwritten(run, trained, tmp_path, name):
    source, model = trained[0] / "ready.csv", ("--model", trained[0])
    commands = {"evaluation.csv": ("evaluate", source, *model), "ratings.csv": ("score", source, *model)}
    (tmp_path / name).write_text("mine")
    outcome = run(
        *commands.get(name, ("train", source)), "--out", tmp_path / name if name == "ratings.csv" else tmp_path
    )
    assert f"{name} exists" in outcome.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_table_as_a_spreadsheet_saves_it_scores_alike(run, trained, table, tmp_path):
    folder, _ = trained
    text = table.rename(columns=lambda name: name.replace("_", " ").title()).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "saved.csv").write_text(f"My study\n\n{text}", encoding="utf-16")
    clean, saved = (
        run("score", source, "--model", folder, "--json").json["scores"]
        for source in (folder / "ready.csv", tmp_path / "saved.csv")
    )
    assert saved == clean
    assert clean["007"]["low"] < clean["007"]["rating"] < clean["007"]["high"]


def test_settings_are_known_however_they_were_saved(tmp_path):
    (tmp_path / "ready.csv").write_text("item,method_version,regions\na,1.0,Auto\nb,1,auto\n")
    assert read_measurement(read_table(tmp_path / "ready.csv")) == {"method_version": "1", "regions": "auto"}


def test_retraining_compares_with_the_earlier_model_and_keeps_it(run, trained, tmp_path):
    earlier = (trained[0] / "model.json").read_bytes()
    (tmp_path / "model.json").write_bytes(earlier)
    fresh = simulated_table(20, seed=1).assign(item=[f"<i>{number}" for number in range(20)])
    fresh.to_csv(tmp_path / "fresh.csv", index=False)
    options = "--columns", "face_warp_mean, ssim_sd", "--subsets", "--compare", tmp_path / "model.json"
    outcome = run("train", tmp_path / "fresh.csv", "--out", tmp_path, *options)
    assert "On the 20 of 20 pairs that no model was trained on" in outcome.stdout
    assert [path.read_bytes() for path in tmp_path.glob("model-*.json")] == [earlier]
    assert len(pd.read_csv(tmp_path / "subsets.csv")) == 3
    report = (tmp_path / "report.html").read_text()
    assert "exploratory" in report and "Paired differences" in report
    assert "&lt;i&gt;" in report and "<i>" not in report

    simulated_table(25, seed=2).to_csv(tmp_path / "third.csv", index=False)
    models = "--model", trained[0], "--model", tmp_path
    old, new = run("evaluate", tmp_path / "third.csv", *models, "--json").json["models"].values()
    assert new["difference"]["pearson"] == pytest.approx(new["pearson"] - old["pearson"])


def test_two_sources_are_pooled_on_the_first_ones_scale(run, table, tmp_path):
    table.head(20).to_csv(tmp_path / "first.csv", index=False)
    table.tail(16).assign(score=table["score"] + 0.5).to_csv(tmp_path / "second.csv", index=False)
    result = run("train", tmp_path / "first.csv", tmp_path / "second.csv", "--out", tmp_path, "--json").json
    assert (result["links"][0]["shared"], result["links"][0]["drift"]["value"]) == (6, pytest.approx(0.5))
    assert pd.read_csv(tmp_path / "held_out.csv")["rating"].tolist() == pytest.approx(table["score"].tolist())
    assert "1.00 × rating -0.50" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table.head(6), [], "6 rated pairs"),
        (lambda table: table.assign(score=3), [], "same rating"),
        (lambda table: table.assign(**dict.fromkeys(table.columns[:8], 1.0)), [], "same statistics"),
        (lambda table: table.drop(columns="score"), [], "--target"),
        (lambda table: table.drop(columns="ssim_sd"), [], "lacks the statistics ssim_sd"),
        (lambda table: table.assign(ssim_sd=table["ssim_sd"].mask(table.index == 3)), [], "line 5: 'ssim_sd' is empty"),
        (lambda table: table.assign(regions=["auto", "whole"] * 15), [], "mixes the values"),
        (lambda table: table[["score"]].assign(before="a.jpg", after="b.jpg"), [], "there is no file"),
        (lambda table: table, ["--scale", 1, 3], "off the scale"),
        (lambda table: table, ["--target", "ssim_sd"], "both the ratings and a statistic"),
        (lambda table: table, ["--features", "extended"], "colour_change"),
    ],
)
def test_bad_tables_are_refused_by_name_and_leave_nothing(run, table, tmp_path, change, options, message):
    change(table).to_csv(tmp_path / "bad.csv", index=False)
    outcome = run("train", tmp_path / "bad.csv", "--out", tmp_path / "out", *options)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert message in outcome.stderr and "bad.csv" in outcome.stderr
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Five small scenes at three strengths of blur, rated by that strength, and one pair of unrelated photos."""
    folder, rows = tmp_path_factory.mktemp("photos"), []
    for scene in range(5):
        before = data.astronaut()[80 * scene :, 150:][:96, :96]
        Image.fromarray(before).save(folder / f"{scene}.png")
        for strength in (1, 2, 3):
            Image.fromarray(cv2.GaussianBlur(before, (0, 0), 0.45 * strength)).save(folder / f"{scene}-{strength}.png")
            rows.append((f"{scene}.png", f"{scene}-{strength}.png", strength))
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (96, 96, 3), np.uint8)).save(folder / "noise.png")
    pairs = pd.DataFrame([*rows, ("0.png", "noise.png", 3)], columns=["before", "after", "opinion"])
    pairs.to_csv(folder / "pairs.csv", index=False)
    return folder


def test_photos_are_measured_trained_on_and_scored(run, photos, tmp_path):
    result = run("train", photos / "pairs.csv", *PHOTO_OPTIONS, "--out", tmp_path, "--json").json
    assert (result["n_pairs"], result["n_groups"], result["optimistic"]) == (15, 5, False)
    assert set(result["baselines"]) == {"linear", "paper", "ssim", "mse", "texture"}
    assert "unmeasurable" in result["notes"][0]
    assert (tmp_path / "report.html").read_text().count('alt="After"') == 8

    def rating(after):
        return run("score", photos / "1.png", photos / after, "--model", tmp_path, "--json").json["rating"]

    assert rating("1-1.png") + 0.5 < rating("1-3.png")

    for name, photo in {"a_before": "1", "a_after": "1-1", "b_before": "2"}.items():
        (tmp_path / f"{name}.png").write_bytes((photos / f"{photo}.png").read_bytes())
    assert "b_before.png: no 'after' photo" in run("score", tmp_path, "--model", tmp_path).stderr

    stored = json.loads((tmp_path / "model.json").read_text())
    stored["measurement"]["method_version"] = "0"
    (tmp_path / "old.json").write_text(json.dumps(stored))
    refusal = run("score", photos / "1.png", photos / "1-1.png", "--model", tmp_path / "old.json")
    assert refusal.exit_code == 2 and "method_version 0 against" in refusal.stderr


def test_a_truncated_photo_stops_training(run, photos, tmp_path):
    (photos / "cut.png").write_bytes((photos / "0-1.png").read_bytes()[:500])
    pd.read_csv(photos / "pairs.csv").replace("noise.png", "cut.png").to_csv(photos / "cut.csv", index=False)
    outcome = run("train", photos / "cut.csv", *PHOTO_OPTIONS, "--out", tmp_path)
    assert outcome.exit_code == 2 and "cut.png" in outcome.stderr
