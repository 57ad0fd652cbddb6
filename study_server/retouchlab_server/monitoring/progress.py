"""How far a study has got."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation.places import IS_RATED
from retouchlab_server.storage.models import Kind, Pair, Participation, Place, Status, Step, StudyRecord
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import IS_COMPLETED, SessionSummary, summarise_sessions

if TYPE_CHECKING:
    from retouchlab_server.monitoring.quality import Quality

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


def current_quality(study: Study, progress: Progress) -> "Quality | None":
    """None until a session is completed, which spares an idle study the loading of pandas."""
    if not progress.outcomes["completed"]:
        return None
    from retouchlab_server.monitoring.quality import assess

    return assess(study)


def describe_status(study: Study) -> dict[str, Any]:
    """Progress and the quality of the ratings so far, as `retouchlab status --json` gives them."""
    progress = study_progress(study)
    quality = current_quality(study, progress)
    excluded = quality.excluded if quality else {}
    counts = progress.coverage.values()
    return {
        "title": study.settings.title,
        "simulated": study.simulated,
        "state": progress.state,
        "places": {
            "total": progress.places_total,
            "completed": progress.places_completed,
            "in_progress": progress.places_in_progress,
            "remaining": progress.places_remaining,
        },
        "sessions": progress.outcomes,
        "pairs": {
            "total": len(counts),
            "quota": progress.quota,
            "at_quota": progress.pairs_at_quota,
            "fewest": min(counts),
            "most": max(counts),
        },
        "median_minutes": progress.median_minutes,
        "hourly_pay": progress.hourly_pay,
        "currency": study.settings.recruiting.currency,
        "reliability": vars(quality.reliability) if quality and quality.reliability else None,
        "excluded": excluded,
        "not_replaced": [s.observer for s in progress.sessions if s.observer in excluded and not s.replaced],
        "flagged": quality.flagged if quality else {},
        "coverage": progress.coverage,
    }
