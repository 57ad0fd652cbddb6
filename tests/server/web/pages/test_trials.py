"""Whole sessions of each kind of trial. What is exported is what was entered."""

import io
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from retouchlab_server.exporting.writing import export_study
from tests.accessibility import violations
from tests.server.helpers import read_csv
from tests.server.versions import CHANGE, LIKING, NATURAL, PART, SHADES, WHICH, make_versions
from tests.server.visitor import Visitor, responses, served_in_thread

LEAST = {"width": 900, "height": 500}
PLUGINS = Path(__file__).parents[4] / "examples" / "plugins"


@pytest.fixture
def begin(tmp_path, page, closing):
    def begin(questions, **settings):
        study = closing(make_versions(tmp_path / "study", questions, **settings))
        page.set_viewport_size(LEAST)
        visitor = Visitor(page).begin(f"{closing(served_in_thread(study))}/?participant=ann")
        visitor.waits_at()
        return study, visitor

    return begin


def exported(study, *columns, table="ratings.csv"):
    export_study(study, study.folder.parent / "export")
    return [tuple(row[name] for name in columns) for row in read_csv(study.folder.parent / "export" / table)]


def answers(study):
    return [response.answers for response in responses(study)]


def check_page(page):
    assert violations(page) == []
    assert page.locator("#panel").evaluate("panel => panel.scrollHeight <= panel.clientHeight + 1")


def shade_at(page, x, y):
    spot = page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return Image.open(io.BytesIO(spot)).convert("L").getpixel((0, 0))


def centre(box, across=0.5):
    return box["x"] + box["width"] * across, box["y"] + box["height"] / 2


def test_two_questions_by_keyboard_and_mouse_with_second_thoughts(begin, page):
    study, visitor = begin([CHANGE, NATURAL], trials=4)
    visitor.rate("-", "2", "Enter")
    assert page.inner_text("#hint") == "Please answer this question first."
    check_page(page)
    with page.expect_event("console"):
        page.evaluate("addEventListener('resize', () => console.log('resized'))")
        page.set_viewport_size({"width": 1000, "height": 600})
    visitor.press("1", "0", "Enter")
    visitor.rate("3", "7", "Backspace", "-", "1", "Enter")
    visitor.rate("0", "5", "1")
    page.click("#next", force=True)  # The 5 no longer stands, and the 1 is not confirmed.
    visitor.press("Enter", "Enter")
    visitor.rate()
    for control in ("#scale1 [value='9']", "#scale [value='2']", "#scale [value='-3']", "#next"):
        page.click(control)
    visitor.finish()
    meant = [(-2, 10), (-1, 7), (0, 1), (-3, 9)]
    assert exported(study, "question", "rating", "toggles") == [
        (name, str(answer), "1") for both in meant for name, answer in zip(("change", "natural"), both, strict=True)
    ]


def test_a_minus_typed_before_answers_are_taken_is_not_lost(begin):
    study, visitor = begin([CHANGE], trials=1)
    visitor.press("-", "Space", "2")
    visitor.finish()
    assert answers(study) == [{"change": -2}]


@pytest.mark.parametrize("language", ["en", "ar"])
def test_a_slider_has_no_handle_and_no_answer_until_it_is_touched(begin, page, language):
    study, visitor = begin([LIKING | {"min": -1, "max": 1, "step": 0.1}], display="single", trials=3, language=language)
    check_page(page)
    line = page.locator("#slider input").bounding_box()
    x, y = centre(line)
    visitor.press("Enter")
    assert shade_at(page, x, y - 6) > 200
    page.mouse.click(x, y)
    assert shade_at(page, x, y - 6) < 60
    page.click("#next")
    visitor.waits_at()
    page.mouse.click(*centre(line, 0.01))
    at_the_left = min(page.locator("#slider .anchors span").all(), key=lambda label: label.bounding_box()["x"])
    meant = {"Not at all": -1, "Very much": 1}[at_the_left.inner_text()]
    visitor.press("Enter")
    visitor.waits_at()
    visitor.press("Home", "ArrowUp", "ArrowUp", "ArrowUp", "Enter")
    visitor.finish()
    assert [float(rating) for (rating,) in exported(study, "rating")] == [0, meant, -0.7]


@pytest.mark.parametrize("language", ["en", "ar"])
def test_the_photo_that_was_chosen_on_the_screen_is_the_one_exported(begin, page, language):
    settings = {"display": "side_by_side", "compare_within": "source", "trials": 4, "language": language}
    study, visitor = begin([WHICH], **settings)
    check_page(page)
    tools, seen = {shade: tool for tool, shade in SHADES.items()}, []
    for way, side in [("key", 0), ("key", 1), ("photo", 0), ("button", 1)]:
        visitor.waits_at()
        photos, buttons = (
            sorted(centre(part.bounding_box()) for part in page.locator(parts).all())
            for parts in ("#photos img", "#choice button")
        )
        shown = [tools[shade_at(page, *spot)] for spot in photos]
        seen.append((*shown, shown[side]))
        if way == "key":
            visitor.press(["ArrowLeft", "ArrowRight"][side])
        else:
            page.mouse.click(*(photos if way == "photo" else buttons)[side])
    visitor.finish()
    assert [tuple(item[-1] for item in row) for row in exported(study, "first", "second", "chosen")] == seen


