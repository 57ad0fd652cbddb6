"""Fixtures for every test: the command line, reference data and a browser."""

import gc
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.compiling import compile_once
from tests.forking import command

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Tests already run side by side.
gc.set_threshold(50_000)  # As the program does.
compile_once()

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=30, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
# Chromium without its own windows, which cost more than most tests. Those of profiles and certificates need the whole.
BARE_CHROMIUM = shutil.which("chromium-headless-shell") or CHROMIUM
# With these, Chromium resolves no name and makes no request of its own: pages reach loopback addresses only.
LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk every imported module.


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests touch neither the user's cache of measurements nor their payment journal."""
    os.environ["RETOUCHLAB_STATE_DIR"] = str(tmp_path_factory.mktemp("state"))
    os.environ["RETOUCHLAB_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session", autouse=True)
def _blank_database(tmp_path_factory):
    """A new study starts from a copy of one blank database, since migrating it takes longer than most tests."""
    from retouchlab_server.storage.database import Database
    from retouchlab_server.study import creation

    blank = tmp_path_factory.mktemp("blank") / "study.sqlite"
    creation.new_sqlite(blank).close()
    with patch.object(creation, "new_sqlite", lambda path: Database(shutil.copy(blank, path))):
        yield


@dataclass
class Outcome:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.exit_code == 0, self.stderr
        return json.loads(self.stdout)


@pytest.fixture(scope="session")
def run():
    """Run a command in this process. An exception that would show as a traceback fails the test."""
    return lambda *arguments: Outcome(*command(*arguments))


@pytest.fixture(scope="session")
def shared():
    """Reference data that may not be redistributed, and so lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data are not beside the checkout, in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if CHROMIUM is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BARE_CHROMIUM, args=[*LOOPBACK_ONLY, "--disable-gpu"])
        yield browser
        browser.close()
