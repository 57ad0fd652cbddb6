"""How far a study has got."""

import statistics
from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from retouchlab_server.models import Kind, Pair, Participation, Place, Status, Step, StudyRecord
from retouchlab_server.places import IS_RATED
from retouchlab_server.study import Study
from retouchlab_server.summaries import IS_COMPLETED, SessionSummary, summarise_sessions

OUTCOMES = ("completed", "in progress", "dropped out", "quit", "withdrawn")


@dataclass(frozen=True)
class Progress:
    """`coverage` gives each pair's ratings from completed sessions, less repeats and observers who were replaced."""

    state: str
    quota: int
    places_total: int
    places_completed: int
    places_in_progress: int
    outcomes: dict[str, int]
    median_minutes: float | None
    hourly_pay: float | None
    coverage: dict[str, int] = field(repr=False)
    sessions: list[SessionSummary] = field(repr=False)

    @property
    def places_remaining(self) -> int:
        """Places that nobody has completed yet."""
        return self.places_total - self.places_completed

    @property
    def pairs_at_quota(self) -> int:
        return sum(count >= self.quota for count in self.coverage.values())


def study_progress(study: Study) -> Progress:
    """The study at this moment. Previews count for nothing."""
    with study.database.read() as db:
        record = db.get_one(StudyRecord, 1)
        sessions = summarise_sessions(db, study.settings.enrolment)
        places_total = db.scalar(select(func.count()).select_from(Place)) or 0
        coverage = _coverage(db)
    outcomes = Counter(session.outcome for session in sessions)
    holders = Counter(session.outcome for session in sessions if session.holds_place)
    minutes = [session.minutes for session in sessions if session.status == Status.COMPLETED]
    median = statistics.median(minutes) if minutes else None
    reward = float(study.settings.recruiting.reward)
    return Progress(
        state=record.state,
        quota=record.planned_quota,
        places_total=places_total,
        places_completed=holders["completed"],
        places_in_progress=holders["in progress"],
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES},
        median_minutes=median,
        hourly_pay=60 * reward / median if reward and median else None,
        coverage=coverage,
        sessions=sessions,
    )


def _coverage(db: Session) -> dict[str, int]:
    counted = (IS_COMPLETED, ~Participation.replaced, Step.kind == Kind.RATING)
    query = select(Step.pair_id, func.count()).join(Participation).where(*counted).group_by(Step.pair_id)
    counts = dict(db.execute(query).all())
    pairs = db.execute(select(Pair.id, Pair.item).where(IS_RATED).order_by(Pair.id))
    return {item: counts.get(pair_id, 0) for pair_id, item in pairs}
