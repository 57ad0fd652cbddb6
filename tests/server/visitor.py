"""A participant in a real browser."""

from contextlib import contextmanager
from threading import Thread

from sqlalchemy import select
from werkzeug.serving import make_server

from retouchlab_server.storage.models import Response
from retouchlab_server.study.launch import prepare
from retouchlab_server.web.app import create_app


@contextmanager
def served_in_thread(study, port=0):
    """The application on a loopback port, without the seconds that Granian's processes take to start."""
    prepare(study)
    server = make_server("127.0.0.1", port, create_app(study), threaded=True)
    Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()


def responses(study):
    with study.database.read() as db:
        return db.scalars(select(Response).order_by(Response.position)).all()


def recorded(study):
    return [(response.answers.get("rating"), len(response.trace["toggle_ms"])) for response in responses(study)]


class Visitor:
    """Drives a Playwright page, and remembers the ratings and toggles that it gave."""

    def __init__(self, page):
        self.page, self.given = page, []

    def begin(self, link):
        self.page.goto(link)
        return self.consent()

    def consent(self):
        for control in ("#adult", "#agree", "#consent .primary", "#instructions button"):
            self.page.click(control)
        return self

    def waits_at(self):
        """Where the session stands, once its photo is showing."""
        self.page.wait_for_function(
            "() => document.querySelector('img.shown') || !document.getElementById('ready').hidden"
        )
        if self.page.is_visible("#ready"):
            self.page.click("#ready button")
            return self.waits_at()
        return self.page.text_content("#count")

    def answer(self, count=1):
        for _ in range(count):
            is_rated, toggles = self.waits_at().startswith("Pair"), 1 + len(self.given) % 3
            rating = 1 + len(self.given) % 5 if is_rated else None
            self.press(*["Space"] * toggles, str(rating or "Enter"))
            self.given.append((rating, toggles))
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def rate(self, *keys):
        """See both photos of the next pair, and type."""
        self.waits_at()
        self.press("Space", *keys)

    def finish(self):
        self.page.click("#questionnaire button")
        return self.page.wait_for_selector("#code").inner_text()
