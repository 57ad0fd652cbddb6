"""The check of the screen, and how pages fit it."""

import pytest
from playwright.sync_api import expect

from retouchlab_server.participants.links import study_links
from retouchlab_server.study.administration import set_state
from tests.accessibility import violations
from tests.server.helpers import LAPTOP, SHORT, make_study
from tests.server.visitor import Visitor, recorded, served_in_thread

SCROLLS = "[document.documentElement, ...document.querySelectorAll('.card, .text, .panel')].some(box => box.scrollHeight > box.clientHeight + 1)"  # noqa: E501
LEAST, SMALL = {"width": 900, "height": 500}, {"width": 700, "height": 650}


def test_small_screens_refusals_and_a_paused_study_store_nothing(sqlite_study, page, link):
    page.set_viewport_size(SMALL)
    page.goto(link)
    expect(page.locator("#window-size")).to_have_text("700 × 650")
    page.set_viewport_size(LAPTOP)
    page.click("#consent .primary")
    page.click("#decline")
    expect(page.locator("#end")).to_contain_text("Nothing about you was stored")
    set_state(sqlite_study, "paused")
    page.reload()
    expect(page.locator("#end-title")).to_have_text("This study is paused")
    assert sqlite_study.sessions() == []


def test_every_page_works_by_keyboard_fits_a_laptop_and_passes_axe(tmp_path, page, closing):
    study = make_study(tmp_path / "study", **SHORT | {"calibration_pairs": 1, "trials": 1, "repeated_pairs": 0})
    url = closing(served_in_thread(study))

    def check(selector, then=(), fits=True):
        page.wait_for_selector(selector)
        assert violations(page) == []
        assert not (fits and page.evaluate(SCROLLS))
        for key in then:
            page.keyboard.press(key)

    page.goto(f"{url}/?participant=ann")
    check("#consent", then=["Tab", "Tab", "Space", "Tab", "Space", "Tab", "Enter"])
    check("#instructions", then=["Tab", "Tab", "Enter"])
    check("img.shown", then=["Space", "Enter"])
    check("#ready", then=["Tab", "Enter"])
    check("img.shown", then=["Shift+Tab", "Enter"])
    check("dialog[open]", then=["Enter"])
    check("img.shown", then=["Space", "Tab", "Tab", "Enter"])
    check("#questionnaire", then=["Tab", "ArrowDown", "Tab", "Tab", "Tab", "a", "Tab", "Enter"])
    check("#code")
    assert (recorded(study), study.sessions()[0].comment) == ([(None, 1), (2, 1)], "a")

    page.goto(study_links(study, url)["dashboard"])
    check(".tiles", fits=False)
    page.click("text=obs- >> nth=0")
    check(".timeline", fits=False)


def resize(page, size):
    page.evaluate("() => { window.resized = new Promise((resolve) => addEventListener('resize', resolve)); }")
    page.set_viewport_size(size)
    page.evaluate("resized.then(() => new Promise(requestAnimationFrame))")


def test_a_tablet_is_told_that_its_touch_screen_is_the_trouble(new_context, link):
    tablet = new_context(viewport={"width": 1180, "height": 820}, is_mobile=True, has_touch=True).new_page()
    tablet.goto(link)
    section = tablet.wait_for_selector("section:not(#waiting):visible")
    assert ("touch screen" in section.inner_text(), "larger" in section.inner_text()) == (True, False)
    section.query_selector("button").click()
    expect(tablet.locator("#end")).to_contain_text("Nothing about you was stored")


def test_a_resize_does_not_undo_declining(page, link):
    page.set_viewport_size(SMALL)
    page.goto(link)
    page.click("#no-larger-screen")
    page.wait_for_selector("#end")
    for size in (SMALL | {"width": 600}, LAPTOP):
        resize(page, size)
        assert page.is_visible("#end")


def test_no_pair_is_toggled_or_rated_in_a_window_that_has_shrunk(serve, page):
    study, url = serve(1)
    visitor = Visitor(page).begin(f"{url}/?participant=ann")
    visitor.rate()
    resize(page, SMALL)
    visitor.press("Space", "2")
    assert page.is_visible("#screen")
    resize(page, LAPTOP)
    visitor.press("4")
    visitor.finish()
    assert recorded(study) == [(4, 1)]


@pytest.mark.parametrize(("scale_max", "fits"), [(5, True), (10, False)])
def test_the_longest_question_is_readable_in_the_smallest_window(serve, page, scale_max, fits):
    question = ("How different does the person look to you, all things considered? " * 5)[:300]
    url = serve(question=question, scale_max=scale_max, title="A long title " * 9)[1]
    page.set_viewport_size(LEAST)
    Visitor(page).begin(f"{url}/?participant=ann").rate()
    assert page.locator("#prompt").evaluate("prompt => prompt.scrollHeight <= prompt.clientHeight + 1")
    prompt, scale = (page.locator(name).bounding_box() for name in ("#prompt", "#scale"))
    assert prompt["y"] + prompt["height"] <= scale["y"]
    assert not (fits and page.evaluate(SCROLLS))
