"""Pages in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.server.helpers import LAPTOP, SHORT, make_study
from tests.server.visitor import served_in_thread

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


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


@pytest.fixture
def serve(tmp_path, closing):
    """Serve a study with few trials and no calibration. Returns it, and its address."""

    def serve(trials=2, **settings):
        brief = SHORT | {"calibration_pairs": 0, "trials": trials, "repeated_pairs": 0}
        study = closing(make_study(tmp_path / "study", 6, **brief | settings))
        return study, closing(served_in_thread(study))

    return serve
