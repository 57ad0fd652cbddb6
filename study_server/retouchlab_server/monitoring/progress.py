"""How far a study has got."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sqlalchemy import func, select

from retouchlab_server.storage.models import Place, Status, StudyRecord
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import SessionSummary, summarise_sessions

if TYPE_CHECKING:
    from retouchlab_server.monitoring.quality import Quality

OUTCOMES = ("completed", "in progress", "dropped out", "quit", "withdrawn")
FLOW = ("started", *OUTCOMES, "excluded")
NO_ARM_YET = "not drawn"


@dataclass(frozen=True)
class Progress:
    """The places, and what became of those who took them."""

    state: str
    arms: tuple[str, ...]
    places_total: int
    places_completed: int
    places_in_progress: int
    outcomes: dict[str, int]
    median_minutes: float | None
    hourly_pay: float | None
    sessions: list[SessionSummary] = field(repr=False)

    @property
    def places_remaining(self) -> int:
        """Places that nobody has completed yet."""
        return self.places_total - self.places_completed


def study_progress(study: Study) -> Progress:
    """The study at this moment. Previews count for nothing."""
    settings = study.served_settings()
    with study.database.read() as db:
        record = db.get_one(StudyRecord, 1)
        sessions = summarise_sessions(db, study.settings.enrolment)
        places_total = db.scalar(select(func.count()).select_from(Place)) or 0
    outcomes = Counter(session.outcome for session in sessions)
    holders = Counter(session.outcome for session in sessions if session.holds_place)
    minutes = [session.minutes for session in sessions if session.status == Status.COMPLETED]
    median = statistics.median(minutes) if minutes else None
    reward = float(study.settings.recruiting.reward)
    return Progress(
        state=record.state,
        arms=tuple(arm.name for arm in settings.design.arms),
        places_total=places_total,
        places_completed=holders["completed"],
        places_in_progress=holders["in progress"],
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES},
        median_minutes=median,
        hourly_pay=60 * reward / median if reward and median else None,
        sessions=sessions,
    )


def flow_by_arm(progress: Progress, quality: "Quality | None") -> dict[str, dict[str, int]]:
    """Who started in each arm, and what became of them. Places are refilled, which would hide uneven dropout."""
    flow = {arm: dict.fromkeys(FLOW, 0) for arm in progress.arms}
    for session in progress.sessions if flow else ():
        counts = flow.setdefault(session.arm or NO_ARM_YET, dict.fromkeys(FLOW, 0))
        counts["started"] += 1
        counts[session.outcome] += 1
        counts["excluded"] += bool(quality and session.observer in quality.excluded)
    return flow


def to_replace(progress: Progress, quality: "Quality | None") -> list[str]:
    """The excluded observers whose places have not been reopened."""
    excluded = quality.excluded if quality else {}
    return [
        session.observer for session in progress.sessions if session.observer in excluded and session.can_be_replaced
    ]
