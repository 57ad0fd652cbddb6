"""What was entered in a study of any design comes out of its export, its archive, `status` and the dashboard."""

from dataclasses import replace

import pandas as pd
import pytest

from retouchlab_server.exporting.left_out import left_out
from retouchlab_server.exporting.reading import Export
from retouchlab_server.exporting.writing import archive_study, export_study
from retouchlab_server.monitoring.status import describe_status
from retouchlab_server.study.administration import retire_pairs
from retouchlab_server.study.creation import create_study
from tests.server.helpers import Participant, files_holding, let_time_pass, new_pairs, read_csv
from tests.server.web.running import dashboard_text

PLAIN = {"calibration_pairs": 0, "repeated_pairs": 0}
LABELS = PLAIN | {
    "display": "single",
    "trials": 10,
    "ratings_per_pair": 2,
    "practice_items": ["pair10"],
    "gold_items": ["pair11"],
    "arms": [{"name": "labelled", "caption": "Retouched"}, {"name": "plain"}],
    "protocol.questions": [
        {"name": "real", "text": "How real?"},
        {"name": "liking", "text": "How much do you like it?", "response": "slider", "min": -1, "max": 1, "step": 0.1},
        {"name": "age", "text": "Which age?", "response": "choice", "options": ["020", "40"]},
    ],
    "questionnaire.before": [
        {"name": "mood", "text": "Your mood", "response": "slider", "labels": ["Bad", "Good"]},
        {"name": "job", "text": "Your job", "response": "text"},
    ],
    "questionnaire.questions": [{"name": "code", "text": "Your code", "options": ["01", "02"]}],
}
CHOICES = PLAIN | {
    "display": "side_by_side",
    "compare_within": "source",
    "trials": 12,
    "ratings_per_pair": 2,
    "protocol.questions": [{"name": "more", "text": "Which is more retouched?", "response": "choice"}],
}


@pytest.fixture
def make(tmp_path, database_url, closing):
    """Twelve items: three versions each of four originals."""

    def make(settings):
        pairs = [
            replace(
                pair, columns={"source": f"00{n // 3}", "tool": "abc"[n % 3], "Rating": "=1", "answer": "4-5" * (n > 9)}
            )
            for n, pair in enumerate(new_pairs(tmp_path / "originals", 12))
        ]
        settings = settings | {"database_url": database_url}
        return closing(create_study(tmp_path / "study", pairs, simulated=True, settings=settings)[0])

    return make


def rate(person, steps, answers, response_ms=2500):
    sizes = {"response_ms": response_ms, "drawn_width": 60, "drawn_height": 80, "pixel_ratio": 1}
    sent = [{"position": step["position"], "answers": answers(step), **sizes} for step in steps]
    person.post("responses", responses=sent).raise_for_status()
    person.post("finish").raise_for_status()


def assert_read_back_alike(study, folder):
    export = Export.open(folder)
    pd.testing.assert_frame_equal(export.ratings(), study.ratings(), check_dtype=False)
    pd.testing.assert_frame_equal(export.observers(), study.observers(), check_dtype=False)
    theirs, ours = (list(map(vars, left_out(each, each.observers()["status"]))) for each in (export, study))
    assert theirs == ours
    explained = {(row["file"], row["column"]) for row in read_csv(folder / "codebook.csv") if row["meaning"]}
    tables = [path for path in folder.glob("*.csv") if path.name != "codebook.csv"]
    assert explained == {(path.name, column) for path in tables for column in pd.read_csv(path)}


