"""Admitting a person: one session each, a place for every session, and limits on what a script can take."""

import dataclasses
import hashlib
import logging
import math
import secrets
import time
from collections import Counter, deque

from sqlalchemy import bindparam, exists, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation import places
from retouchlab_server.allocation.assigning import Assigner
from retouchlab_server.locales import ngettext
from retouchlab_server.participants.messages import ConsentRequest, Refusal
from retouchlab_server.recruiting.admission.base import Admission, Entrant
from retouchlab_server.storage.models import (
    Barred,
    Participation,
    Place,
    ShownText,
    State,
    Status,
    StudyRecord,
)
from retouchlab_server.study import Study
from retouchlab_server.study.administration import release_lease
from retouchlab_server.study.keys import same_secret
from retouchlab_server.study.launch import FIXED_TABLES
from retouchlab_server.study.texts import Texts

log = logging.getLogger(__name__)
SESSION_OF_PERSON = select(Participation).where(Participation.person_key == bindparam("key"))
ENTRY_CONDITIONS = select(
    StudyRecord.state, StudyRecord.launch_settings, exists().where(Barred.person_key == bindparam("key"))
)
MOST_HOLDERS_TO_ASK_ABOUT = 10


class RecentStarts:
    """How many sessions began from each network address in the last hour. It is kept in memory only."""

    def __init__(self) -> None:
        self._starts: deque[tuple[float, str]] = deque()
        self._counts: Counter[str] = Counter()

    def count(self, address: str) -> int:
        while self._starts and self._starts[0][0] < time.monotonic() - 3600:
            self._counts -= Counter([self._starts.popleft()[1]])
        return self._counts[address]

    def minutes_to_wait(self, address: str) -> int:
        """Until the oldest start from this address no longer counts."""
        oldest = next(at for at, other in self._starts if other == address)
        return max(math.ceil((oldest + 3600 - time.monotonic()) / 60), 1)

    def add(self, address: str) -> None:
        self._starts.append((time.monotonic(), address))
        self._counts[address] += 1


