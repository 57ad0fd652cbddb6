"""What each session amounts to, and which presentations count as data."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, and_, case, func, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation.places import is_expired
from retouchlab_server.settings.tables import Enrolment
from retouchlab_server.storage.models import Kind, Pair, Participation, Response, Status, Step

IS_COMPLETED = and_(Participation.status == Status.COMPLETED, ~Participation.preview)
IS_ANALYSED = and_(IS_COMPLETED, Step.kind.in_([Kind.RATING, Kind.REPEAT]), Pair.retired_at.is_(None))
TRIAL = Step.position - Participation.n_calibration


@dataclass(frozen=True)
class SessionSummary:
    """One session. `expired` marks an active one that was abandoned; trials include repeats and attention checks."""

    id: int
    observer: str
    person: str | None
    attempt: str | None
    batch: str | None
    status: str
    expired: bool
    holds_place: bool
    replaced: bool
    trials_done: int
    trials_total: int
    failed_checks: int
    started_at: float
    last_seen_at: float
    completed_at: float | None
    consent: str
    instructions: str
    window_width: int
    window_height: int
    answers: dict[str, str]
    comment: str

    @property
    def outcome(self) -> str:
        """The status, with active sessions divided into "in progress" and "dropped out"."""
        if self.status == Status.ACTIVE:
            return "dropped out" if self.expired else "in progress"
        return self.status

    @property
    def minutes(self) -> float:
        """From consent to the last rating."""
        return ((self.completed_at or self.last_seen_at) - self.started_at) / 60


def presentations(*columns: object) -> Select:
    """Columns from every stored response of a real participant, joined to its step, pair and session."""
    return (
        select(*columns)  # type: ignore[call-overload]
        .select_from(Response)
        .join(Step)
        .join(Participation, Participation.id == Response.session_id)
        .join(Pair)
        .where(~Participation.preview)
    )


def has_ratings(db: Session) -> bool:
    """Whether anyone but a previewer has rated a pair."""
    return db.scalar(presentations(Response.position).where(Response.rating.is_not(None)).limit(1)) is not None


def summarise_sessions(db: Session, limits: Enrolment, *conditions: ColumnElement[bool]) -> list[SessionSummary]:
    """Every session but previews, oldest first."""
    own = Response.session_id == Participation.id
    failed = (Step.session_id == Participation.id, Response.rating != Step.instructed_rating)
    derived = {
        "expired": case((is_expired(limits), True), else_=False),
        "holds_place": Participation.held_place_id.is_not(None),
        "trials_done": select(func.count(Response.rating)).where(own).scalar_subquery(),
        "trials_total": Participation.n_steps - Participation.n_calibration,
        "failed_checks": select(func.count()).select_from(Step).join(Response).where(*failed).scalar_subquery(),
    }
    columns = [
        derived[name] if name in derived else getattr(Participation, name) for name in SessionSummary.__annotations__
    ]
    query = select(*columns).where(~Participation.preview, *conditions).order_by(Participation.id)
    return [SessionSummary(*row) for row in db.execute(query)]
