"""Answers reach the server through outages and second tabs, or the participant is told."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from retouchlab_server.participants.links import session_link
from retouchlab_server.study import Study
from tests.server.helpers import answer, edit_settings, make_study
from tests.server.visitor import Visitor, recorded, served_in_thread


def test_answers_given_offline_survive_a_crash_and_arrive(sqlite_study, page, link):
    visitor = Visitor(page)
    with page.expect_event("requestfinished", lambda request: "stimuli" in request.url and next(photos) == 20):
        photos = iter(range(1, 99))
        visitor.begin(link)
    page.context.set_offline(True)
    visitor.answer(6)
    expect(page.locator("#connection")).to_contain_text("Reconnecting")
    assert recorded(sqlite_study) == []
    page.close()
    page.context.set_offline(False)
    visitor.page = page.context.new_page()
    visitor.page.goto(link)
    assert visitor.waits_at() == "Pair 5 of 8"
    visitor.answer(4)
    visitor.finish()
    assert recorded(sqlite_study) == visitor.given


def test_the_code_waits_for_a_real_acknowledgement(sqlite_study, page, link):
    failures = [{"status": 200, "body": "<h1>Hotel network</h1>"}, {"status": 503, "json": {"error": "unavailable"}}]
    page.route("**/api/responses", lambda route: route.fulfill(**(failures.pop(0) if failures[1:] else failures[0])))
    visitor = Visitor(page).begin(link)
    visitor.answer(10)
    page.click("#questionnaire button")
    expect(page.locator("#waiting")).to_contain_text("keep this page open")
    assert page.text_content("#code") == ""
    page.unroute_all()
    expect(page.locator("#code")).not_to_be_empty()
    assert recorded(sqlite_study) == visitor.given


def test_reload_back_and_a_second_tab_resume_at_the_right_trial(sqlite_study, page, link):
    visitor = Visitor(page).begin(link)
    visitor.answer(3)
    page.reload()
    assert visitor.waits_at() == "Pair 2 of 8"
    visitor.answer()
    page.go_back()
    page.go_forward()
    assert visitor.waits_at() == "Pair 3 of 8"
    stale = Visitor(page.context.new_page())
    stale.page.goto(link)
    assert stale.waits_at() == "Pair 3 of 8"
    page.bring_to_front()
    visitor.answer(6)
    code = visitor.finish()
    stale.page.bring_to_front()
    stale.rate(str(visitor.given[4][0]))
    assert stale.finish() == code
    page.reload()
    expect(page.locator("#code")).to_have_text(code)
    assert recorded(sqlite_study) == visitor.given


def test_a_session_needs_no_cookies_and_no_storage(sqlite_study, page, link):
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked'); } })")
    visitor = Visitor(page).begin(link)
    with page.expect_response(lambda reply: '"position":4' in (reply.request.post_data or "")):
        visitor.answer(4)
    page.reload()
    visitor.answer(6)
    assert visitor.finish()
    assert recorded(sqlite_study) == visitor.given
    assert page.context.cookies() == []


@pytest.mark.parametrize("first_is_sent", [True, False])
def test_a_stale_tab_says_that_its_rating_was_not_stored(serve, page, first_is_sent):
    study, url = serve()
    first, stale = Visitor(page).begin(f"{url}/?participant=ann"), Visitor(page.context.new_page())
    stale.page.goto(f"{url}/?participant=ann")
    stale.page.click("#instructions button")
    stale.waits_at()
    if not first_is_sent:
        page.route("**/api/responses", lambda route: route.abort())
    first.rate("2")
    page.wait_for_function("count => localStorage.length === count", arg=1 if first_is_sent else 2)
    stale.rate("5")
    expect(stale.page.locator("dialog[open]")).to_contain_text("the one that you gave here was not stored")
    with stale.page.expect_navigation():
        stale.page.click("dialog[open] button")
    stale.rate("4")
    stale.finish()
    assert recorded(study) == [(2, 1), (4, 1)]


def test_what_the_first_releases_page_left_in_the_browser_is_taken_up(serve, page):
    study, url = serve()
    Visitor(page).begin(f"{url}/?participant=ann")
    queued = answer({"position": 1, "rated": True}, rating=4) | {"focus_losses": 0, "unfocused_ms": 0}
    key = f"retouchlab:{study.sessions()[0].observer}:1"
    page.evaluate("([key, queued]) => localStorage.setItem(key, JSON.stringify(queued))", [key, queued])
    later = Visitor(page.context.new_page())
    later.page.goto(session_link(study, url, "ann"))
    later.answer().finish()
    assert recorded(study) == [(4, 2), *later.given]


@pytest.fixture
def restart_at_the_questions(tmp_path, page, closing):
    """Fill in the questionnaire, and then restart the server with other settings."""

    def restart(**changes):
        study = closing(make_study(tmp_path / "study", 4, calibration_pairs=0, trials=1, repeated_pairs=0))
        with served_in_thread(study) as url, page.expect_response("**/api/finish"):
            Visitor(page).begin(f"{url}/?participant=ann").answer()
        page.select_option("select[data-name=age]", "25-34")
        page.select_option("select[data-name=editing]", "Often")
        page.fill("#comment", "Fine.")
        edit_settings(study, **changes)
        closing(served_in_thread(closing(Study.open(study.folder)), int(url.rpartition(":")[2])))
        page.click("#questionnaire button")
        return study

    return restart


def test_a_reworded_option_is_asked_again_and_the_other_answers_are_kept(page, restart_at_the_questions):
    age = {"name": "age", "text": "Your age", "options": ["25-34", "Another"]}
    study = restart_at_the_questions(
        questionnaire={"questions": [age, {"name": "editing", "text": "Edit?", "options": ["No", "A lot"]}]}
    )
    expect(page.locator("#questionnaire .changed")).to_be_visible()
    page.select_option("select[data-name=editing]", "A lot")
    assert Visitor(page).finish()
    assert (study.sessions()[0].answers, study.sessions()[0].comment) == ({"age": "25-34", "editing": "A lot"}, "Fine.")


def test_a_comment_that_is_no_longer_taken_is_not_called_saved(page, restart_at_the_questions):
    study = restart_at_the_questions(comments=False)
    page.wait_for_selector("#code")
    assert "Some of what you entered on the last page was not" in page.inner_text("#end-message")
    assert (study.sessions()[0].answers["age"], study.sessions()[0].comment) == ("25-34", "")


def test_a_reload_while_offline_does_not_close_the_session(serve, page):
    study, url = serve()
    visitor = Visitor(page).begin(f"{url}/?participant=ann").answer()
    page.context.set_offline(True)
    with pytest.raises(Error):
        page.reload()
    with page.expect_event("load", lambda _: page.url.startswith(url)):
        page.context.set_offline(False)
        with suppress(Error):  # Chromium may be reloading by itself.
            page.reload()
    visitor.answer().finish()
    assert recorded(study) == visitor.given
