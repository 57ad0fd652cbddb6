"""Whole sessions in Firefox and WebKit, with each display and response. What is exported is what was entered."""

import io

import pytest
from PIL import Image

from retouchlab_server.exporting.writing import export_study
from tests.server.asking import EVERY_KIND, required
from tests.server.helpers import read_csv
from tests.server.versions import CHANGE, LIKING, PART, SHADES, WHICH, make_versions
from tests.server.visitor import responses, served_in_thread
from tests.server.web.pages.other_browsers import eventually, firefox, webkit

BEFORE = 40


@pytest.fixture(scope="module", params=[firefox, webkit])
def window(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as window:
        yield window


@pytest.fixture
def consent(window, tmp_path, closing):
    def consent(questions, **settings):
        study = closing(make_versions(tmp_path / "study", questions, **settings))
        window.open(f"{closing(served_in_thread(study))}/?participant=ann")
        for control in ("#adult", "#agree", "#consent .primary"):
            window.click(control)
        return study

    return consent


def reach(window, count):
    eventually(lambda: window.text("#trial:has(.showing) #count") == count)


def shade_seen(window, selector, among):
    """The grey on the screen, once it is one of these. A screenshot can lag behind the page."""

    def look():
        shade = Image.open(io.BytesIO(window.screenshot())).convert("L").getpixel(tuple(window.wait_for(selector)))
        return shade in among and shade

    return eventually(look)


def finish(window, study):
    window.click("#questionnaire .primary")
    assert window.text("#code")
    export_study(study, study.folder.parent / "export")
    [observer], ratings = (read_csv(study.folder.parent / "export" / name) for name in ("observers.csv", "ratings.csv"))
    assert observer["status"] == "completed"
    return observer, ratings


def test_toggling_and_a_scale_between_questionnaires_with_a_reload(window, consent):
    study = consent([CHANGE], calibration_pairs=1, questionnaire={"before": required(*EVERY_KIND), "questions": []})
    window.click("[name=height]"), window.press(*"1,75")
    window.click("[name=mood]", 0.999)
    for control in ("[value=Video]", "[value=Right]", "[name='body.1'][value='2']", "[name='body.worry'][value='1']"):
        window.click(control)
    window.click("[name=why]"), window.press(*"Skin")
    window.click("#questionnaire-before .primary"), window.click("#instructions button")

    reach(window, "Example 1 of 1")
    assert shade_seen(window, "#photos", [BEFORE])
    window.click("#photos", times=3)
    assert shade_seen(window, "#photos", SHADES.values())
    assert window.run("return getSelection().type") != "Range"  # A selected photo would be tinted.
    window.press("Enter"), window.click("#ready button")
    reach(window, "Pair 1 of 2")
    window.press("Space"), window.click("#scale [value='3']")
    reach(window, "Pair 2 of 2")
    window.run("document.body.hidden = true; location.reload()")
    reach(window, "Pair 2 of 2")
    window.press("Space", "Space", "-", "2")
    window.click("#comment"), window.press(*"Fine")

    observer, ratings = finish(window, study)
    assert [(row["rating"], row["toggles"]) for row in ratings] == [("3", "1"), ("-2", "2")]
    assert len(responses(study)[0].trace["toggle_ms"]) == 3
    assert all(0 < float(row["response_ms"]) < 200_000 for row in ratings)
    entered = {"height": "1.75", "mood": "100", "apps_Photos": "0", "apps_Video": "1", "apps_Chat": "0"}
    entered |= {"hand": "Right", "body_1": "2", "body_worry": "1"}
    assert {name: observer[f"before_{name}"] for name in entered} == entered
    [session] = study.sessions()
    assert (session.answers_before["why"], session.comment) == ({"free text": "Skin"}, "Fine")


def test_choosing_between_photos_side_by_side(window, consent):
    study = consent([WHICH], display="side_by_side", compare_within="source")
    window.click("#instructions button")
    reach(window, "Pair 1 of 2")
    left = shade_seen(window, ".side:first-child img", SHADES.values())
    window.click(".side:first-child img")
    reach(window, "Pair 2 of 2")
    window.press("ArrowRight")

    _, ratings = finish(window, study)
    assert [row["chosen"] for row in ratings] == [ratings[0]["first"], ratings[1]["second"]]
    assert SHADES[ratings[0]["chosen"][-1]] == left


def test_a_slider_and_named_options_on_single_photos(window, consent):
    study = consent([LIKING, PART], display="single", trials=3)
    window.click("#instructions button")
    reach(window, "Photo 1 of 3")
    window.click("#slider input", 0.5), window.click("#choice1 [value='2']"), window.click("#next")
    reach(window, "Photo 2 of 3")
    window.click("#slider input", 0.52), window.click("#choice1 [value='1']"), window.press("Enter")
    reach(window, "Photo 3 of 3")
    window.press("End", "ArrowLeft", "Enter", "3", "Enter")

    _, ratings = finish(window, study)
    answers = [row["rating"] or row["chosen"] for row in ratings]
    assert answers == ["50", "Shape", "52", "Skin", "99", "Nothing"]