def test_arms_several_questions_and_questionnaires(make, start, tmp_path):
    study = make(LABELS)
    client, items, entered, arms = start(study), study.stimulus_items(), {}, {}

    def arrive(name):
        person = Participant(client, name).begin()
        before = {"mood": 40 + len(arms), "job": {"free text": f"lighthouse keeper {name}"}}
        session = person.post("questionnaire", when="before", answers=before).raise_for_status().json()
        person.steps, arms[person.observer] = session["steps"], study.sessions()[-1].arm
        return person

    def answers(step):
        number = int((item := items[step["images"][0]])[4:])
        given = {"real": 1 + number // 3, "liking": (number - 5) / 10, "age": 1 + number % 2}
        given["real"] = 1 if is_careless and number == 11 else given["real"]
        entered.update({(person.observer, item, name): value for name, value in given.items() if number < 10})
        return given

    dropout = arrive("dropout")
    let_time_pass(study, dropout, 600)
    Participant(client, "shy").begin().post("quit", withdraw=False)
    for number in range(4):
        person, is_careless = arrive(f"person{number}"), number == 3
        rate(person, person.steps, answers, response_ms=100 if is_careless else 2500)
        person.post("questionnaire", answers={"code": "01"}).raise_for_status()

    ratings = study.ratings()
    exported = ratings["rating"].fillna(ratings["chosen"].map({"020": 1, "40": 2}))
    assert (
        dict(zip(ratings[["observer", "item", "question"]].itertuples(index=False), exported, strict=True)) == entered
    )
    assert ratings["arm"].tolist() == ratings["observer"].map(arms).tolist()
    assert set(ratings.query("item == 'pair4'")[["source", "tool", "item_Rating"]].itertuples(False)) == {
        ("001", "b", "=1")
    }
    assert study.observers().loc[person.observer, ["before_mood", "answer_code", "failed_checks"]].tolist() == [
        44,
        "01",
        1,
    ]

    export_study(study, out := study.folder / "out")
    archive_study(study, archive := tmp_path / "archive", with_photos=True)
    for folder in (out, archive):
        assert_read_back_alike(study, folder)
    pd.testing.assert_frame_equal(
        *(each.pairs().drop(columns=["before", "after"]) for each in (Export.open(archive), study))
    )
    assert (files_holding(out, "lighthouse"), files_holding(archive, "lighthouse")) == (["comments.csv"], [])
    assert not list(out.glob("*toggles*"))
    others = pd.read_csv(out / "other_presentations.csv").query("question == 'real'")
    assert others.groupby("kind")["as_expected"].sum().to_dict() == {"practice": 4, "gold": 3}

    status = describe_status(study)
    assert status["excluded"].keys() == {person.observer}
    assert set(status["coverage"].values()) == {1, 2} and len(status["coverage"]) == 20
    assert [name for name, question in status["questions"].items() if question["reliability"]] == ["real", "liking"]
    for arm in ("labelled", "plain"):
        gone, excluded = arms[dropout.observer] == arm, arms[person.observer] == arm
        counts = status["arms"].pop(arm)
        assert [counts[key] for key in ("started", "completed", "dropped out", "excluded")] == [
            2 + gone,
            2,
            gone,
            excluded,
        ]
    assert [counts["quit"] for counts in status["arms"].values()] == [1]
    assert "Reliability of liking" in dashboard_text(client, study)
    assert "gold pair11 1 (expected 4 to 5) 0.6 40" in dashboard_text(
        client, study, f"session?observer={person.observer}"
    )


def test_a_withdrawal_reaches_the_first_questionnaire_in_an_export(make, start):
    study = make(LABELS)
    person = Participant(start(study), "ann").begin()
    person.post("questionnaire", when="before", answers={"mood": 77, "job": {"free text": "lighthouse keeper"}})
    export_study(study, out := study.folder / "out")
    assert [row["before_mood"] for row in read_csv(out / "observers.csv")] == ["77"]
    person.post("quit", withdraw=True).raise_for_status()
    study.sweeper.catch_up()
    assert [row["before_mood"] for row in read_csv(out / "observers.csv")] == [""]
    assert files_holding(out, "lighthouse") == []


def test_choices_name_both_items_and_the_chosen_one(make, start, tmp_path):
    study = make(CHOICES)
    client, items, entered = start(study), study.stimulus_items(), []

    def answers(step):
        shown = [items[image] for image in step["images"]]
        entered.append((*shown, min(shown)))
        return {"more": 1 + shown.index(min(shown))}

    for name in ("ann", "bo"):
        person = Participant(client, name).begin()
        rate(person, person.steps, answers)
    ratings = study.ratings()
    assert list(ratings[["first", "second", "chosen"]].itertuples(index=False)) == entered
    for side in ("first", "second"):
        numbers = ratings[side].str[4:].astype(int)
        assert ratings[f"{side}_tool"].tolist() == ["abc"[number % 3] for number in numbers]
        assert ratings["source"].tolist() == [f"00{number // 3}" for number in numbers]
    status = describe_status(study)
    assert (status["pairs"]["at_quota"], status["coverage"]["pair0 vs pair2"], status["excluded"]) == (12, 2, {})
    assert "{} vs {} {}".format(*entered[-1]) in dashboard_text(client, study, f"session?observer={person.observer}")

    retire_pairs(study, ["pair1"], "A mistake.")
    assert len(study.ratings()) == 20
    export_study(study, tmp_path / "out")
    assert_read_back_alike(study, tmp_path / "out")


def test_items_that_are_only_viewed_keep_their_times(make, start, tmp_path):
    study = make(PLAIN | {"display": "single", "rated": False, "least_seconds": 2, "trials": 12})
    person = Participant(client := start(study), "ann").begin()
    rate(person, person.steps, lambda _: {})
    export_study(study, tmp_path / "out")
    assert_read_back_alike(study, tmp_path / "out")
    assert (study.ratings()["response_ms"].tolist(), "rating" in study.ratings()) == ([2500] * 12, False)
    assert describe_status(study)["pairs"]["fewest"] == 1
    assert "Reliability" not in dashboard_text(client, study)
