"""A simulated observer's way through one session, by the requests that a participant's page makes."""

import secrets
from typing import Any

import httpx
from sqlalchemy import select

from retouchlab.simulation.observers import SimulatedObserver
from retouchlab_inputs.errors import InputError
from retouchlab_server.participants.sessions import load_session
from retouchlab_server.storage.models import Step
from retouchlab_server.study import Study

STEPS_PER_REQUEST = 100
WINDOW = {"width": 3840, "height": 2160}


class TurnedAway(InputError):
    """The server's own refusal, with the reason by which the page knows it."""

    def __init__(self, reply: dict[str, Any]) -> None:
        super().__init__(f"The study refused a simulated observer: {reply.get('message')}")
        self.reason = reply.get("error")


class Visit:
    """`session` gathers what the server has said of it."""

    def __init__(self, study: Study, client: httpx.Client, observer: SimulatedObserver) -> None:
        self._study, self._client, self._observer = study, client, observer
        self.session: dict[str, Any] = {}

    def begin(self, link: dict[str, str]) -> None:
        """Follow a link with these parameters, and consent."""
        key = secrets.token_urlsafe()
        entry = self.post("enter", {"link": link, "key": key})
        consent = {"ticket": entry["ticket"], "consent": entry["consent"], "key": key, "adult": True, "window": WINDOW}
        self.session = self.post("consent", consent)

    def answer(self, *, leave_half_way: bool = False) -> list[dict[str, Any]]:
        """Go through the first questionnaire and the steps, and return the records that were sent for the steps."""
        if not self.session["steps"]:
            answers = self._observer.fill_in(self._study.settings.questionnaire.before)
            self.session |= self.post("questionnaire", {"when": "before", "answers": answers})
        self._observer.arm, steps = self._plan()
        responses = [self._observer.respond(step) for step in (steps[: len(steps) // 2] if leave_half_way else steps)]
        for start in range(0, len(responses), STEPS_PER_REQUEST):
            self.post("responses", {"responses": responses[start : start + STEPS_PER_REQUEST]})
        return responses

    def finish(self) -> None:
        """Complete the session, and fill in the last questionnaire."""
        self.post("finish", {})
        answers = self._observer.fill_in(self._study.settings.questionnaire.questions)
        self.session |= self.post("questionnaire", {"answers": answers})

    def post(self, action: str, message: dict[str, Any]) -> dict[str, Any]:
        """An answer that is neither a reply nor a refusal of the server's own raises an `httpx.HTTPError`."""
        headers = {"Authorization": f"Bearer {self.session['token']}"} if self.session else {}
        response = self._client.post(f"api/{action}", json=message, headers=headers)
        if response.is_client_error and response.headers.get("Content-Type") == "application/json":
            raise TurnedAway(response.json())
        return dict(response.raise_for_status().json())

    def _plan(self) -> tuple[str | None, list[Step]]:
        """From the database, since no reply names an arm or an item. A person would see what they stand for."""
        with self._study.database.read() as db:
            session = load_session(db, self.session["observer"])
            return session.arm, list(db.scalars(select(Step).filter_by(session_id=session.id).order_by(Step.position)))
