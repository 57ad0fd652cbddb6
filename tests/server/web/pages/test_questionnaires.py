"""The questionnaires in a browser. What is stored is what the participant meant."""

import pytest
from playwright.sync_api import expect

from retouchlab_server.exporting.writing import export_study
from tests.server.asking import BODY, EVERY_KIND, HEIGHT, MOOD, WHY, required
from tests.server.helpers import read_csv
from tests.server.visitor import Visitor

FIRST = "#questionnaire-before"


@pytest.fixture
def consent(serve, page):
    def consent(before=(), after=(), **settings):
        study, url = serve(1, questionnaire={"before": list(before), "questions": list(after)}, **settings)
        page.goto(f"{url}/?participant=ann")
        for control in ("#adult", "#agree", "#consent .primary"):
            page.click(control)
        page.wait_for_selector(FIRST if before else "#instructions")
        return study, Visitor(page)

    return consent


def rate(visitor):
    visitor.page.click("#instructions button")
    visitor.rate("3")
    visitor.page.wait_for_selector("#questionnaire")


def test_every_kind_by_keyboard_through_a_reload_and_an_outage_into_the_export(consent, page, tmp_path):
    study, visitor = consent(required(*EVERY_KIND), [MOOD, WHY], language="de")
    page.focus(f"{FIRST} [name=height]")
    visitor.press(*"1,75", "Tab", "Home", "ArrowRight", "Tab", "Space", "Tab", "Tab", "Space", "Tab", "ArrowDown")
    page.reload()
    page.focus(f"{FIRST} [name=hand]:checked")
    visitor.press("Tab", "Space", "Tab", "ArrowRight", "ArrowRight", "Tab", *"=Haut", "Tab")
    page.route("**/api/questionnaire", lambda route: route.abort())
    visitor.press("Enter")
    expect(page.locator("#waiting")).to_contain_text("Verbindung")
    page.reload()
    expect(page.locator("#waiting")).to_contain_text("Verbindung")
    page.unroute_all()
    rate(visitor)
    page.focus("#questionnaire [name=mood]")
    visitor.press("End")
    page.reload()
    page.click("#questionnaire .primary")
    page.wait_for_selector("#code")
    assert [key for key in page.evaluate("Object.keys(localStorage)") if "questions" in key] == []
    export_study(study, tmp_path / "export")
    [row] = read_csv(tmp_path / "export" / "observers.csv")
    assert {name: cell for name, cell in row.items() if name.startswith(("before_", "answer_"))} == {
        **{"before_height": "1.75", "before_mood": "1", "before_hand": "Right", "answer_mood": "100"},
        **{"before_apps_Photos": "1", "before_apps_Video": "0", "before_apps_Chat": "1"},
        **{"before_body_1": "1", "before_body_worry": "3"},
    }
    assert study.sessions()[0].answers_before["why"] == {"free text": "=Haut"}


def test_typed_numbers_are_read_in_any_script_or_asked_again(consent, page):
    study, visitor = consent([HEIGHT | {"min": -10, "max": 100000}])
    meanings = {
        **{
            "1,75": [1.75],
            " 1.75 ": [1.75],
            "١٫٧٥": [1.75],
            "۱۷۵": [175],
            "１．７５": [1.75],
            "१७५": [175],
            "−3": [-3],
        },
        **{",5": [0.5], "0,750": [0.75], "1.234,5": [1234.5], "1,234.5": [1234.5], "1 234": [1234], "1’234": [1234]},
        **{"1,00,000": [100000], "١٬٢٣٤": [1234], "2.500": [2.5, 2500], "2,500": [2.5, 2500], "2,5000": [2.5]},
        **{text: [] for text in ("1 75", "1e3", "5²", "1,2,3", "20-25", "5'11", "-", ".", "0x10", "zehn")},
    }
    read = "async texts => texts.map((await import('./static/numbers.js')).readings)"
    assert dict(zip(meanings, page.evaluate(read, list(meanings)), strict=True)) == meanings
    for typed, problem in {"2,500": "Please type 2500 or 2,5000", "-11": "a number from"}.items():
        page.fill("[name=height]", typed)
        visitor.press("Enter")
        expect(page.locator(f"{FIRST} .problem")).to_contain_text(problem)
    page.fill("[name=height]", "-2,500")
    visitor.press("Enter")
    page.wait_for_selector("#instructions")
    assert study.sessions()[0].answers_before == {"height": -2.5}


def test_enter_leads_to_the_next_question_and_sends_only_from_the_last(consent, page):
    study, visitor = consent([HEIGHT, BODY])
    page.focus("[name=height]")
    visitor.press("2", "Enter", "Space", "Enter", "ArrowRight", "Enter")
    page.wait_for_selector("#instructions")
    assert study.sessions()[0].answers_before == {"height": 2, "body": {"1": 1, "worry": 2}}


def test_a_slider_has_no_answer_until_touched_and_takes_a_click_anywhere(consent, page):
    names = ["untouched", "middle", "near", "cleared"]
    study, _ = consent([MOOD | {"name": name} for name in names])
    page.focus("[name=untouched]")
    page.click("[name=middle]")
    box = page.locator("[name=near]").bounding_box()
    page.click("[name=near]", position={"x": box["width"] / 2 + 7, "y": box["height"] / 2})
    page.click("[name=cleared]")
    page.click("[data-question=cleared] .clear")
    page.reload()
    page.click(f"{FIRST} .primary")
    page.wait_for_selector("#instructions")
    assert study.sessions()[0].answers_before == {"middle": 50, "near": 51}


@pytest.mark.parametrize("way_out", [["#questionnaire .primary", "#skip"], ["#leave", "#quit"]])
def test_required_questions_afterwards_never_keep_anyone_from_their_code(consent, page, way_out):
    study, visitor = consent(after=required(MOOD, BODY, HEIGHT))
    rate(visitor)
    page.click("[name='body.worry'][value='2']")
    page.fill("[name=height]", "tall")
    for control in way_out:
        page.click(control)
    assert page.wait_for_selector("#code").inner_text()
    assert (study.sessions()[0].status, study.sessions()[0].answers) == ("completed", {"body": {"worry": 2}})


def test_required_questions_beforehand_hold_the_page_and_withdrawing_leaves_no_draft(consent, page):
    study, _ = consent(required(BODY, WHY))
    page.click("[name='body.1'][value='2']")
    page.fill("[name=why]", "Rosewood")
    page.click(f"{FIRST} .primary")
    expect(page.locator(f"{FIRST} .problem").first).to_have_text("Please answer every row.")
    expect(page.locator("[name='body.worry']").first).to_be_focused()
    page.click("#leave")
    page.click("[value=withdraw]")
    expect(page.locator("#end-title")).to_have_text("You have withdrawn")
    assert "Rosewood" not in page.evaluate("JSON.stringify([localStorage, history.state])")
    assert study.sessions()[0].answers_before is None
