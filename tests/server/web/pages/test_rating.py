"""Seeing a pair and rating it."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from retouchlab_server.web.serving import running_server
from tests.server.helpers import make_study
from tests.server.visitor import Visitor, recorded, responses


def shade_on_screen(page):
    box = page.locator("img.shown").bounding_box()
    spot = {"x": box["x"] + 20, "y": box["y"] + 20, "width": 2, "height": 2}
    return Image.open(io.BytesIO(page.screenshot(clip=spot))).convert("L").getpixel((0, 0))


def test_a_whole_session_of_the_papers_protocol(tmp_path, page):
    with make_study(tmp_path / "study", 70) as study, running_server(study.folder) as url:
        visitor = Visitor(page).begin(f"{url}/?participant=ann")
        visitor.answer(90)
        page.select_option("select[data-name=age]", "25-34")
        page.fill("#comment", "No problems.")
        assert len(visitor.finish()) == 8
        assert recorded(study) == visitor.given
        assert all(
            0 <= row.trace["toggle_ms"][0] <= row.trace["toggle_ms"][-1] <= row.response_ms for row in responses(study)
        )
        assert sorted(study.ratings()["item"].value_counts()) == [1] * 55 + [3] * 5
        assert (study.sessions()[0].answers, study.sessions()[0].comment) == ({"age": "25-34"}, "No problems.")
    assert "participant" not in page.url


def test_one_photo_at_a_time_and_no_answer_until_both_were_seen(sqlite_study, page, link):
    visitor = Visitor(page).begin(link)
    visitor.answer(2)
    assert (visitor.waits_at(), shade_on_screen(page)) == ("Pair 1 of 8", 40)
    page.keyboard.press("4")
    page.click("#scale button[value='4']", force=True)
    page.click("#stage")
    assert (visitor.waits_at(), shade_on_screen(page)) == ("Pair 1 of 8", 210)
    for _ in range(3):  # Holding the key down is one toggle.
        page.keyboard.down("Space")
    page.keyboard.up("Space")
    assert shade_on_screen(page) == 40
    page.keyboard.press("6")
    with page.expect_response(lambda reply: '"position":3' in (reply.request.post_data or "")):
        page.click("#scale button[value='2']")
    assert recorded(sqlite_study)[2:] == [(2, 2)]


def test_a_photo_that_fails_to_load_is_explained_retried_and_never_rated(sqlite_study, page, link):
    page.route("**/stimuli/*", lambda route: route.fulfill(body="not an image", content_type="image/png"))
    visitor = Visitor(page).begin(link)
    expect(page.locator("#stage-message")).to_contain_text("could not be loaded")
    for key in ("Space", "Enter"):
        page.keyboard.press(key)
    page.unroute_all()
    assert visitor.waits_at() == "Example 1 of 2"
    assert recorded(sqlite_study) == []
    assert page.evaluate("[...document.images].map(image => image.complete && image.naturalWidth)") == [60, 60]


def test_drawn_size_pixel_ratio_and_lost_focus_are_stored(sqlite_study, new_context, link):
    page = new_context(device_scale_factor=1.5, has_touch=False).new_page()
    visitor = Visitor(page).begin(link)
    visitor.waits_at()
    page.evaluate("dispatchEvent(new Event('blur'))")
    page.wait_for_timeout(60)
    page.evaluate("dispatchEvent(new Event('focus'))")
    with page.expect_response("**/api/responses"):
        visitor.answer()
    (row,) = responses(sqlite_study)
    assert (row.drawn_width, row.drawn_height, row.pixel_ratio, row.focus_losses) == (60, 80, 1.5, 1)
    assert 50 <= row.unfocused_ms <= row.response_ms


@pytest.mark.parametrize(
    ("ends", "typed", "meant"),
    [
        (
            (-3, 3),
            [["-", "2"], ["NumpadSubtract", "3"], ["-", "Backspace", "1"], ["-", "+", "3"]],
            [-2, -3, 1, 3],
        ),
        ((0, 10), [["1", "0"], ["1", "Enter"], ["0"], ["1", "2", "7"], ["-", "2", "3"]], [10, 1, 0, 7, 3]),
        ((-10, 0), [["-", "1", "0"], ["-", "1", "Enter"], ["4", "-", "4"]], [-10, -1, -4]),
    ],
)
def test_a_rating_of_several_keys_is_stored_as_typed(serve, page, ends, typed, meant):
    study, url = serve(len(typed), scale_min=ends[0], scale_max=ends[1])
    visitor = Visitor(page).begin(f"{url}/?participant=ann")
    for keys in typed:
        visitor.rate(*keys)
    visitor.finish()
    assert [rating for rating, _ in recorded(study)] == meant


def test_the_page_says_what_a_half_typed_or_impossible_rating_needs(serve, page):
    study, url = serve(scale_max=10)
    visitor = Visitor(page).begin(f"{url}/?participant=ann")
    visitor.rate("1")
    assert page.inner_text("#hint") == "Press Enter for 1, or type on for 10."
    visitor.press("5")
    assert (page.inner_text("#hint").startswith("15 is not on the scale"), recorded(study)) == (True, [])


@pytest.mark.parametrize(("scale_min", "meant"), [(-3, -2), (1, 6)])
def test_a_french_keyboards_six_is_the_minus_only_on_a_scale_that_has_one(serve, page, scale_min, meant):
    study, url = serve(1, scale_min=scale_min, scale_max=7)
    visitor = Visitor(page).begin(f"{url}/?participant=ann")
    visitor.rate()
    for key, code in [("-", "Digit6"), ("é", "Digit2")]:
        page.dispatch_event("#prompt", "keydown", {"key": key, "code": code})
    visitor.finish()
    assert recorded(study) == [(meant, 1)]
