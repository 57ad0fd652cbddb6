"""`--with TABLE`, and named edits as features."""

import numpy as np
import pandas as pd
import pytest

from retouchlab_metric.regression import training
from tests.metric.regression.synthetic import SMALL_GRID, simulated_table


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """rated.csv has ready statistics. mine.csv has an `lpips` that nearly is the rating, in another order."""
    monkeypatch.setitem(training.train.__kwdefaults__, "grid", SMALL_GRID)
    monkeypatch.chdir(tmp_path)
    names = [f"{number:03}" for number in range(40)]
    table = simulated_table(40).assign(item=names, group=names, after=[f"{name}.png" for name in names])
    table = table.assign(before=[f"{n}-before.png" for n in names], lpips=table["score"] / 10, ssim=np.arange(40) % 7)
    for name, rows in {"rated.csv": table[:24], "fresh.csv": table[24:]}.items():
        rows.drop(columns=["lpips", "ssim"]).to_csv(name, index=False)
    table[::-1][["item", "lpips", "ssim"]].assign(tool="brush").to_csv("mine.csv")
    return table


def test_columns_become_baselines_and_leave_the_model_alone(run):
    plain, joined = (run("train", "rated.csv", *more, "--json").json for more in ([], ["--with", "mine.csv"]))
    assert set(joined["baselines"]) == {"linear", "lpips", "your ssim"}
    assert joined["baselines"]["lpips"]["pearson"] > 0.98
    assert joined["validation"] == plain["validation"]


def test_rows_are_found_by_their_photos_from_any_folder(run, table, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    theirs = table[::-1][["before", "after", "lpips", "score"]].rename(columns=str.title)
    theirs.to_csv("elsewhere/mine.csv", sep=";", decimal=",", index=False)
    baselines = run("train", "rated.csv", "--with", "elsewhere/mine.csv", "--json").json["baselines"]
    assert set(baselines) == {"linear", "Lpips"} and baselines["Lpips"]["pearson"] > 0.98


def test_a_model_that_takes_a_column_is_given_it_or_asks_for_it(run, table):
    trained = run("train", "rated.csv", "--features", "paper", "--columns", "lpips", "--with", "mine.csv", "--json")
    assert trained.json["statistics"][-1] == "lpips" and "lpips" not in trained.json["baselines"]
    for command in ("score", "evaluate"):
        refusal = run(command, "fresh.csv", "--model", "model")
        assert refusal.exit_code == 2 and "lpips" in refusal.stderr and "--with" in refusal.stderr
    table[24:].to_csv("both.csv", index=False)
    joined = run("score", "fresh.csv", "--model", "model", "--with", "mine.csv", "--json").json["scores"]
    assert joined == run("score", "both.csv", "--model", "model", "--json").json["scores"]
    judged = run("evaluate", "fresh.csv", "--model", "model", "--with", "mine.csv", "--json").json
    assert judged["models"]["model"]["pearson"] > 0.9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "for 1 pair: 000"),
        (lambda rows: pd.concat([rows, rows[2:3]]), "more than one, for 1 pair: 002"),
        (lambda rows: rows.assign(lpips=rows["lpips"].mask(rows.index == 3)), "line 5: 'lpips' is empty"),
        (lambda rows: rows.assign(lpips=["0.2 or so", *rows["lpips"][1:]]), "not a plain number"),
        (lambda rows: rows.assign(lpips="high"), "no numbers of your own"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(run, table, change, message):
    change(table[["item", "lpips"]]).to_csv("mine.csv", index=False)
    refusal = run("train", "rated.csv", "--with", "mine.csv")
    assert refusal.exit_code == 2 and message in refusal.stderr


def test_one_name_for_different_pairs_is_not_joined(run, table):
    table[24:].assign(item=table["item"][:16].array).to_csv("fresh.csv", index=False)
    assert "different pairs" in run("train", "rated.csv", "fresh.csv", "--no-link", "--with", "mine.csv").stderr


def test_named_edits_are_reported_and_can_be_features(run, table, tmp_path):
    slimmed = np.arange(40) % 2
    edits = {"edit_size": slimmed, "waist_width": -9.0 * slimmed, "hip_width": np.nan}
    table.assign(score=table["score"] + 3 * slimmed, **edits).to_csv("rated.csv", index=False)
    (missed,) = run("train", "rated.csv", "--json").json["edit_errors"]
    assert (missed["name"], missed["verdict"]) == ("waist_width", "underrated")
    report = (tmp_path / "model" / "report.html").read_text("utf-8")
    assert "waist 9% narrower" in report and "waist narrower" in report

    aware = run("train", "rated.csv", "--features", "paper", "--columns", "waist_width,hip_width", "--json").json
    assert aware["edit_errors"][0]["verdict"] == "not reliably off"
    assert any("could not be judged" in note for note in aware["notes"])
