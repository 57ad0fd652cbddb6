"""Whole studies, with participants in Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.conftest import CHROMIUM, LOOPBACK_ONLY
from tests.server.recruiting.labs import REWARD

BLOCK_THIRD_PARTY_COOKIES = {"profile": {"cookie_controls_mode": 1, "block_third_party_cookies": True}}
WINDOW = {"width": 1280, "height": 800}
PATIENCE = 90_000


@pytest.fixture
def page(browser, tmp_path):
    """A page of a profile that blocks third-party cookies, and with them a framed site's storage."""
    preferences = Path(tmp_path, "profile", "Default", "Preferences")
    preferences.parent.mkdir(parents=True)
    preferences.write_text(json.dumps(BLOCK_THIRD_PARTY_COOKIES))
    options = {"executable_path": CHROMIUM, "args": LOOPBACK_ONLY, "viewport": WINDOW}
    with browser.browser_type.launch_persistent_context(tmp_path / "profile", **options) as context:
        context.set_default_timeout(PATIENCE)
        yield context.pages[0]


def rate_everything(page, frame):
    frame.locator("#adult").check()
    frame.locator("#agree").check()
    frame.locator("#consent button.primary").click()
    frame.locator("#instructions button").click()
    shown = None
    for key in ["Enter", "1", "2", "4", "5"]:
        if key == "1":
            frame.locator("#ready button").click()
        frame.wait_for_function("old => (document.querySelector('img.shown')?.src ?? old) !== old", arg=shown)
        page.keyboard.press("Space")
        frame.wait_for_timeout(100)
        shown = frame.locator("img.shown").evaluate("image => image.src")
        page.keyboard.press(key)
    frame.locator("#questionnaire .primary").click()


def pay_and_top_up(lab, person):
    assert [row["participant"] for row in lab.sync()["unpaid"]] == [person]
    assert sorted(lab.study.ratings()["rating"]) == [1, 2, 4, 5]
    lab.do("approve"), lab.do("bonus", "--amount", "1.25", "--reason", "Thank you")
    assert lab.do("top-up", "--screen", "none")["places"] == 1
    [second] = lab.ids(lab.take_part())
    report = lab.do("sync", "--approve", "--screen", "none")
    assert (report["needed"], report["unpaid"], report["mismatches"]) == (0, [], [])
    assert lab.platform.received() == {person: [REWARD, 125], second: [REWARD]}


def test_a_whole_study_on_prolific(prolific_lab, page):
    lab = prolific_lab(ratings_per_pair=2, prolific__signed_links=True).publish(1)
    record = lab.platform.accept()
    page.goto(lab.platform.link(record))
    rate_everything(page, page.main_frame)
    page.locator("#redirect").click()
    expect(page.get_by_text("Submission received")).to_be_visible(timeout=PATIENCE)
    assert record["entered_code"] == lab.platform.study["completion_codes"][0]["code"]
    pay_and_top_up(lab, record["participant"])


def test_a_whole_study_in_mechanical_turks_frame(mturk_lab, page):
    lab = mturk_lab(ratings_per_pair=2).publish(1)
    page.goto(lab.platform.worker_page())
    expect(page.frames[1].locator("#browsing")).to_be_visible(timeout=PATIENCE)
    assert lab.study.sessions() == []

    assignment = lab.platform.accept()
    page.goto(lab.platform.worker_page(assignment))
    frame = page.frames[1]
    assert frame.evaluate("document.cookie = 'a=1; SameSite=None; Secure', document.cookie") == ""
    assert frame.evaluate("(() => { try { localStorage } catch (error) { return error.name } })()") == "SecurityError"
    rate_everything(page, frame)
    frame.locator("#exit-form button").click()
    expect(frame.get_by_text("HIT submitted")).to_be_visible(timeout=PATIENCE)
    pay_and_top_up(lab, assignment["WorkerId"])
