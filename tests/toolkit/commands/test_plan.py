import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestPower

import retouchlab
from benchmarks.comparisons_parts.planned import FURTHER

STATED = ("--effect", 0.3, "--design", "between-arms", "--variances", 0.2, 0.2, 0.5, "--effect-variances", 0.05, 0.05)


def test_a_plan_by_hand(run):
    options = "--variances 1 0.25 0.75 --reliability 0.9 --items 100 --per-observer 50 --minutes 20 --hourly-pay 15"
    result = run("plan", *options.split(), "--fee", 0.2, "--excluded-share", 0.1, "--json").json
    assert [result[key] for key in ("ratings_per_item", "observers", "cost")] == [9, 20, 120]
    text = run("plan", *options.split(), "--excluded-share", 0.1).stdout
    assert "20 observers" in text
    assert "--set ratings_per_pair=10 --set trials=60" in text


def test_a_plan_for_power_by_hand(run):
    options = "--effect 5 --design questionnaire --deviation 10 --excluded-share 0.2 --minutes 6 --fee 0"
    found = run("plan", *options.split(), "--json").json
    assert [found[key] for key in ("analysed", "observers", "hours", "cost", "d")] == [128, 160, 16, 192, 0.5]


def test_too_few_items_are_said_to_be_so(run):
    found = run("plan", *STATED, "--items", 8, "--json").json
    assert (found["possible"], found["observers"], found["cost"]) == (False, None, None)
    limit = TTestPower().power(0.3 / np.sqrt(2 * 0.05), 8, 0.05)  # Each item's own effect is then known exactly.
    assert found["highest_power"] == pytest.approx(limit, abs=1e-4)
    fewest = found["fewest_items"]
    assert [run("plan", *STATED, "--items", n, "--json").json["possible"] for n in (fewest - 1, fewest)] == [
        False,
        True,
    ]
    assert f"the most is 63%. It takes at least {fewest} items" in run("plan", *STATED, "--items", 8).stdout


@pytest.fixture
def pilot(tmp_path):
    study = FURTHER["within observers, each original once"]
    table = study.ratings(study.layout(30, 24, 12), seed=1)
    table.assign(dose=table["item"] % 4).to_csv(tmp_path / "pilot.csv", index=False)
    return tmp_path / "pilot.csv"


def test_a_pilot_gives_the_design_and_the_plan_is_saved_with_its_plot(run, pilot, tmp_path):
    options = "--effect", 0.4, "--by", "tool", "--content", "source", "--out", tmp_path / "plan"
    found = run("plan", pilot, *options, "--figures", "svg", "--json").json
    assert found["design"]["within"] == ["observer", "original"] and found["design"]["once"]
    assert (found["items"], found["per_observer"]) == (24, 12)
    assert found["cautious"]["power"] < 0.8 <= found["power"]
    assert found["headline"] in (tmp_path / "plan/power.html").read_text("utf-8")
    assert pd.read_csv(tmp_path / "plan/figures/plan-power.csv")["items"].nunique() > 1
    result = retouchlab.plan(retouchlab.analyze(pilot, by="tool", content="source"), effect=0.4)
    assert result.observers == found["observers"] and "<img" in result._repr_html_()
    assert "--set ratings_per_pair=" in run("plan", pilot, *options).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--power 0.9", "--power cannot apply"),
        ("PILOT --by tool", "--by cannot apply"),
        ("--effect 0.3", "needs a design"),
        ("PILOT --effect 0.3", "needs a design"),
        ("--effect 0.3 --by tool", "--by cannot apply"),
        ("--effect 0.3 --outcome mood", "needs a pilot with arms"),
        ("--effect 0.3 --design between-arms", "needs variances"),
        ("--effect 0.3 --design between-arms --variances 1 1 1", "--effect-variances 0.5 0.5"),
        ("--effect 0.3 --design latin --variances 1 1 1", "Choose from within-observers"),
        ("--effect 0.3 --design questionnaire --variances 1 1 1", "--variances cannot apply"),
        ("--effect 0.3 --design questionnaire --correlation 1", "between -1 and 1"),
        ("--effect 1e-9 --design questionnaire", "No study could"),
        ("--effect nan --design questionnaire", "must be above 0"),
        ("STATED --power 80", "write 0.8"),
        ("STATED --reliability 0.9", "--reliability cannot apply"),
        ("STATED --correlation 0.5", "--correlation cannot apply"),
        ("STATED --levels 1", "from 2 to"),
        ("STATED --items 1", "--items counts"),
        ("STATED --per-observer 0", "at least 1"),
        ("PILOT --effect 0.3 --by tool --design between-arms", "--design cannot apply"),
        ("PILOT --effect 0.3 --by dose", "Add --categorical dose"),
        ("PILOT --effect 0.3 --by tool,source", "one factor"),
    ],
)
def test_what_cannot_be_planned_is_refused(run, pilot, options, message):
    words = [part for word in options.split() for part in {"PILOT": [pilot], "STATED": STATED}.get(word, [word])]
    outcome = run("plan", *words)
    assert outcome.exit_code == 2 and message in outcome.stderr
