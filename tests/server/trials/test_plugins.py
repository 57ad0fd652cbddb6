"""What a protocol may ask, and how known answers are read."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retouchlab_inputs.errors import InputError
from retouchlab_server.settings.file import format_settings, override_settings, read_settings
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.settings.tables import Settings
from retouchlab_server.trials.expected import known_answers
from tests.server.versions import CHANGE, LIKING, NATURAL, PART, WHICH

ASKED = Protocol(display="side_by_side", questions=[CHANGE, LIKING, PART, WHICH]).asked


def test_questions_survive_the_file_which_leaves_out_what_cannot_apply(tmp_path):
    slider = LIKING | {"response": " Slider", "step": 0.5}
    settings = override_settings(Settings(), {"display": "Single", "protocol.questions": [CHANGE, slider, PART]})
    path = tmp_path / "study.toml"
    path.write_text(format_settings(settings))
    assert read_settings(path) == settings
    assert [question.limits for question in settings.protocol.asked] == [(-3, 3), (0, 100), (1, 3)]
    assert "scale_min" not in path.read_text() and "first_image" not in path.read_text()


@pytest.mark.parametrize(
    ("protocol", "cause"),
    [
        ({"display": "carousel"}, "side_by_side, single, toggle"),
        ({"questions": [LIKING | {"response": "dial"}]}, "choice, scale, slider"),
        ({"questions": [CHANGE], "scale_max": 7}, "scale_max cannot apply"),
        ({"questions": [CHANGE], "rated": False}, "questions cannot apply"),
        ({"attention_checks": 1, "rated": False}, "attention_checks cannot apply"),
        ({"display": "single", "first_image": "after"}, "first_image cannot apply"),
        ({"questions": [CHANGE, NATURAL | {"name": "Change"}]}, "same name"),
        ({"questions": [CHANGE | {"max": 9}]}, "max of change"),
        ({"questions": [CHANGE | {"step": 2}]}, "no setting called protocol.questions.step"),
        ({"questions": [LIKING | {"step": 30}]}, "whole steps"),
        ({"questions": [PART | {"options": ["Yes", "yes"]}]}, "different options"),
        ({"questions": [WHICH]}, "give it options"),
        ({"practice_items": ["a"], "gold_items": ["A"]}, "twice"),
    ],
)
def test_a_protocol_that_cannot_work_is_refused_with_its_cause(protocol, cause):
    with pytest.raises(InputError, match=cause):
        override_settings(Settings(), {"protocol": protocol})


def test_a_plugin_in_a_studys_folder_is_never_run(tmp_path, monkeypatch):
    for folder in (tmp_path / "responses", tmp_path / "plugins" / "responses"):
        folder.mkdir(parents=True)
        (folder / "dial.py").write_text("raise SystemExit('it ran')")
    (tmp_path / "study.toml").write_text('[protocol]\nquestions = [{name = "a", text = "A?", response = "dial"}]')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RETOUCHLAB_PLUGINS", "")
    with pytest.raises(InputError, match=r"line 2.*set RETOUCHLAB_PLUGINS"):
        read_settings(tmp_path / "study.toml")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"answer": "-2"}, {"change": [-2, -2]}),
        ({"Answer": " 2.0 "}, {"change": [2, 2]}),
        ({"answer": "-3--1"}, {"change": [-3, -1]}),
        ({"answer": "−1 to 1", "answer_liking": "60–100"}, {"change": [-1, 1], "liking": [60, 100]}),
        ({"answer": "", "answer_part": "shape", "answer_which": "After"}, {"part": [2, 2], "which": [1, 1]}),
    ],
)
def test_known_answers_are_read_as_people_type_them(columns, expected):
    assert known_answers(ASKED, "anna", columns, ("after", "before")) == expected


@pytest.mark.parametrize(
    "columns",
    [{}, {"answer": "4"}, {"answer": "1.5"}, {"answer": "04-May"}, {"answer_part": "2"}, {"answer_which": "left"}],
)
def test_a_known_answer_that_nobody_could_give_is_refused(columns):
    with pytest.raises(InputError, match="anna"):
        known_answers(ASKED, "anna", columns, ("after", "before"))


@given(st.integers(-50, 50), st.integers(1, 1000), st.sampled_from([0.01, 0.1, 0.25, 1, 5]), st.floats(-1, 2))
def test_a_slider_accepts_whatever_it_instructs_or_simulates(lowest, steps, step, impression):
    line = {"min": lowest, "max": round(lowest + steps * step, 2), "step": step}
    (slider,) = Protocol(questions=[LIKING | line]).asked
    assert all(map(slider.accepts, [slider.simulate(impression), *slider.instruct(Random(steps))]))
    assert slider.accepts(round(lowest + steps // 3 * step, 2)) and not slider.accepts(lowest + step / 2)
