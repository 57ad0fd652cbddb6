"""Every participant's page in a made-up language without Latin letters, in which any English stands out."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from retouchlab_server.locales.catalogues import as_text, forms, read_catalogue
from retouchlab_server.study import Study
from retouchlab_server.study.administration import set_state
from retouchlab_server.study.creation import create_study
from tests.accessibility import violations
from tests.server.asking import EVERY_KIND, HEIGHT, MOOD, required
from tests.server.helpers import new_pairs
from tests.server.visitor import Visitor, served_in_thread

LETTERS = {letter: 0x0430 + letter % 32 for letter in range(ord("A"), ord("z") + 1) if chr(letter).isalpha()}
# Keeps all that is ever in the page, whether hidden, shown for a moment, or meant for a screen reader.
COLLECT = """
const collect = () => {
  const nodes = document.createTreeWalker(document, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT), texts = [];
  for (let node; (node = nodes.nextNode()); ) {
    const isWording = node.data && !node.parentElement.closest("script, #code, #observer");
    if (isWording) texts.push(node.data.replace(/<.*?>/g, ""));
    texts.push(...["alt", "aria-label", "aria-valuetext", "title"].map((name) => node.getAttribute?.(name)));
  }
  report(texts.filter((text) => text?.trim()));
};
const changes = { subtree: true, childList: true, characterData: true, attributes: true };
new MutationObserver(collect).observe(document, changes);
"""
SCALE = {"name": "quality", "text": "How good?", "labels": ["Bad", "Excellent"]}
DESIGNS = {
    "toggle": {"calibration_pairs": 1, "label_images": True, "before": required(*EVERY_KIND), "access": "open"},
    "single": {
        "display": "single",
        "protocol.questions": [SCALE, MOOD],
        "practice_items": ["pair0"],
        "attention_checks": 1,
        "questionnaire.questions": [*required(HEIGHT), *EVERY_KIND[1:]],
    },
    "side_by_side": {
        "display": "side_by_side",
        "protocol.questions": [{"name": "which", "text": "Which looks more retouched?", "response": "choice"}],
        "least_seconds": 0.2,
        "attention_checks": 1,
    },
}


def foreign(text):
    return re.sub(r"\{\w+\}|[A-Za-z]", lambda found: found[0] if found[0][1:] else found[0].translate(LETTERS), text)


def in_foreign_words(value, key=""):
    if isinstance(value, dict):
        return {name: in_foreign_words(entry, name) for name, entry in value.items()}
    if isinstance(value, list):
        return [in_foreign_words(entry, key) for entry in value]
    return foreign(value) if key in ("text", "labels", "options", "rows", "unit") else value


def study_in(folder, language, settings):
    pairs = (replace(pair, columns={"answer": "4-5"}) for pair in new_pairs(folder / "originals", 4))
    brief = {"language": language, "calibration_pairs": 0, "trials": 1, "repeated_pairs": 0}
    with create_study(folder / "study", pairs, settings=brief | settings, simulated=True)[0] as study:
        return study.folder


def tour(page, study, url):
    """Go through a session, and past what can go wrong. Yields the name of each page while it shows."""

    def at(name):
        page.wait_for_selector(f"#{name}")
        return name

    size, visitor, link = page.viewport_size, Visitor(page), f"{url}/?participant=ann"
    is_thorough = study.settings.protocol.display == "toggle"
    if is_thorough:
        page.goto(f"{url}/nowhere")
        yield "not-found"
        page.goto(f"{url}/?participant=%25ID%25")
        yield at("end") + "-bad-link"
        set_state(study, "paused")
        page.goto(link := f"{url}/")
        yield at("end") + "-paused"
        set_state(study, "open")
        page.set_viewport_size({"width": 700, "height": 450})
        page.goto(link)
        yield at("screen")
        page.set_viewport_size(size)
    else:
        page.goto(link)
    yield at("consent")
    for control in ("#adult", "#agree", "#consent .primary"):
        page.click(control)
    if is_thorough:
        yield at("questionnaire-before")
        page.fill("[name=height]", "175")
        page.click("#questionnaire-before .primary")
        yield "questionnaire-before-problems"
        page.fill("[name=height]", "1,75")
        page.fill("[name=why]", "…")
        for name in ("mood", "apps", "hand", "body.1", "body.worry"):
            page.click(f"[name='{name}']")
        page.route("**/api/questionnaire", lambda route: route.abort())
        page.click("#questionnaire-before .primary")
        expect(page.locator("#waiting .delay")).not_to_be_empty()
        yield "waiting"
        page.unroute_all()
        at("instructions")
        page.goto(link)
        yield at("returning")
        page.click("#go-on")
    yield at("instructions")
    page.click("#instructions button")
    for number in range(10):
        page.wait_for_selector("img.shown, #ready:not([hidden]), #questionnaire:not([hidden])")
        if page.is_visible("#questionnaire"):
            break
        if page.is_visible("#ready"):
            yield "ready"
            page.click("#ready button")
            continue
        image = page.query_selector("img.shown")
        visitor.press("Space")
        page.wait_for_selector("#panel :is(button, input):visible:not([aria-disabled=true])")
        yield f"trial-{number}"
        for control in page.locator("#questions [role=group]").all():
            control.locator("button, input").first.click()
        if page.is_visible("#next") and image.is_visible():
            page.click("#next")
        if page.locator(".feedback").count() and image.is_visible():
            yield "feedback"
            page.click("#next")
        image.wait_for_element_state("hidden")
    yield "questionnaire"
    page.click("#questionnaire .primary")
    if page.is_visible("#skip"):
        yield "questionnaire-problems"
        page.click("#skip")
    yield at("code")
    if is_thorough:
        page.click("#leave")
        yield at("leaving")
        page.click("[value=withdraw]")
        page.wait_for_selector("#forget:visible")
        expect(page.locator("#leave")).to_be_hidden()
        yield "withdrawn"
        page.click("#forget")
        yield at("closed")
        for rare in ("old-browser", "browsing", "touch-only"):  # Other tests reach these by their causes.
            page.eval_on_selector_all("section", "(all, id) => all.forEach((one) => one.hidden = one.id !== id)", rare)
            yield at(rare)
        page.eval_on_selector("#ignored", "dialog => dialog.showModal()")
        yield at("ignored")


@pytest.mark.parametrize("design", DESIGNS)
def test_no_page_has_an_untranslated_word_or_fails_axe(tmp_path, page, closing, design):
    folder = study_in(tmp_path, "ur", in_foreign_words(DESIGNS[design]))
    catalogue = read_catalogue(path := folder / "texts" / "ur.po", "ur")
    for message in filter(lambda message: message.id, catalogue):
        wording = tuple(map(foreign, forms(message.id)))
        message.string = wording if message.pluralizable else wording[0]
    path.write_text(as_text(catalogue), encoding="utf-8")
    study, seen = closing(Study.open(folder)), set()
    page.expose_function("report", seen.update)
    page.add_init_script(COLLECT)
    for name in tour(page, study, closing(served_in_thread(study))):
        assert violations(page) == [], name
    assert page.get_attribute("html", "dir") == "rtl"
    assert len(seen) > 100
    researchers = r"\[FILL IN.*?\]|“participant”"
    assert {text for text in seen if re.search("[A-Za-z]", re.sub(researchers, "", text))} == set()