def test_practice_gives_feedback_and_gold_does_not_show(begin, page):
    known = {"0A": {"answer": "4-5"}, "0B": {"answer": "1"}, "1A": {"answer": "5"}}
    labels = {"label_images": True, "image_labels": ["Reference", "Test"]}
    items = {"practice_items": ["0A", "0B"], "gold_items": ["1A"], "known": known}
    study, visitor = begin([], display="side_by_side", **labels, **items)
    assert page.locator(".side p").all_inner_texts() == ["Reference", "Test"]
    assert shade_at(page, *centre(page.locator("#photos img").first.bounding_box())) == 40
    with page.expect_response("**/api/responses"):
        visitor.press("2")
    assert page.inner_text(".feedback") == "Not quite. We expected 4 to 5."
    check_page(page)
    visitor.press("4", "Enter")
    assert visitor.waits_at() == "Practice 2 of 2"
    visitor.press("1")
    assert page.inner_text(".feedback") == "Yes, that is what we expected."
    page.click("#next")
    looks = set()
    for number in (1, 2, 3):
        assert visitor.waits_at() == f"Pair {number} of 3"
        looks.add(page.inner_html("#questions"))
        visitor.press("3")
    visitor.finish()
    assert len(looks) == 1
    others = exported(study, "kind", "item", "rating", table="other_presentations.csv")
    assert others == [("practice", "0A", "2"), ("practice", "0B", "1"), ("gold", "1A", "3")]
    assert (exported(study, "rating"), study.sessions()[0].failed_checks) == ([("3",), ("3",)], 1)


def test_a_captioned_photo_is_only_viewed_and_for_the_least_time(begin, page):
    arms = [{"name": "labelled", "caption": "<b>Retouched</b> photo"}]
    study, visitor = begin([], display="single", rated=False, least_seconds=0.6, arms=arms)
    for _ in range(2):
        assert visitor.waits_at().startswith("Photo")
        expect(page.get_by_text("<b>Retouched</b> photo")).to_be_visible()
        if not responses(study):
            check_page(page)
        while page.is_visible("img.shown"):
            visitor.press("Enter")
    visitor.finish()
    assert [(row.answers, row.trace, row.response_ms >= 600) for row in responses(study)] == [({}, {}, True)] * 2


def test_a_caption_leaves_the_photo_as_much_room_as_the_other_arm_has(tmp_path, new_context, closing):
    arms = [
        {"name": "plain"},
        {"name": "label", "caption": "This photo was digitally altered, to slim the model. " * 2},
    ]
    study = closing(make_versions(tmp_path / "study", [], 1, display="single", arms=arms, ratings_per_pair=1))
    url, rooms = closing(served_in_thread(study)), {}
    for person in ("ann", "bob"):
        page = new_context(viewport=LEAST).new_page()
        Visitor(page).begin(f"{url}/?participant={person}").waits_at()
        rooms[page.is_visible("#caption")] = page.locator("#captions").bounding_box()["height"]
    assert rooms[True] == rooms[False] > 0


def test_doing_what_an_attention_check_says_passes_it_for_every_response(begin, page):
    questions = [CHANGE, PART, WHICH, LIKING]
    study, visitor = begin(questions, display="side_by_side", attention_checks=3, trials=1)
    for _ in range(4):
        visitor.waits_at()
        if not page.locator(".prompt.check").count():
            visitor.press("1", "2", "ArrowRight", "End", "Enter")
            continue
        *named, end = (text.split("please ")[1] for text in page.locator(".prompt").all_inner_texts())
        number, option, side = (text.removeprefix("answer ").strip("“”.") for text in named)
        page.click(f"#scale [value='{number}']")
        for name in (option, side):
            page.get_by_role("button", name=name).click()
        page.mouse.click(*centre(page.locator("#slider3 input").bounding_box(), 0.04 if "left" in end else 0.96))
        page.click("#next")
    visitor.finish()
    assert (len(responses(study)), study.sessions()[0].failed_checks) == (4, 0)
    assert exported(study, "rating", "chosen") == [("1", ""), ("", "Shape"), ("", "after"), ("100", "")]


def test_a_double_click_does_not_answer_the_next_photo(begin, page):
    study, visitor = begin([PART], display="single")
    page.click("#choice [value='2']")
    # In the page, so that a busy machine cannot turn it into two separate clicks.
    page.evaluate("""async () => {
      const isNext = () => document.querySelector("img.shown") && count.textContent.includes("2 of");
      while (!isNext()) await new Promise((resolve) => setTimeout(resolve));
      document.querySelector("#choice [value='2']").dispatchEvent(new MouseEvent("click", { detail: 2 }));
    }""")
    visitor.press("3")
    visitor.finish()
    assert answers(study) == [{"part": 2}, {"part": 3}]


def test_a_response_from_outside_the_package_runs_through_to_the_export(begin, page, monkeypatch):
    assert sorted(path.name for path in PLUGINS.glob("*/*.*")) == ["age.js", "age.py"]
    monkeypatch.setenv("RETOUCHLAB_PLUGINS", str(PLUGINS))
    study, visitor = begin([{"name": "looks", "text": "How old?", "response": "age", "oldest": 80}], display="single")
    check_page(page)
    visitor.press("3", "7", "Enter")
    visitor.waits_at()
    visitor.press("9", "5", "Enter", "Backspace", "Backspace", "6", "2", "Enter")
    visitor.finish()
    assert exported(study, "question", "rating", "decade") == [("looks", "37", "30"), ("looks", "62", "60")]
    assert ("decade", "The age, rounded down to tens.") in exported(study, "column", "meaning", table="codebook.csv")
