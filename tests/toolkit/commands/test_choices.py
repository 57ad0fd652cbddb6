"""`retouchlab analyze` on a table of forced choices."""

from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import retouchlab
from retouchlab_analysis.choices import simulate_choices
from retouchlab_inputs.analysis_files import CHOICES


@pytest.fixture
def choices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.concat(simulate_choices(4, 12, 20, seed=seed).choices.assign(source=f"photo{seed}") for seed in range(3))
    table.replace("item3", "=<b>$x$").to_csv("choices.csv", index=False)
    return table


def test_the_report_leads_with_the_answer_and_names_stay_text(run, choices):
    printed = run("analyze", "choices.csv", "--content", "source", "--out", "out", "--figures", "svg", "--json").json
    assert [*printed["contents"]] == ["photo0", "photo1", "photo2"]
    assert [*printed["scores"]] == ["=<b>$x$", "item2", "item1", "item0"]
    assert sum(item["score"] for item in printed["scores"].values()) == pytest.approx(0, abs=1e-9)
    page = BeautifulSoup(Path("out/report.html").read_text(), "html.parser")
    assert page.select_one("main p").text.startswith(
        "Over these 3 originals, =<b>$x$ scored highest"
    ) and not page.find("b")
    assert page.find("blockquote").text.startswith(
        "All choices were simulated. We analysed 720 choices by 12 observers"
    )
    assert "'=<b>$x$,overall" in Path("out/scores.csv").read_text()
    assert len([*Path("out/figures").glob("*.svg")]) == len(page.find_all("img")) == 3
    for path in Path("out").glob("*.*"):
        assert CHOICES[path.name] in path.read_text()

    assert "add --content source" in run("analyze", "choices.csv", "--out", "out").stdout
    assert not Path("out/separate_scores.csv").exists()


def test_a_data_frame_shows_in_a_notebook(choices):
    result = retouchlab.analyze(choices, content="source")
    assert len(repr(result)) < 600
    assert BeautifulSoup(result._repr_html_(), "html.parser").find("img")


def test_each_question_has_its_own_scale(run, choices):
    choices.rename(columns={"source": "question"})[:480].to_csv("asked.csv", index=False)
    assert "photo1: item3 scored highest" in run("analyze", "asked.csv", "--out", "out").stdout
    assert Path("out/2-photo1/scores.csv").exists()
    assert run("analyze", "asked.csv", "--question", "photo1", "--json").json["n_choices"] == 240


@pytest.mark.parametrize(
    "command",
    [
        "analyze choices.csv --by source",
        "analyze choices.csv --scale 1 5",
        "analyze choices.csv --repeats mean",
        "analyze choices.csv --smallest-effect 1",
        "analyze choices.csv --threshold repeat_deviation=0.1",
        "analyze choices.csv --question pretty",
        "analyze choices.csv --content scene",
        "plan choices.csv",
        "train choices.csv",
    ],
)
def test_what_cannot_apply_is_refused(run, choices, command):
    assert run(*command.split()).exit_code == 2
