"""Coming back to a session, on a computer that others may use too."""

import pytest
from playwright.sync_api import expect

from retouchlab_server.participants.links import session_link
from retouchlab_server.study.administration import set_state
from tests.server.helpers import SHORT, make_study
from tests.server.visitor import Visitor, served_in_thread


def test_an_open_link_resumes_for_its_visitor_and_starts_anew_for_the_next(tmp_path, page, closing):
    study = closing(make_study(tmp_path / "study", **SHORT, access="open"))
    link = closing(served_in_thread(study))
    visitor = Visitor(page).begin(link)
    visitor.answer(3)
    set_state(study, "paused")
    page.goto(link)
    page.click("#go-on")
    assert visitor.waits_at() == "Pair 2 of 8"
    set_state(study, "open")
    page.goto(link)
    page.click("#someone-else")
    expect(page.locator("#consent")).to_be_visible()
    assert len(study.sessions()) == 1


def shows(page):
    """The code and the button to withdraw, as far as the page offers them once it has settled."""
    page.wait_for_selector("main > section:not(#waiting):visible")
    return page.text_content("#code"), page.is_visible("#leave")


@pytest.mark.parametrize(("access", "query"), [("open", ""), ("id", "?participant=ann")])
def test_back_does_not_open_a_finished_session(serve, page, access, query):
    study, url = serve(access=access)
    assert Visitor(page).begin(f"{url}/{query}").answer(2).finish()
    page.goto(f"{url}/health")
    page.go_back()
    assert shows(page) == ("", False)
    page.reload()
    assert shows(page) == ("", False)
    token = study.keys.token(study.sessions()[0].observer)
    assert token not in page.evaluate("JSON.stringify([location.href, history.state, localStorage, sessionStorage])")


def test_a_page_that_the_browser_kept_in_memory_closes_too(serve, page):
    Visitor(page).begin(f"{serve()[1]}/?participant=ann").answer(2).finish()
    with page.expect_navigation(url="**/*", wait_until="load"), page.expect_request("**/api/session"):
        page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    assert shows(page) == ("", False)


def test_a_finishers_link_shows_the_code_but_cannot_withdraw(serve, page):
    study, url = serve()
    code = Visitor(page).begin(f"{url}/?participant=ann").answer(2).finish()
    for link in (f"{url}/?participant=ann", session_link(study, url, "ann")):
        later = page.context.new_page()
        later.goto(link)
        assert shows(later) == (code, False)
        later.reload()
        assert shows(later) == (code, False)
        assert study.sessions()[0].observer in later.inner_text("#end")
        later.goto(f"{url}/health")
        later.go_back()
        assert shows(later) == ("", False)


def test_an_open_link_gives_a_finisher_their_code_until_they_remove_it(serve, page):
    study, url = serve(access="open")
    code = Visitor(page).begin(url).answer(2).finish()
    page.close()
    set_state(study, "closed")
    later = page.context.new_page()
    later.goto(url)
    assert shows(later) == ("", False)
    later.click("#go-on")
    assert shows(later) == (code, False)
    later.click("text=remove my code")
    later.click("text=open the study again")
    expect(later.locator("#end-title")).to_have_text("This study is closed")


def test_the_next_person_at_an_open_link_gets_a_session_and_a_code_of_their_own(serve, page):
    study, url = serve(access="open")
    code = Visitor(page).begin(url).answer(2).finish()
    page.goto(url)
    page.click("#someone-else")
    assert Visitor(page).consent().answer(2).finish() != code
    assert len(study.sessions()) == 2
