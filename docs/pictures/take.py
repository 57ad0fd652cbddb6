"""Takes the manual's pictures, by following the tutorial. It needs Chromium. Run it from the checkout."""

import io
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import retouchlab
from retouchlab_server.participants.links import study_links
from retouchlab_server.web.serving import running_server

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1]))

from tests.conftest import LOOPBACK_ONLY  # noqa: E402
from tests.docs.following import follow  # noqa: E402
from tests.server.visitor import Visitor  # noqa: E402


def run(*words: str) -> subprocess.CompletedProcess:
    done = subprocess.run([sys.executable, "-m", "retouchlab", *words], capture_output=True, text=True)
    done.exit_code = done.returncode
    return done


def shoot(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": page.viewport_size["width"], "height": height})
    page.wait_for_timeout(1000)
    Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(HERE / name, quality=85, optimize=True)


def take_pictures(page: Page) -> None:
    run("measure", "demo/photos/astronaut.png", "demo/photos/astronaut-01-retouched.png", "--out", "pair")
    Image.open("pair/edits.png").convert("RGB").save(HERE / "edits.jpg", quality=85)
    page.goto(Path("audit/gallery.html").resolve().as_uri())
    shoot(page, "gallery.jpg", 760)
    page.goto(Path("rehearsal/analysis/report.html").resolve().as_uri())
    shoot(page, "result.png", 860)
    print(Path("rehearsal/analysis/comparison.txt").read_text("utf-8"))  # The tutorial quotes it.
    with retouchlab.Study.open("rehearsal") as study, running_server(study.folder) as url:
        links = study_links(study, url)
        page.goto(links["dashboard"])
        shoot(page, "dashboard.png", 700)
        Visitor(page).begin(links["preview"]).answer(study.settings.protocol.calibration_pairs + 1)
        shoot(page, "trial.jpg", 700)


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        follow(HERE.parent / "tutorial.md", run)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=LOOPBACK_ONLY)
        take_pictures(browser.new_page(viewport={"width": 1000, "height": 700}))
