"""What each kind of question takes, and what becomes of its answers."""

import tomllib
from random import Random

import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_server.exporting.writing import archive_study, export_study
from retouchlab_server.settings.file import format_settings, override_settings
from retouchlab_server.settings.tables import Settings
from retouchlab_server.study import Study
from tests.server.asking import APPS, BODY, EVERY_KIND, HAND, HEIGHT, MOOD, WHY, required
from tests.server.helpers import SHORT, Participant, edit_settings, files_holding, make_study, read_csv, refusal


def asking(*questions):
    return override_settings(Settings(), {"before": list(questions)})


def test_every_kind_is_written_as_it_was_read_and_takes_its_simulated_answers():
    settings = asking(*EVERY_KIND, MOOD | {"name": "fine", "min": -1, "max": 1, "step": 0.1})
    assert Settings.model_validate(tomllib.loads(format_settings(settings))) == settings
    for question in settings.questionnaire.before:
        assert all(question.accepts(question.simulate(Random(seed))) for seed in range(50))


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        (HEIGHT, [0.99, 2.51, "1.8", True, None, float("nan")]),
        (HEIGHT | {"whole": True}, [1.5]),
        (MOOD, [-1, 101, [50]]),
        (APPS, [[], "Photos", ["Photos", "Photos"], ["Radio"], [["Photos"]]]),
        (HAND, ["left", ["Left"], {}]),
        (BODY, [{}, {"1": 0}, {"1": 6}, {"2": 3}, {"1": 2.5}, {"1": True}, [3]]),
        (WHY, ["bare", {"free text": ""}, {"free text": "a\0"}, {"free text": "a" * 5001}, {"free text": 1}]),
    ],
)
def test_an_answer_that_the_page_cannot_give_is_not_accepted(question, answers):
    assert not any(map(asking(question).questionnaire.before[0].accepts, answers))


@pytest.mark.parametrize(
    ("questions", "cure"),
    [
        ([HEIGHT | {"max": 1}], "max of height must be above its min"),
        ([MOOD | {"step": 30}], "change step"),
        ([BODY | {"labels": ["a", "b", "c"]}], "needs 2 labels, for the ends, or 5"),
        ([WHY | {"response": "essay"}], "choice, choices, number, slider, grid or text"),
        ([BODY, HAND | {"name": "body_worry"}], "the same name, body_worry"),
        ([HAND | {"options": [{"value": 1, "text": "a"}, {"value": 1, "text": "b"}]}], "the same value"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused_with_the_cure(questions, cure):
    with pytest.raises(InputError, match=cure):
        asking(*questions)


def test_no_step_is_given_until_the_required_first_questions_are_answered(new_study, start):
    study = new_study(before=required(MOOD, BODY))
    ann = Participant(start(study), "ann").begin()
    whole = {"mood": 0, "body": {"1": 2, "worry": 5}}
    assert (ann.steps, refusal(ann.post("finish"))) == ([], (409, "incomplete"))
    for answers in ({"mood": 0}, whole | {"body": {"1": 2}}, whole | {"other": 1}):
        assert refusal(ann.post("questionnaire", when="before", answers=answers)) == (400, "invalid")
    steps = ann.post("questionnaire", when="before", answers=whole).json()["steps"]
    again = ann.post("questionnaire", when="before", answers=whole | {"mood": 9}).json()
    assert (len(steps), again["steps"], again["ignored"]) == (10, steps, ["mood"])
    assert study.sessions()[0].answers_before == whole


def test_free_text_stays_private_even_after_its_question_is_gone(tmp_path, closing, start):
    study = closing(make_study(tmp_path / "study", **SHORT, before=[WHY, BODY], questionnaire={"questions": [WHY]}))
    ann = Participant(start(study), "ann").begin()
    first = {"why": {"free text": "Rosewood Lane"}, "body": {"worry": 4}}
    ann.steps = ann.post("questionnaire", when="before", answers=first).json()["steps"]
    ann.complete().post("questionnaire", answers={"why": {"free text": "Rosewood School"}}).raise_for_status()
    edit_settings(study, before=[], questionnaire={"questions": [HAND | {"name": "why"}]})
    for name, version in {"asked": study, "gone": closing(Study.open(study.folder))}.items():
        archive_study(version, tmp_path / name / "archive")
        export_study(version, tmp_path / name / "export")
        assert files_holding(tmp_path / name / "archive", "Rosewood") == []
        for text in ("Rosewood Lane", "Rosewood School"):
            assert files_holding(tmp_path / name / "export", text) == ["comments.csv"]
        assert read_csv(tmp_path / name / "archive" / "observers.csv")[0]["before_body_worry"] == "4"
        assert "Rosewood" not in version.observers().to_csv()
