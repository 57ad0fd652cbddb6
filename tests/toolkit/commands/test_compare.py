"""`analyze --by`, from a file to its report."""

import pandas as pd
import pytest

import retouchlab
from benchmarks.comparisons_parts.designs import NULL_DESIGNS
from retouchlab_analysis import compare
from retouchlab_inputs.analysis_files import COMPARISON
from tests.server.helpers import SHORT, Participant, answer, make_study
from tests.server.study.test_removal import holding, served

BY_TOOL = ("--by", "tool", "--content", "source")


@pytest.fixture(scope="module")
def ratings():
    design = NULL_DESIGNS["2 x 2 within-observer"]
    return design.ratings(0, effect=0.8 * (design.table["tool"] == "a"))


@pytest.fixture
def path(ratings, tmp_path):
    ratings.to_csv(tmp_path / "ratings.csv", index=False)
    return tmp_path / "ratings.csv"


def test_the_command_python_and_the_library_give_one_result(run, ratings, path):
    found = run("analyze", path, *BY_TOOL, "--screen", "none", "--json").json["comparison"]
    in_python = retouchlab.analyze(ratings, by="tool", content="source", screen="none").comparison
    expected = compare(ratings, "tool", "source")
    assert found["formula"] == in_python.formula == expected.formula
    assert found["tests"] == [pytest.approx(expected.to_dict()["tests"][0])]
    assert found["means"][0].keys() >= {"level", "estimate", "se", "df"}
    [pair] = found["contrasts"]
    assert pair.keys() >= {"a", "b", "estimate", "se", "df", "p", "p_holm"}
    assert pair["low"] < 0.8 < pair["high"]
    assert run("analyze", path, "--json").json["comparison"] is None


def test_the_answer_comes_before_the_reliability_everywhere(run, path, tmp_path):
    printed = run("analyze", path, *BY_TOOL, "--out", tmp_path / "out").stdout
    notebook = retouchlab.analyze(path, by="tool", content="source")._repr_html_()
    for text in (printed, (tmp_path / "out" / "report.html").read_text(), notebook):
        assert text.index("Ratings differed by tool: a was rated") < text.index("ICC(2,k)")
    assert (tmp_path / "out" / "comparison.txt").read_text().startswith("All ratings were simulated.")


def test_a_later_analysis_leaves_no_earlier_tables_and_no_own_file_is_touched(run, path, tmp_path):
    out = tmp_path / "out"
    assert run("analyze", path, "--by", "tool,size", "--smallest-effect", 0.3, "--out", out).exit_code == 0
    assert pd.read_csv(out / "marginal_contrasts.csv")["p_equivalence"].notna().all()
    assert "would be replaced" in run("analyze", out / "compared_ratings.csv", "--out", out).stderr
    (out / "trends.csv").write_text("my own\n")
    assert run("analyze", path, "--out", out).exit_code == 0
    assert [name for name in COMPARISON if (out / name).exists()] == ["trends.csv"]
    assert "no earlier result" in run("analyze", path, "--by", "source", "--out", out).stderr


def test_a_study_is_compared_by_its_questionnaire_until_someone_is_erased(run, tmp_path):
    folder, hands = tmp_path / "study", ["left", "right"]
    questions = [{"name": "hand", "text": "Which hand?", "options": hands}]
    make_study(folder, **SHORT | {"ratings_per_pair": 8, "questionnaire.questions": questions}).database.close()
    with served(folder) as client:
        for number in range(8):
            person = Participant(client, f"person-{number}").begin()
            person.post("responses", responses=[answer(s, 1 + (s["position"] * number) % 5) for s in person.steps])
            person.complete().post("questionnaire", answers={"hand": hands[number % 2]}).raise_for_status()
    assert "answer_hand" in run("analyze", folder, "--by", "foot").stderr
    assert "(1|item:hand)" in run("analyze", folder, "--by", "hand", "--screen", "none").stdout
    assert "compared_ratings.csv" in holding(folder / "analysis", person.observer)
    assert run("erase", folder, "person-7", "--yes").exit_code == 0
    assert [path.name for path in (folder / "analysis").iterdir()] == ["report.html"]


def test_a_european_spreadsheet_gives_the_same_trend(run, tmp_path):
    table = NULL_DESIGNS["trend"].ratings(0).eval("amount = amount / 8")
    table.rename(columns={"amount": "Amount (px)"}).to_csv(tmp_path / "de.csv", sep=";", decimal=",", index=False)
    found = run("analyze", tmp_path / "de.csv", "--by", "amount (px)", "--screen", "none", "--json").json
    assert found["comparison"]["trends"][0]["estimate"] == pytest.approx(compare(table, "amount").trends["estimate"][0])


@pytest.mark.parametrize("repeats", [(), ("--repeats", "mean"), ("--repeats", "last")])
def test_one_picture_under_several_conditions_is_never_taken_for_repeats(run, ratings, path, repeats):
    ratings.query("size == 'large'").drop(columns="item").rename(columns={"source": "item"}).to_csv(path, index=False)
    outcome = run("analyze", path, "--by", "tool", "--screen", "none", *repeats, "--json")
    assert outcome.json["comparison"]["n_ratings"] == len(ratings) / 2


def test_each_question_is_compared(run, ratings, path):
    pd.concat([ratings.assign(question="up"), ratings.assign(question="down", rating=6 - ratings["rating"])]).to_csv(
        path, index=False
    )
    questions = run("analyze", path, *BY_TOOL, "--json").json["questions"]
    up, down = (questions[name]["comparison"]["contrasts"][0]["estimate"] for name in ("up", "down"))
    assert up == pytest.approx(-down)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--content", "source"), "--content cannot apply"),
        (("--smallest-effect", 0), "--smallest-effect cannot apply"),
        (("--categorical", "tool"), "--categorical cannot apply"),
        (("--by", "tol"), "tool"),
        (("--by", ""), "one column, or two"),
    ],
)
def test_options_that_cannot_apply_are_refused(run, path, options, message):
    outcome = run("analyze", path, *options)
    assert outcome.exit_code == 2
    assert message in outcome.stderr
