"""Reports fit a phone's screen and a sheet of A4, in Chromium."""

import pytest

from retouchlab_analysis import simulate_ratings
from retouchlab_metric.regression import training
from tests.metric.regression.synthetic import SMALL_GRID, simulated_table

LONG_NAME = "IMG_20240101_" + "retouched_final_" * 7
A4_WITHIN_MARGINS = 718  # CSS pixels: 210 mm less 10 on each side.
OVERFLOWING = """() => [...document.querySelectorAll("body *")]
    .filter(box => box.getBoundingClientRect().right > document.documentElement.clientWidth + 1
        || (box.matches("td, th") && box.scrollWidth > box.clientWidth + 1))
    .map(box => box.tagName + ": " + box.textContent.trim().slice(0, 40))"""


@pytest.fixture(scope="module")
def reports(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    ratings = simulate_ratings(15, 30, 15, careless=3).ratings
    ratings[["item", "observer"]] = LONG_NAME + ratings[["item", "observer"]]
    ratings.to_csv(folder / "ratings.csv", index=False)
    assert run("analyze", folder / "ratings.csv", "--out", folder / "analysis").exit_code == 0
    for seed, compare in enumerate([[], ["--compare", folder / f"{LONG_NAME}0"]]):
        table = simulated_table(15, seed).assign(item=[f"{LONG_NAME}{number}" for number in range(15)], simulated=True)
        table.to_csv(folder / "pairs.csv", index=False)
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(training.train.__kwdefaults__, "grid", SMALL_GRID)
            assert run("train", folder / "pairs.csv", "--out", folder / f"{LONG_NAME}{seed}", *compare).exit_code == 0
    return {"analysis": folder / "analysis" / "report.html", "training": folder / f"{LONG_NAME}1" / "report.html"}


@pytest.mark.parametrize("report", ["analysis", "training"])
@pytest.mark.parametrize(("media", "width"), [("screen", 375), ("screen", 840), ("print", A4_WITHIN_MARGINS)])
def test_nothing_is_wider_than_the_page(browser, reports, report, media, width):
    with browser.new_page(viewport={"width": width, "height": 800}) as page:
        page.emulate_media(media=media)
        page.goto(reports[report].as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.locator("table").count() > 3
        assert page.evaluate(OVERFLOWING) == []
