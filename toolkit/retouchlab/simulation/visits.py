"""A simulated observer's way through one session, by the requests that a participant's page makes."""

import secrets
from collections.abc import Sequence
from typing import Any

import httpx
from sqlalchemy import bindparam, select

from retouchlab.simulation.observers import SimulatedObserver
from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.models import Participation, Step
from retouchlab_server.study import Study

STEPS_PER_REQUEST = 100
WINDOW = {"width": 3840, "height": 2160}
# As plain rows, which are read several times faster than objects.
PLAN = (
    select(Step, Participation.arm)
    .join(Participation)
    .where(Participation.observer == bindparam("observer"))
    .order_by(Step.position)
)


class TurnedAway(InputError):
    """The server's own refusal, with the reason by which the page knows it."""

    def __init__(self, reply: dict[str, Any]) -> None:
        super().__init__(f"The study refused a simulated observer: {reply.get('cause') or reply.get('message')}")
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
        if response.is_error and response.headers.get("Content-Type") == "application/json":
            raise TurnedAway(response.json())
        return dict(response.raise_for_status().json())

    def _plan(self) -> tuple[str | None, Sequence[Any]]:
        """From the database, since no reply names an arm or an item. A person would see what they stand for."""
        with self._study.database.read() as db:
            steps = db.connection().execute(PLAN, {"observer": self.session["observer"]}).all()
        return steps[0].arm, steps
