"""What each session amounts to, and which presentations count as data."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, case, func, or_, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation.places import is_expired
from retouchlab_server.questionnaires.questions import Column
from retouchlab_server.settings.tables import Enrolment, Settings
from retouchlab_server.storage.models import Kind, Pair, Participation, Response, Status, Step
from retouchlab_server.trials.expected import passes

IS_COMPLETED = and_(Participation.status == Status.COMPLETED, ~Participation.preview)
_RETIRED = select(Pair.id).where(Pair.retired_at.is_not(None))
_IS_IN_USE = and_(
    Step.pair_id.not_in(_RETIRED), or_(Step.second_pair_id.is_(None), Step.second_pair_id.not_in(_RETIRED))
)
IS_ANALYSED = and_(IS_COMPLETED, Step.kind.in_([Kind.RATING, Kind.REPEAT]), _IS_IN_USE)
TRIAL = Step.position - Participation.n_calibration


@dataclass(frozen=True, slots=True)
class SessionSummary:
    """One session. `expired` marks an active one that was abandoned; trials include repeats and checks."""

    id: int
    observer: str
    person: str | None
    attempt: str | None
    batch: str | None
    status: str
    arm: str | None
    expired: bool
    holds_place: bool
    replaced: bool
    trials_done: int
    trials_total: int
    started_at: float
    last_seen_at: float
    completed_at: float | None
    consent: str
    instructions: str
    window_width: int
    window_height: int
    answers_before: dict[str, Any] | None
    answers: dict[str, Any]
    comment: str
    failed_checks: int

    @property
    def outcome(self) -> str:
        """The status, with active sessions divided into "in progress" and "dropped out"."""
        if self.status == Status.ACTIVE:
            return "dropped out" if self.expired else "in progress"
        return self.status

    @property
    def can_be_replaced(self) -> bool:
        """Whether its place can be reopened."""
        return self.status == Status.COMPLETED and not self.replaced

    @property
    def minutes(self) -> float:
        """From consent to the last rating."""
        return ((self.completed_at or self.last_seen_at) - self.started_at) / 60


def presentations(*columns: object) -> Select:
    """Columns from every stored response of a real participant, joined to its step and session."""
    return (
        select(*columns)  # type: ignore[call-overload]
        .select_from(Response)
        .join(Step)
        .join(Participation, Participation.id == Response.session_id)
        .where(~Participation.preview)
    )


def retired_items(db: Session) -> dict[str, str]:
    """Why each retired item was retired, by its name."""
    query = select(Pair.item, Pair.retired_reason).where(Pair.retired_at.is_not(None)).order_by(Pair.id)
    return {item: reason or "" for item, reason in db.execute(query)}


def has_ratings(db: Session) -> bool:
    """Whether anyone but a previewer has done a trial."""
    return db.scalar(presentations(Response.position).where(TRIAL > 0).limit(1)) is not None


def summarise_sessions(db: Session, limits: Enrolment, *conditions: ColumnElement[bool]) -> list[SessionSummary]:
    """Every session but previews, oldest first."""
    own_trials = (Response.session_id == Participation.id, Response.position > Participation.n_calibration)
    derived = {
        "expired": case((is_expired(limits), True), else_=False),
        "holds_place": Participation.held_place_id.is_not(None),
        "trials_done": select(func.count()).where(*own_trials).scalar_subquery(),
        "trials_total": Participation.n_steps - Participation.n_calibration,
    }
    names = [name for name in SessionSummary.__annotations__ if name != "failed_checks"]
    columns = [derived[name] if name in derived else getattr(Participation, name) for name in names]
    query = select(*columns).where(~Participation.preview, *conditions).order_by(Participation.id)
    failed = failed_checks(db, *conditions)
    return [SessionSummary(*row, failed[row.id]) for row in db.execute(query)]  # type: ignore[call-arg]


def questionnaire_reader(settings: Settings) -> Callable[[dict | None, dict], dict[str, Column]]:
    """Gives a session's answers, before and after, as columns by name. Many sessions answer alike, so it remembers."""

    @lru_cache(1024)
    def columns(answers: str) -> dict[str, Column]:
        return {column.name: column for column in settings.questionnaire.columns(*json.loads(answers))}

    return lambda before, after: columns(json.dumps([before, after]))


def failed_checks(db: Session, *conditions: ColumnElement[bool]) -> Counter[int]:
    """By session. Gold items count until they are retired, and practice does not."""
    query = (
        select(Step.session_id, Response.answers, Step.expected).select_from(Step).join(Response).join(Participation)
    )
    counts = or_(Step.kind == Kind.CHECK, and_(Step.kind == Kind.GOLD, _IS_IN_USE))
    checks = db.connection().execute(query.where(Step.expected.is_not(None), counts, *conditions))
    return Counter(session for session, answers, expected in checks if not passes(expected or {}, answers))
