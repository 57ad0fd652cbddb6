"""The interface that the participant's page talks to. It takes JSON and a signed token, and uses no cookie."""

import dataclasses
from typing import Any

from flask import Blueprint, Flask
from itsdangerous import BadData, URLSafeTimedSerializer

from retouchlab_server.locales import _
from retouchlab_server.participants import answers, messages, sessions
from retouchlab_server.participants.enrolment import Enroller
from retouchlab_server.participants.messages import Refusal
from retouchlab_server.participants.saving import ResponseWriter
from retouchlab_server.participants.steps import StepDescriber
from retouchlab_server.recruiting.accounting.returns import note_early_return
from retouchlab_server.recruiting.admission.base import PREVIEWER, Admission, Entrant, EntryRefused, Exit, Outcome
from retouchlab_server.storage.models import Participation, Status
from retouchlab_server.study import Study
from retouchlab_server.study.keys import same_secret
from retouchlab_server.study.texts import Texts
from retouchlab_server.web.requests import bearer_token, client_network, read_message

TICKET_SECONDS = 24 * 3600
Reply = dict[str, Any]


class ParticipantApi:
    """One method for each address; docs/reference/formats.md describes them."""

    def __init__(self, study: Study, texts: Texts, admission: Admission, *, preview_only: bool) -> None:
        self._study, self._texts, self._admission = study, texts, admission
        self._enroller = Enroller(study, texts, admission, preview_only=preview_only)
        self._writer = ResponseWriter(study.database, study.settings.protocol)
        self._steps = StepDescriber(study.settings)
        self._tickets = URLSafeTimedSerializer(study.keys.derive("ticket"))

    def register(self, app: Flask) -> None:
        api = Blueprint("api", __name__, url_prefix="/api")
        posted = (self.enter, self.decline, self.consent, self.responses, self.finish, self.questionnaire, self.quit)
        for view in (*posted, self.discard):
            api.post(view.__name__)(view)
        api.get("session")(self.session)
        app.register_blueprint(api)
        app.register_error_handler(Refusal, self._refuse)
        app.register_error_handler(EntryRefused, _refuse_link)

    def enter(self) -> Reply:
        """Turn a link into a ticket, or into the token of a session to resume. This stores nothing new."""
        sent = read_message(messages.EnterRequest)
        link = sent.link
        if "ticket" in link:
            entrant = self._read_ticket(link["ticket"])
        elif "preview" in link:
            if not same_secret(link["preview"], self._study.keys.preview):
                raise Refusal("bad_link")
            entrant = None
        elif (entrant := self._admission.admit(link)) is None:
            return {"browsing": True}
        elif entrant is PREVIEWER:
            entrant = None
        if entrant and (observer := self._enroller.recognise(entrant, sent.key)):
            return {"token": self._study.keys.token(observer)}
        ticket = link.get("ticket") or self._tickets.dumps(entrant and dataclasses.asdict(entrant))
        return {"ticket": ticket, "consent": self._texts.consent.sha256, "preview": entrant is None}

    def decline(self) -> Reply:
        sent = read_message(messages.DeclineRequest)
        return {"exit": self._exit(sent.reason, self._read_ticket(sent.ticket))}

    def consent(self) -> Reply:
        sent = read_message(messages.ConsentRequest)
        observer = self._enroller.enrol(self._read_ticket(sent.ticket), sent, client_network())
        return {"token": self._study.keys.token(observer), **self._session_reply(observer)}

    def session(self) -> Reply:
        return self._session_reply(self._observer())

    def responses(self) -> Reply:
        observer, responses = self._observer(), read_message(messages.SaveRequest).responses
        ignored = self._writer.save(observer, responses)
        return {"saved": [sent.position for sent in responses]} | ({"ignored": ignored} if ignored else {})

    def finish(self) -> Reply:
        observer = self._observer()
        note_early_return(self._study, self._admission, observer)
        return self._status_reply(sessions.finish(self._study, observer))

    def questionnaire(self) -> Reply:
        observer, sent = self._observer(), read_message(messages.QuestionnaireRequest)
        if sent.when == "before":
            session = answers.store_before(self._study, self._enroller, observer, sent)
            reply = self._session_reply(observer)
        else:
            session = answers.store_after(self._study, observer, sent)
            reply = self._status_reply(session)
        ignored = answers.not_stored(session, sent)
        return reply | ({"ignored": ignored} if ignored else {})

    def quit(self) -> Reply:
        observer, withdraw = self._observer(), read_message(messages.QuitRequest).withdraw
        return self._status_reply(sessions.quit_session(self._study, observer, withdraw=withdraw))

    def discard(self) -> Reply:
        sessions.discard_preview(self._study, self._observer())
        return {}

    def _read_ticket(self, ticket: str) -> Entrant | None:
        try:
            fields = self._tickets.loads(ticket, max_age=TICKET_SECONDS)
        except BadData as error:
            raise Refusal("bad_link") from error
        return Entrant(**fields) if fields else None

    def _observer(self) -> str:
        observer = self._study.keys.observer_of(bearer_token())
        if observer is None:
            raise Refusal("no_session")
        return observer

    def _session_reply(self, observer: str) -> Reply:
        with self._study.database.read() as db:
            session = sessions.load_session(db, observer)
            trials = self._steps.describe(db, session)
            saved = sessions.saved_positions(db, session)
        return {**self._status_reply(session), **trials, **self._arm_reply(session.arm), "saved": saved}

    def _arm_reply(self, name: str | None) -> Reply:
        """What an arm's observers read. Its name could give the hypothesis away, so it is never sent."""
        arm = next((arm for arm in self._study.settings.design.arms if arm.name == name), None)
        own = {"caption": arm.caption} if arm and arm.caption else {}
        return own | ({"instructions": self._texts.arms[name].html} if name in self._texts.arms else {})

    def _status_reply(self, session: Participation) -> Reply:
        """The only source of a completion code. Someone who finished and then withdrew has still earned it."""
        entrant = Entrant(session.person, session.attempt, session.batch) if session.person else None
        outcome: Outcome = "completed" if session.completed_at else "unavailable"
        return {
            "observer": session.observer,
            "status": session.status,
            "preview": session.preview,
            "answered": session.answered_at is not None,
            "exit": None if session.status == Status.ACTIVE else self._exit(outcome, entrant),
        }

    def _exit(self, outcome: Outcome, entrant: Entrant | None) -> Reply:
        return dataclasses.asdict(self._admission.exit(outcome, entrant) if entrant else Exit())

    def _refuse(self, refusal: Refusal) -> tuple[Reply, int]:
        offered_exit = self._exit("unavailable", refusal.entrant)
        return {"error": refusal.reason, "message": _(refusal.message), "exit": offered_exit}, refusal.status


def _refuse_link(refusal: EntryRefused) -> tuple[Reply, int]:
    return {"error": "bad_link", "message": refusal.message}, 503 if refusal.retry else 403
