"""In Chromium: how soon a gallery of 1,000 pairs shows its first screen, and how soon it is sorted anew."""

import shutil
import sys
import time
from pathlib import Path

import harness
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import data

sys.path.append(str(Path(__file__).resolve().parents[1]))  # The made-up edits are those of the tests.

from server_parts.browser import LOOPBACK_ONLY
from server_parts.studies import scratch

from retouchlab.reports.gallery import write_gallery
from retouchlab_metric.edits import EDIT_NAMES
from tests.toolkit.reports.galleries import measured_pairs

PAIRS, SIDE, RUNS = 1000, 640, 5
FIRST_SCREEN = """async () => {
  const images = [...document.querySelectorAll("#cards img")];
  const shown = images.filter((image) => image.getBoundingClientRect().top < innerHeight);
  await Promise.all(shown.map((image) => image.decode()));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return shown.length;
}"""


def opening(targets: harness.Targets) -> None:
    program = shutil.which("chromium") or sys.exit("Install Chromium to run this benchmark.")
    rng = np.random.default_rng(0)
    amounts = {f"pair {n}": {name: float(rng.normal()) for name in EDIT_NAMES[:20]} for n in range(PAIRS)}
    with scratch() as folder, sync_playwright() as playwright:
        Image.fromarray(data.astronaut()).resize((SIDE, SIDE)).save(photo := folder / "photo.jpg")
        gallery = write_gallery(folder, measured_pairs(amounts, photo, photo, (SIDE, SIDE)), "Made-up edits.", [])
        chromium, opened, resorted = playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY), [], []
        for _ in range(RUNS):
            with chromium.new_page(viewport={"width": 1920, "height": 1080}) as page:
                start = time.perf_counter()
                page.goto(gallery.as_uri())
                assert page.evaluate(FIRST_SCREEN)
                opened.append(time.perf_counter() - start)
                page.select_option("[name=order]", "name")
                assert page.evaluate(FIRST_SCREEN)
                resorted.append(time.perf_counter() - start - opened[-1])
        targets.note(
            f"The page holds {gallery.stat().st_size / 1e6:.1f} MB. Sorting takes up to {max(resorted):.2f} s."
        )
    targets.at_most(
        f"{PAIRS:,} pairs, to the first screen with its photos, the slowest of {RUNS}", max(opened), 2, " s"
    )


if __name__ == "__main__":
    harness.main({"opening": opening})
