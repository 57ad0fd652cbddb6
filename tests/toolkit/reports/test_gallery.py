"""The gallery in Chromium, opened from its folder."""

import io

import pandas as pd
import pytest
from PIL import Image

from retouchlab.reports.gallery import write_gallery
from tests.accessibility import violations
from tests.toolkit.reports.galleries import measured_pairs

MARKUP = "</script><img src=x onerror=alert(1)>&amp;"
AMOUNTS = {
    "untouched": {"waist_width": 0.4},
    "slim": {"waist_width": -20},
    MARKUP: {"waist_width": -4, "skin_texture": -90},
    "wide": {"waist_width": 8},
    "no person": {},
}
RED, BLUE = (200, 0, 0), (0, 0, 200)


@pytest.fixture
def open_gallery(browser, tmp_path):
    context, errors = browser.new_context(viewport={"width": 360, "height": 700}, has_touch=True), []

    def open_gallery(amounts=AMOUNTS):
        photos = tmp_path / "before.png", tmp_path / "after.png"
        for path, colour in zip(photos, (RED, BLUE), strict=True):
            Image.new("RGB", (128, 128), colour).save(path)
        ratings = pd.DataFrame({"rating": range(len(amounts)), "low": 0, "high": 9, "warning": ""}, index=[*amounts])
        measured = measured_pairs(amounts, *photos, (128, 128), failures={f"failed {MARKUP}": MARKUP})
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: errors.append(line.text))
        page.goto(write_gallery(tmp_path / "my #1 audit", measured, "Five pairs.", [MARKUP], ratings).as_uri())
        return page

    yield open_gallery
    context.close()
    assert errors == []


def names(page):
    return page.locator("#cards h2").all_text_contents()


def test_pairs_are_sorted_and_filtered_by_edit_rating_and_name(open_gallery):
    page = open_gallery()
    assert names(page) == list(AMOUNTS)[::-1]
    page.get_by_label("Sort by").select_option("Most edited")
    assert names(page)[:3] == ["slim", MARKUP, "wide"]
    page.get_by_label("Sort by").select_option("Skin smoothed")
    assert names(page)[0] == MARKUP
    page.select_option("[name=kind]", "Waist narrower (2)")
    assert names(page) == [MARKUP, "slim"]
    page.get_by_label("Rated up to").fill("1")
    assert names(page) == ["slim"]
    page.get_by_label("Find a name").fill("WIDE")
    assert (names(page), page.text_content("#count")) == ([], "Pairs shown: 0 of 5")


def test_a_photo_toggles_by_touch_and_keyboard_on_a_page_that_fits_a_phone_and_passes_axe(open_gallery):
    def shows(photo):
        red, _, blue = Image.open(io.BytesIO(photo.screenshot())).convert("RGB").getpixel((280, 20))
        return "before" if red > blue + 100 else "after" if blue > red + 100 else None

    page = open_gallery()
    photo = page.locator("#cards .photo").first
    assert shows(photo) == "after"
    photo.tap()
    assert shows(photo) == "before"
    photo.press("Space")
    assert shows(photo) == "after"
    assert f"failed {MARKUP}: {MARKUP}" in page.text_content("#failures")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert violations(page) == []
    page.get_by_label("Enlarge wide").press("Enter")
    page.keyboard.press("ArrowRight")
    assert page.text_content("dialog h2") == MARKUP
    assert page.locator("dialog svg g").count() == 2


def test_scrolling_reaches_the_last_of_many_pairs(open_gallery):
    page = open_gallery({f"pair {number}": {} for number in range(40)})
    assert len(names(page)) < 40
    page.locator("#cards h2").last.scroll_into_view_if_needed()
    page.get_by_role("heading", name="pair 0", exact=True).wait_for(state="attached")
    assert len(set(names(page))) == len(names(page)) == 40
