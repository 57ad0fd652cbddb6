"""Storing responses. Requests that arrive together share one commit, and each returns only once that is on the disk."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, update

from retouchlab_server.participants.messages import Refusal, SentResponse
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.storage.database import LOCK_SECONDS, Database
from retouchlab_server.storage.models import Kind, Participation, Response, Status, Step

# On PostgreSQL this also locks the sessions, so that a withdrawal cannot slip in before the responses do.
RENEW_LEASES = (
    update(Participation)
    .where(Participation.observer.in_(bindparam("observers", expanding=True)))
    .values(last_seen_at=bindparam("now"))
    .returning(
        Participation.observer,
        Participation.id,
        Participation.status,
        Participation.n_calibration,
        Participation.n_steps,
    )
)

ANSWERS = select(Response.position, Response.answers).where(Response.session_id == bindparam("id"))
PRACTICE = select(Step.position).where(Step.session_id == bindparam("id"), Step.kind == Kind.PRACTICE)


@dataclass
class _PendingSave:
    observer: str
    responses: list[SentResponse]
    outcome: SimpleQueue[Exception | list[int]] = field(default_factory=SimpleQueue)


class ResponseWriter:
    """Appends responses. The first response to a step stands, so a retry or a second tab changes nothing."""

    def __init__(self, database: Database, protocol: Protocol) -> None:
        self._database = database
        self._protocol, self._display = protocol, protocol.shown_by
        self._questions = {question.name: question for question in protocol.asked}
        self._append = database.insert_unless_present(Response).execution_options(preserve_rowcount=True)
        self._waiting: SimpleQueue[_PendingSave] = SimpleQueue()
        threading.Thread(target=self._commit_forever, name="response writer", daemon=True).start()

    def save(self, observer: str, responses: list[SentResponse]) -> list[int]:
        """Return once the responses are durable, with the positions where different answers already stood."""
        for response in responses:
            self._check_alone(response)
        request = _PendingSave(observer, responses)
        self._waiting.put(request)
        try:
            outcome = request.outcome.get(timeout=2 * LOCK_SECONDS)
        except Empty:
            outcome = TimeoutError("the database does not answer")
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _commit_forever(self) -> None:
        while True:
            batch = [self._waiting.get()]
            outcomes: Sequence[Exception | list[int]]
            try:
                with self._database.transaction(alone=False) as connection:
                    # Only now, so that those who came while we waited for the database share this commit.
                    batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
                    outcomes = self._append_batch(connection, batch)
            except Exception as error:
                batch += [self._waiting.get() for _ in range(self._waiting.qsize())]
                outcomes = [error] * len(batch)
            for request, outcome in zip(batch, outcomes, strict=True):
                request.outcome.put(outcome)

    def _append_batch(self, connection: Connection, batch: list[_PendingSave]) -> list[Refusal | list[int]]:
        now = time.time()
        renewed = connection.execute(RENEW_LEASES, {"observers": [request.observer for request in batch], "now": now})
        sessions = {session.observer: session for session in renewed}
        refusals = [self._check(connection, sessions.get(request.observer), request.responses) for request in batch]
        rows: list[dict[str, Any]] = [
            {**vars(response), "session_id": sessions[request.observer].id, "received_at": now}
            for request, refusal in zip(batch, refusals, strict=True)
            if refusal is None
            for response in request.responses
        ]
        if not rows or connection.execute(self._append, rows).rowcount == len(rows):
            return [refusal or [] for refusal in refusals]
        return [
            refusal or _ignored(connection, sessions[request.observer].id, request.responses)
            for request, refusal in zip(batch, refusals, strict=True)
        ]

    def _check_alone(self, response: SentResponse) -> None:
        """Whatever needs no database is checked before the writer's turn, for which everybody waits."""
        where = f"Position {response.position}"
        if response.answers and response.answers.keys() != self._questions.keys():
            raise Refusal("invalid", f"{where} must answer exactly these questions: {list(self._questions)}.")
        for name, answer in response.answers.items():
            if not self._questions[name].accepts(answer):
                raise Refusal("invalid", f"{where}: {answer:g} is not a possible answer to {name}.")
        if response.response_ms < 1000 * self._protocol.least_seconds:
            raise Refusal("invalid", f"{where} must be viewed for {self._protocol.least_seconds:g} seconds.")
        try:
            self._display.check(response.trace, response.response_ms)
        except ValueError as error:
            raise Refusal("invalid", f"{where} has no valid trace of the {self._protocol.display} display.") from error

    def _check(self, connection: Connection, session: Row | None, responses: list[SentResponse]) -> Refusal | None:
        if session is None:
            return Refusal("no_session")
        if session.status == Status.WITHDRAWN:
            return Refusal("ended")
        for response in responses:
            if response.position > session.n_steps:
                return Refusal("invalid", f"This session has no position {response.position}.")
            if self._asks(connection, session, response.position) != bool(response.answers):
                need = "takes no answer" if response.answers else f"needs answers to {list(self._questions)}"
                return Refusal("invalid", f"Position {response.position} {need}.")
        return None

    def _asks(self, connection: Connection, session: Row, position: int) -> bool:
        if position > session.n_calibration:
            return self._protocol.rated
        practice = connection.scalars(PRACTICE, {"id": session.id}).all() if self._protocol.practice_items else ()
        return position in practice


def _ignored(connection: Connection, session_id: int, responses: list[SentResponse]) -> list[int]:
    stored = dict(connection.execute(ANSWERS, {"id": session_id}).all())
    return [response.position for response in responses if stored[response.position] != response.answers]
