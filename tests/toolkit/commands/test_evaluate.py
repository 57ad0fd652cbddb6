import pandas as pd

from retouchlab_metric.regression import train
from tests.metric.regression.synthetic import SMALL_GRID, simulated_pairs, simulated_table


def test_real_ratings_are_not_called_simulated_for_a_simulated_model(run, tmp_path):
    train(simulated_pairs(20, simulated=True), grid=SMALL_GRID).model.save(tmp_path / "model.json")
    simulated_table(15, seed=1).to_csv(tmp_path / "unmarked.csv", index=False)
    outcome = run("evaluate", tmp_path / "unmarked.csv", "--model", tmp_path, "--out", tmp_path, "--json")
    report = (tmp_path / "evaluation.html").read_text(encoding="utf-8")
    assert not outcome.json["simulated"] and not pd.read_csv(tmp_path / "evaluation.csv")["simulated"].any()
    assert "No person gave them" not in report and "trained on simulated ratings" in report
