"""How far a study has got."""

import statistics
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation.items import read_catalogue
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Kind, Participation, Place, Status, Step, StudyRecord
from retouchlab_server.study import Study
from retouchlab_server.study.items import item_noun
from retouchlab_server.study.summaries import IS_COMPLETED, SessionSummary, summarise_sessions

if TYPE_CHECKING:
    from retouchlab_server.monitoring.quality import Quality

OUTCOMES = ("completed", "in progress", "dropped out", "quit", "withdrawn")
FLOW = ("started", *OUTCOMES, "excluded")
NO_ARM_YET = "not drawn"


@dataclass(frozen=True)
class Progress:
    """`coverage` gives the ratings from completed sessions, less repeats and observers who were replaced.

    It has an entry for each `unit` in each arm: a pair, an image, or a comparison of two.
    """

    state: str
    unit: str
    arms: tuple[str, ...]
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
    settings = study.served_settings()
    with study.database.read() as db:
        record = db.get_one(StudyRecord, 1)
        sessions = summarise_sessions(db, study.settings.enrolment)
        places_total = db.scalar(select(func.count()).select_from(Place)) or 0
        coverage = _coverage(db, settings)
    outcomes = Counter(session.outcome for session in sessions)
    holders = Counter(session.outcome for session in sessions if session.holds_place)
    minutes = [session.minutes for session in sessions if session.status == Status.COMPLETED]
    median = statistics.median(minutes) if minutes else None
    reward = float(study.settings.recruiting.reward)
    return Progress(
        state=record.state,
        unit="comparison" if settings.design.compare_within else item_noun(settings),
        arms=tuple(arm.name for arm in settings.design.arms),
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


def _coverage(db: Session, settings: Settings) -> dict[str, int]:
    shown = (Participation.arm, Step.pair_id, Step.second_pair_id)
    counted = (IS_COMPLETED, ~Participation.replaced, Step.kind == Kind.RATING)
    query = select(*shown, func.count()).select_from(Step).join(Participation).where(*counted).group_by(*shown)
    catalogue = read_catalogue(db, settings)
    counts: Counter[tuple] = Counter()
    for arm, first, second, count in db.execute(query):
        counts[arm, catalogue.in_order((first,) if second is None else (first, second))] += count
    return {
        " vs ".join(catalogue.items[item].name for item in trial) + (f" ({arm})" if arm else ""): counts[arm, trial]
        for arm, pool in catalogue.pools.items()
        for trial in sorted(pool)
    }


def flow_by_arm(progress: Progress, quality: "Quality | None") -> dict[str, dict[str, int]]:
    """Who started in each arm, and what became of them. Places are refilled, which would hide uneven dropout."""
    flow = {arm: dict.fromkeys(FLOW, 0) for arm in progress.arms}
    for session in progress.sessions if flow else ():
        counts = flow.setdefault(session.arm or NO_ARM_YET, dict.fromkeys(FLOW, 0))
        counts["started"] += 1
        counts[session.outcome] += 1
        counts["excluded"] += bool(quality and session.observer in quality.excluded)
    return flow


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
    questions = {name: asdict(each) for name, each in quality.questions.items()} if quality else {}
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
        "arms": flow_by_arm(progress, quality),
        "pairs": {
            "unit": progress.unit,
            "total": len(counts),
            "quota": progress.quota,
            "at_quota": progress.pairs_at_quota,
            "fewest": min(counts, default=0),
            "most": max(counts, default=0),
        },
        "median_minutes": progress.median_minutes,
        "hourly_pay": progress.hourly_pay,
        "currency": study.settings.recruiting.currency,
        "reliability": next(iter(questions.values()))["reliability"] if len(questions) == 1 else None,
        "questions": questions,
        "excluded": excluded,
        "not_replaced": [s.observer for s in progress.sessions if s.observer in excluded and not s.replaced],
        "flagged": quality.flagged if quality else {},
        "coverage": progress.coverage,
    }
