"""The researcher's pages."""

import pytest
from playwright.sync_api import expect

from retouchlab_server.participants.links import study_links
from retouchlab_server.study.administration import set_state


@pytest.fixture
def logged_in(serve, page):
    study, url = serve()
    page.goto(study_links(study, url)["dashboard"])
    page.wait_for_selector(".tiles")
    return study, url


def click_twice(page, label):
    """A slow double click, with time for the next page to load in between."""
    box = page.get_by_role("button", name=label).bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    with page.expect_navigation():
        page.mouse.click(*spot)
    page.mouse.click(*spot)
    page.wait_for_timeout(500)


def test_a_double_click_does_what_its_first_click_did(logged_in, page):
    for label, state in [("Pause", "paused"), ("Resume", "open")]:
        click_twice(page, label)
        assert logged_in[0].state() == state


def test_reopening_a_closed_study_is_confirmed(logged_in, page):
    study = logged_in[0]
    set_state(study, "closed")
    page.reload()
    click_twice(page, "Resume")
    assert study.state() == "closed"
    page.click("button:text('Reopen it')")
    expect(page.locator("h1")).to_have_text("The study is open")


def test_an_unknown_session_and_a_stale_form_get_a_page_that_leads_back(logged_in, page):
    study, url = logged_in
    reply = page.goto(f"{url}/dashboard/session?observer=obs-x")
    assert (reply.status, reply.headers["content-type"]) == (404, "text/html; charset=utf-8")
    page.click("text=Back to the dashboard")
    page.locator("[action=state] [type=hidden]").evaluate("field => field.value = 'of an earlier login'")
    page.click("button:text('Pause')")
    expect(page.locator("main")).to_contain_text("nothing was changed")
    assert study.state() == "open"


def test_a_link_pasted_over_the_login_page_logs_in(serve, page):
    study, url = serve()
    page.goto(f"{url}/dashboard/")
    page.goto(study_links(study, url)["dashboard"])
    expect(page.locator("h1")).to_have_text("The study is open")
    assert page.url == f"{url}/dashboard/"
