"""In Chromium: how soon a toggle reaches the screen, and a session through 30 seconds offline and a reload."""

import base64
import io
import shutil
import statistics
import sys
import time
from contextlib import suppress

from PIL import Image, ImageStat
from playwright.sync_api import Error, sync_playwright

from server_parts.studies import TWO_QUESTIONS, free_port, make_study, scratch, serving

TOGGLES = 40
TRIALS = 20
OFFLINE_SECONDS = 30
LOOPBACK_ONLY = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
WATCH_TOGGLES = """
window.toggles = [];
window.addEventListener("keydown", (event) => {
  const hidden = document.querySelector("#photos img:not(.shown)");
  requestAnimationFrame(() => toggles.push({
    shown: getComputedStyle(hidden).opacity === "1",
    ms: performance.now() - event.timeStamp,
  }));
}, true);
"""


def browser(targets):
    program = shutil.which("chromium") or sys.exit("Install Chromium to run this part.")
    port, settings = free_port(), {"calibration_pairs": 0, "trials": TRIALS, "repeated_pairs": 0}
    with (
        scratch() as folder,
        make_study(folder, TRIALS, questions=TWO_QUESTIONS, size=(1200, 1600), **settings) as study,
        serving(study, port),
        sync_playwright() as playwright,
    ):
        chromium = playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY)
        page = chromium.new_page(viewport={"width": 1366, "height": 650})
        page.goto(f"http://127.0.0.1:{port}/?participant=someone")
        for control in ("#adult", "#agree", "#consent .primary", "#instructions button"):
            page.click(control)
        watch_toggles(targets, page)
        given = go_offline(page)
        stored = study.ratings()["rating"].tolist()
        detail = f"{len(given)} ratings given, {len(stored)} stored"
        targets.check(f"{OFFLINE_SECONDS} s offline and a reload", stored == given, detail)


def watch_toggles(targets, page):
    """The page reports what each key press's first frame holds; the screen's own frames show any flicker."""
    page.wait_for_selector("img.shown")
    page.wait_for_timeout(1000)
    page.evaluate(WATCH_TOGGLES)
    frames, devtools = [], page.context.new_cdp_session(page)

    def keep(frame):
        frames.append(frame["data"])
        devtools.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    devtools.on("Page.screencastFrame", keep)
    devtools.send("Page.startScreencast", {"format": "png", "maxWidth": 340})
    for _ in range(TOGGLES):
        page.keyboard.press("Space")
        page.wait_for_timeout(80)
    devtools.send("Page.stopScreencast")
    toggles = page.evaluate("toggles")
    on_time = sum(toggle["shown"] for toggle in toggles)
    delay = statistics.median(toggle["ms"] for toggle in toggles)
    detail = f"{on_time} of {TOGGLES}; that frame began {delay:.1f} ms after the key (median)"
    targets.check("toggles painted by the next frame", on_time == TOGGLES, detail)
    looks = {centre_of(frame) for frame in frames}
    targets.check("no flicker", len(looks) == 2, f"{len(frames)} frames show {len(looks)} different pictures")


def centre_of(frame):
    image = Image.open(io.BytesIO(base64.b64decode(frame))).convert("L")
    return round(ImageStat.Stat(image.crop((100, 40, 160, 140))).mean[0])


def go_offline(page):
    """Rate through an outage, reload with the answers still unsent, and finish. Returns the ratings given."""
    given = []

    def rate(count):
        for _ in range(count):
            page.wait_for_selector("img.shown")
            given.extend([1 + len(given) % 5, 1 + len(given) % 3])
            for key in ("Space", *map(str, given[-2:]), "Enter"):
                page.keyboard.press(key)

    rate(2)
    page.context.set_offline(True)
    back_at = time.monotonic() + OFFLINE_SECONDS
    rate(10)
    page.wait_for_timeout(1000 * (back_at - time.monotonic()))
    with suppress(Error):  # The browser's own "no connection" page takes the place of ours.
        page.reload()
    page.wait_for_timeout(500)
    page.context.set_offline(False)
    page.wait_for_timeout(1500)  # Chromium may reload by itself now.
    page.reload()
    rate(TRIALS - len(given) // 2)
    page.click("#questionnaire button")
    page.wait_for_selector("#code")
    return given
