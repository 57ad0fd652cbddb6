"""The participant's page, in Chromium."""

import io

import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect
from sqlalchemy import select

from retouchlab_server.administration import set_state
from retouchlab_server.links import study_links
from retouchlab_server.models import Response
from retouchlab_server.serving import running_server
from tests.server.helpers import LAPTOP, SHORT, make_study
from tests.server.visitor import Visitor, served_in_thread

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)
SCROLLS = "[document.documentElement, ...document.querySelectorAll('.card, .text, .panel')].some(box => box.scrollHeight > box.clientHeight + 1)"  # noqa: E501


@pytest.fixture
def new_context(browser, closing):
    def new_context(**options):
        context = closing(browser.new_context(**{"viewport": LAPTOP} | options))
        context.set_default_timeout(PATIENCE_MS)
        return context

    return new_context


@pytest.fixture
def page(new_context):
    page, errors = new_context().new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    yield page
    assert errors == []


@pytest.fixture
def link(sqlite_study, closing):
    return f"{closing(served_in_thread(sqlite_study))}/?participant=ann"


def responses(study):
    with study.database.read() as db:
        return db.scalars(select(Response).order_by(Response.position)).all()


def recorded(study):
    return [(response.rating, len(response.toggle_ms)) for response in responses(study)]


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
        assert all(0 <= row.toggle_ms[0] <= row.toggle_ms[-1] <= row.response_ms for row in responses(study))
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


def test_pain_3_answers_given_offline_survive_a_crash_and_arrive(sqlite_study, page, link):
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


def test_pain_4_reload_back_and_a_second_tab_resume_at_the_right_trial(sqlite_study, page, link):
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
    stale.answer()
    assert stale.finish() == code
    page.reload()
    expect(page.locator("#code")).to_have_text(code)
    assert recorded(sqlite_study) == visitor.given


def test_pain_12_a_photo_that_fails_to_load_is_explained_retried_and_never_rated(sqlite_study, page, link):
    page.route("**/stimuli/*", lambda route: route.fulfill(body="not an image", content_type="image/png"))
    visitor = Visitor(page).begin(link)
    expect(page.locator("#stage-message")).to_contain_text("could not be loaded")
    for key in ("Space", "Enter"):
        page.keyboard.press(key)
    page.unroute_all()
    assert visitor.waits_at() == "Example 1 of 2"
    assert recorded(sqlite_study) == []
    assert page.evaluate("[...document.images].map(image => image.complete && image.naturalWidth)") == [60, 60]


def test_pain_13_drawn_size_pixel_ratio_and_lost_focus_are_stored(sqlite_study, new_context, link):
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


def test_pain_14_a_session_needs_no_cookies_and_no_storage(sqlite_study, page, link):
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked'); } })")
    visitor = Visitor(page).begin(link)
    with page.expect_response(lambda reply: '"position":4' in (reply.request.post_data or "")):
        visitor.answer(4)
    page.reload()
    visitor.answer(6)
    assert visitor.finish()
    assert recorded(sqlite_study) == visitor.given
    assert page.context.cookies() == []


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


def test_a_participant_can_withdraw_in_the_middle(sqlite_study, page, link):
    Visitor(page).begin(link).answer(4)
    page.click("#leave")
    page.click("text=delete my answers")
    expect(page.locator("#end-title")).to_have_text("You have withdrawn")
    assert (recorded(sqlite_study), sqlite_study.sessions()[0].status) == ([], "withdrawn")
    assert page.evaluate("Object.keys(localStorage)") == ["retouchlab-key"]


def test_small_screens_refusals_and_a_paused_study_store_nothing(sqlite_study, new_context, page, link):
    tablet = new_context(viewport={"width": 1180, "height": 820}, is_mobile=True, has_touch=True).new_page()
    tablet.goto(link)
    tablet.click("#no-larger-screen")
    expect(tablet.locator("#end")).to_contain_text("Nothing about you was stored")
    page.set_viewport_size({"width": 700, "height": 650})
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
        assert Axe().run(page).generate_report() == "Found 0 accessibility violations:\n"
        assert not (fits and page.evaluate(SCROLLS))
        for key in then:
            page.keyboard.press(key)

    page.goto(f"{url}/?participant=ann")
    check("#consent", then=["Tab", "Tab", "Space", "Tab", "Space", "Tab", "Enter"])
    check("#instructions", then=["Tab", "Tab", "Enter"])
    check("img.shown", then=["Space", "Enter"])
    check("#ready", then=["Tab", "Enter"])
    check("img.shown", then=["Shift+Tab", "Enter"])
    check("dialog", then=["Enter"])
    check("img.shown", then=["Space", "Tab", "Tab", "Enter"])
    check("#questionnaire", then=["Tab", "ArrowDown", "Tab", "Tab", "Tab", "a", "Tab", "Enter"])
    check("#code")
    assert (recorded(study), study.sessions()[0].comment) == ([(None, 1), (2, 1)], "a")

    page.goto(study_links(study, url)["dashboard"])
    check(".tiles", fits=False)
    page.click("text=obs- >> nth=0")
    check(".timeline", fits=False)
