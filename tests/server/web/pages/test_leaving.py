"""Leaving early, and withdrawing."""

import pytest
from playwright.sync_api import expect

from tests.server.visitor import Visitor, recorded


def test_a_participant_can_withdraw_in_the_middle(sqlite_study, page, link):
    Visitor(page).begin(link).answer(4)
    page.click("#leave")
    page.click("text=delete my answers")
    expect(page.locator("#end-title")).to_have_text("You have withdrawn")
    assert (recorded(sqlite_study), sqlite_study.sessions()[0].status) == ([], "withdrawn")
    assert page.evaluate("Object.keys(localStorage)") == ["retouchlab-key"]


@pytest.mark.parametrize(("choice", "status", "kept"), [("delete", "withdrawn", 0), ("keep", "quit", 2)])
def test_leaving_offline_is_sent_at_the_next_visit_whoever_makes_it(serve, page, choice, status, kept):
    study, url = serve(3)
    with page.expect_response("**/api/responses"):
        visitor = Visitor(page).begin(f"{url}/?participant=ann").answer()
    page.route("**/api/*", lambda route: route.abort())
    visitor.answer()
    page.click("#leave")
    page.click(f"text={choice} my answers")
    expect(page.locator("#waiting")).to_contain_text("keep this page open")
    page.close()
    later = page.context.new_page()
    later.goto(f"{url}/?participant=bob")
    later.wait_for_selector("#consent")
    assert (study.sessions()[0].status, len(recorded(study))) == (status, kept)
    assert later.evaluate("Object.keys(localStorage)") == ["retouchlab-key"]


def test_the_last_page_can_withdraw_even_after_a_reload(serve, page):
    study, url = serve(access="open")
    code = Visitor(page).begin(url).answer(2).finish()
    page.reload()
    page.click("text=Withdraw my answers")
    page.click("text=delete my answers")
    expect(page.locator("#end-title")).to_have_text("You have withdrawn")
    assert (recorded(study), page.inner_text("#code")) == ([], code)
