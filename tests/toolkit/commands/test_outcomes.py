"""A study's arms, compared by its questionnaire."""

import shutil

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import retouchlab
from retouchlab_inputs.analysis_files import OUTCOMES
from tests.server.helpers import make_study
from tests.toolkit.seeding import seeded_draws

ROWS = [{"text": "I like my looks"}, {"text": "I would change much", "reversed": True}, {"text": "I feel fine"}]
BODY = {"name": "body", "text": "Right now", "response": "grid", "rows": ROWS, "labels": ["No", "Yes"]}
MOOD = {"name": "mood", "text": "Your mood", "response": "slider", "labels": ["Low", "High"]}
HAND = {"name": "hand", "text": "Which hand?", "options": ["left", "right"]}
DESIGN = {
    "design.arms": [{"name": "plain"}, {"name": "<b>label</b>", "caption": "Retouched"}],
    "questionnaire.before": [BODY],
    "questionnaire.questions": [BODY, MOOD, HAND],
}
VIEWED = {"rated": False, "calibration_pairs": 0, "repeated_pairs": 0, "trials": 4}


def simulated(run, folder, settings, *options):
    with seeded_draws():
        make_study(folder, 4, simulated=True, **DESIGN | settings).database.close()
        outcome = run("simulate", folder, "--effect", "body:arm=plain:+1", *options)
    assert outcome.exit_code == 0, outcome.stderr
    return folder


@pytest.fixture(scope="module")
def viewed(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outcomes") / "viewed"
    return simulated(run, folder, VIEWED | {"ratings_per_pair": 20}, "--careless", 0, "--dropouts", 0.1)


@pytest.fixture(scope="module")
def rated(run, tmp_path_factory):
    settings = {
        "calibration_pairs": 0,
        "trials": 10,
        "repeated_pairs": 3,
        "attention_checks": 3,
        "ratings_per_pair": 12,
    }
    return simulated(run, tmp_path_factory.mktemp("outcomes") / "rated", settings, "--careless", 0.2)


def test_a_study_without_ratings_gives_the_effect_that_was_built_in(run, viewed):
    found = run("analyze", viewed, "--json").json
    body, mood = found["outcomes"].values()
    assert (body["formula"], mood["formula"]) == ("score ~ arm + before", "score ~ arm")
    assert body["contrasts"][0]["a"] == "plain" and body["contrasts"][0]["low"] < 1 < body["contrasts"][0]["high"]
    assert body["tests"][0]["p"] < 0.001 and body["alpha"]["value"] > 0.7
    assert mood["contrasts"][0]["low"] < 0 < mood["contrasts"][0]["high"]
    with retouchlab.Study.open(viewed) as study:
        assert sum(arm["started"] for arm in body["flow"]) == study.observers()["arm"].count() > 35
    assert "hand" in found["outcome_notes"][-1]


def test_an_export_and_the_function_give_the_same(run, viewed, tmp_path):
    assert run("export", viewed, "--out", tmp_path / "export").exit_code == 0
    assert run("analyze", tmp_path / "export", "--json").json == run("analyze", viewed, "--json").json
    result = retouchlab.analyze(viewed, outcome="Body", smallest_effect=0.3)
    assert "larger than the 0.3 points" in repr(result)
    page = BeautifulSoup(result._repr_html_(), "html.parser")
    assert page.find("img") and not page.find("b") and "simulated" in page.get_text()


def test_the_report_leads_with_the_answers_and_nobody_excluded_is_in_them(run, rated, tmp_path):
    outcome = run("analyze", rated, "--by", "arm", "--out", tmp_path, "--figures", "svg")
    assert outcome.stdout.startswith("The arms differed in body")
    page = BeautifulSoup((tmp_path / "report.html").read_text("utf-8"), "html.parser")
    assert page.find("strong", string=lambda text: "arms" in text) and not page.find("b")
    assert [h.text for h in page("h2")][1:4] == ["body, by arm", "mood, by arm", "Ratings by arm"]
    assert all(mark in (tmp_path / name).read_text("utf-8") for name, mark in OUTCOMES.items())
    assert (tmp_path / "figures/analyze-outcome-body.svg").exists()
    verdicts = pd.read_csv(tmp_path / "observers.csv", index_col=0)["verdict"]
    answers = pd.read_csv(tmp_path / "outcome_answers.csv", index_col=0)
    excluded = answers[answers["fate"] == "excluded"]
    assert set(excluded.index) == set(verdicts.index[verdicts == "excluded"]) != set()
    assert excluded["answer_mood"].isna().all()
    everyone = retouchlab.analyze(rated, screen="none", outcome="mood", out=tmp_path).outcomes["mood"]
    assert everyone.flow["analysed"].sum() == len(verdicts)
    assert not (tmp_path / "outcome_rows.csv").exists()


@pytest.mark.parametrize("kind", ["viewed", "rated"])
def test_a_withdrawal_reaches_every_file(run, request, kind, tmp_path):
    folder, out = shutil.copytree(request.getfixturevalue(kind), tmp_path / "study"), tmp_path / "elsewhere"
    result = retouchlab.analyze(folder, out=folder / "analysis", figures="pdf")
    result.save(out)
    assert str(out) in run("erase", folder, result.outcomes.answers.index[0], "--yes").stdout
    assert [path.name for path in (folder / "analysis").rglob("*.*")] == ["report.html"]
    assert "was deleted" in (folder / "analysis/report.html").read_text()
    assert run("analyze", folder).exit_code == 0


def test_a_question_that_changed_after_launch_is_warned_of(viewed, tmp_path):
    settings = shutil.copytree(viewed, tmp_path / "study") / "study.toml"
    settings.write_text(settings.read_text("utf-8").replace("Your mood", "Your hunger"), "utf-8")
    assert retouchlab.analyze(viewed).outcomes.warnings == []
    assert retouchlab.analyze(settings.parent).outcomes.warnings[0].startswith("mood: This question was changed")


def test_a_pilot_sizes_the_study_of_its_outcome(run, viewed, rated):
    for pilot in (viewed, rated):
        body = retouchlab.analyze(pilot).outcomes["body"]
        stated = retouchlab.plan(
            effect=0.2, design="questionnaire", deviation=body.deviation, correlation=body.correlation
        )
        planned = run("plan", pilot, "--effect", 0.2, "--outcome", "body", "--json").json
        assert planned["analysed"] == stated.suggested.analysed
        assert planned["cautious"]["power"] < 0.75


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("analyze --smallest-effect 1", "Add --outcome NAME"),
        ("analyze --outcome hand", "are body, mood"),
        ("analyze --by hand", "--by cannot apply"),
        ("analyze --screen strict", "--screen cannot apply"),
        ("plan --effect 1", "Name one of body, mood"),
        ("plan --effect 1 --outcome body --items 20", "--items cannot apply"),
        ("plan", "only viewed"),
    ],
)
def test_what_cannot_be_done_is_refused(run, viewed, command, message):
    name, *options = command.split()
    outcome = run(name, viewed, *options)
    assert outcome.exit_code == 2 and message in outcome.stderr
