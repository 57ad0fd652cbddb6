"""What the page is told of each step, and which answers each takes."""

import pytest

from tests.server.helpers import Participant, refusal, stored
from tests.server.versions import CHANGE, LIKING, make_versions

GOOD = {"change": -3, "liking": 40}


def record(position, answers, **changes):
    sizes = {"drawn_width": 60, "drawn_height": 80, "pixel_ratio": 1}
    return {"position": position, "answers": answers, "response_ms": 2000} | sizes | changes


@pytest.fixture
def study(tmp_path, closing):
    """An example, a practice item, and then two trials and a gold item."""
    items = {"calibration_pairs": 1, "practice_items": ["0A"], "gold_items": ["0B"]}
    known = {"0A": {"answer": "1-2"}, "0B": {"answer": "3"}}
    settings = {"display": "single", "least_seconds": 2, "known": known} | items
    return closing(make_versions(tmp_path / "study", [CHANGE, LIKING], **settings))


def test_only_practice_comes_with_its_answer(client):
    example, practice, *trials = Participant(client, "ann").begin().steps
    assert (example["rated"], practice["feedback"]) == (False, {"change": [1, 2]})
    alike = {"part": "trials", "rated": True, "width": 60, "height": 80, "position": 0, "images": 0}
    assert [step | {"position": 0, "images": 0} for step in trials] == [alike] * 3


def test_each_answer_is_checked_against_its_question_and_its_step(study, client):
    ann = Participant(client, "ann").begin()
    for bad in [
        record(1, GOOD),
        record(2, {}),
        record(3, {}),
        record(3, {"change": 1}),
        record(3, GOOD | {"other": 1}),
        record(3, GOOD | {"change": 40}),
        record(3, GOOD | {"liking": 40.5}),
        record(3, GOOD | {"liking": True}),
        record(3, GOOD | {"liking": "40"}),
        record(3, GOOD, response_ms=1999),
        record(3, GOOD, trace={"toggle_ms": [5]}),
        record(3, GOOD, rating=3),
    ]:
        assert refusal(ann.post("responses", responses=[bad])) == (400, "invalid"), bad
    ann.post("responses", responses=[record(1, {}), record(2, GOOD), record(3, GOOD)]).raise_for_status()
    assert ann.post("responses", responses=[record(3, GOOD | {"liking": 41})]).json()["ignored"] == [3]
    assert [row.answers for row in stored(study, ann).values()] == [{}, GOOD, GOOD]