class Enroller:
    """Decides who comes in. An entrant of None is the researcher's preview, which takes no place."""

    def __init__(self, study: Study, texts: Texts, admission: Admission, *, preview_only: bool = False) -> None:
        self._study, self._texts, self._admission = study, texts, admission
        self._limits = study.settings.enrolment
        # Simulated observers all come from one address, and cost nothing.
        self._is_limited = not study.simulated
        self._is_ready = not preview_only and (study.simulated or not texts.placeholders())
        self._recent = RecentStarts()
        with study.database.write() as db:
            self._launched = db.get_one(StudyRecord, 1).launch_settings
            self._assigner = Assigner(db, study.settings, study.keys.derive("blocks"))
            for text in (texts.consent, texts.instructions, *texts.arms.values()):
                db.merge(ShownText(sha256=text.sha256, markdown=text.markdown))

    def recognise(self, entrant: Entrant, browser_key: str) -> str | None:
        """The observer whose session this entrant may resume, or None for a newcomer for whom there is room."""
        self._free_abandoned_place(entrant)
        with self._study.database.read() as db:
            if self._session_of(db, entrant) is None:
                self._check_open_to(db, entrant)
                if not places.has_vacancy(db, self._limits):
                    raise Refusal("full", entrant=entrant)
                return None
        with self._study.database.write() as db:
            session = self._session_of(db, entrant)
            return self._resume(session, entrant, browser_key) if session else None

    def enrol(self, entrant: Entrant | None, sent: ConsentRequest, address: str) -> str:
        """Begin a session and return its observer. Asking again returns the same one."""
        self._check_consent_and_device(sent)
        if entrant:
            self._free_abandoned_place(entrant)
        with self._study.database.write() as db:
            if entrant is None:
                return self._begin(db, Participation(preview=True, verified=True), None, sent)
            if session := self._session_of(db, entrant):
                return self._resume(session, entrant, sent.key)
            self._check_open_to(db, entrant)
            is_limited = self._is_limited and not entrant.verified
            if is_limited:
                self._check_rate_limits(db, address)
            place = places.vacate_place(db, self._limits)
            if place is None:
                raise Refusal("full", entrant=entrant)
            if is_limited:
                self._recent.add(address)
            person_key = self._study.keys.person_key(entrant.person)
            session = Participation(**dataclasses.asdict(entrant), person_key=person_key, preview=False)
            return self._begin(db, session, place, sent)

    def assign(self, db: Session, session: Participation) -> None:
        """Give a session its arm and steps, unless it has them. Nothing before this can reveal the arm."""
        if not session.n_steps:
            session.last_seen_at = time.time()
            self._give_steps(db, session)

    def _give_steps(self, db: Session, session: Participation) -> None:
        self._assigner.assign(db, session)
        session.instructions = self._texts.arms.get(session.arm, self._texts.instructions).sha256

    def _free_abandoned_place(self, entrant: Entrant) -> None:
        """A platform sends a replacement the moment that someone gives up there, before a sync can free the place."""
        if not (entrant.verified and entrant.attempt):
            return
        with self._study.database.read() as db:
            if places.has_vacancy(db, self._limits) or self._session_of(db, entrant):
                return
            holders = places.quietest_holders(db, MOST_HOLDERS_TO_ASK_ABOUT)
        if attempt := self._admission.first_given_up(list(holders)):
            release_lease(self._study, holders[attempt])

    def _session_of(self, db: Session, entrant: Entrant) -> Participation | None:
        return db.scalar(SESSION_OF_PERSON, {"key": self._study.keys.person_key(entrant.person)})

    def _resume(self, session: Participation, entrant: Entrant, browser_key: str) -> str:
        """An id can be guessed or overheard, so it takes more than that to open someone's session."""
        same_attempt = entrant.attempt is not None and entrant.attempt == session.attempt
        same_browser = same_secret(_digest(browser_key), session.browser_key or "")
        if session.status != Status.ACTIVE and entrant.attempt != session.attempt:
            raise Refusal("took_part", entrant=entrant)
        if not (entrant.verified or same_attempt or same_browser or self._limits.resume_by_id):
            raise Refusal("elsewhere" if session.status == Status.ACTIVE else "took_part", entrant=entrant)
        if entrant.attempt is not None:
            session.attempt, session.batch = entrant.attempt, entrant.batch
        return session.observer

    def _check_open_to(self, db: Session, entrant: Entrant) -> None:
        person_key = self._study.keys.person_key(entrant.person)
        state, settings, is_barred = db.execute(ENTRY_CONDITIONS, {"key": person_key}).one()
        is_outdated = any(settings.get(table) != self._launched.get(table) for table in FIXED_TABLES)
        if is_outdated:
            log.warning("Another server has started with a changed protocol. This one admits nobody until restarted.")
        if state != State.OPEN or is_outdated or not self._is_ready:
            raise Refusal("closed" if state == State.CLOSED else "paused", entrant=entrant)
        if is_barred:
            raise Refusal("took_part", entrant=entrant)

    def _check_consent_and_device(self, sent: ConsentRequest) -> None:
        if sent.consent != self._texts.consent.sha256:
            raise Refusal("consent_changed")
        window, device = sent.window, self._study.settings.device
        is_small = window.width < device.min_width or window.height < device.min_height
        if is_small or (window.touch_only and not device.allow_touch_only):
            raise Refusal("wrong_device")

    def _check_rate_limits(self, db: Session, address: str) -> None:
        if self._recent.count(address) >= self._limits.per_address_per_hour:
            log.warning(
                "Someone was turned away by enrolment.per_address_per_hour. Raise it for a classroom; behind a "
                "proxy, make sure that it sends X-Forwarded-For."
            )
            limit = ngettext(
                "This study admits {count} participant an hour from one network, and yours has reached that limit.",
                "This study admits {count} participants an hour from one network, and yours has reached that limit.",
                self._limits.per_address_per_hour,
            )
            wait = ngettext(
                "Please try again in {count} minute, or from another network.",
                "Please try again in {count} minutes, or from another network.",
                self._recent.minutes_to_wait(address),
            )
            raise Refusal("busy", f"{limit} {wait}")
        if places.count_in_progress(db, self._limits, ~Participation.verified) >= self._limits.max_in_progress:
            log.warning("Someone was turned away by enrolment.max_in_progress.")
            raise Refusal("busy")

    def _begin(self, db: Session, session: Participation, place: Place | None, sent: ConsentRequest) -> str:
        session.observer = f"obs-{secrets.token_hex(6)}"
        session.browser_key = _digest(sent.key)
        session.place_id = session.held_place_id = place.id if place else None
        session.n_calibration = session.n_steps = 0
        session.consent, session.instructions = self._texts.consent.sha256, self._texts.instructions.sha256
        session.window_width, session.window_height = sent.window.width, sent.window.height
        session.started_at = session.last_seen_at = time.time()
        if self._study.settings.questionnaire.before:
            db.add(session)
        else:
            self._give_steps(db, session)
        return session.observer


def _digest(browser_key: str) -> str:
    return hashlib.sha256(browser_key.encode()).hexdigest()
