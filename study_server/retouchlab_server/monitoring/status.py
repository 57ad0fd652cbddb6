"""Everything that is watched, as plain values."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sqlalchemy import exists, select

from retouchlab_server.monitoring.alerts import alerts
from retouchlab_server.monitoring.coverage import study_coverage
from retouchlab_server.monitoring.progress import flow_by_arm, study_progress, to_replace
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import IS_COMPLETED

if TYPE_CHECKING:
    from retouchlab_server.monitoring.quality import Quality


def current_quality(study: Study) -> "Quality | None":
    """None until a session is completed, which spares an idle study the loading of pandas."""
    with study.database.read() as db:
        if not db.scalar(select(exists().where(IS_COMPLETED))):
            return None
    from retouchlab_server.monitoring.quality import assess

    return assess(study)


def describe_status(study: Study) -> dict[str, Any]:
    """Progress and the quality of the ratings so far, as `retouchlab status --json` gives them."""
    progress, quality = study_progress(study), current_quality(study)
    coverage = study_coverage(study, quality)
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
        "pairs": {"unit": coverage.unit, "quota": coverage.quota, **coverage.overall},
        "conditions": coverage.groups,
        "retired": coverage.retired,
        "median_minutes": progress.median_minutes,
        "hourly_pay": progress.hourly_pay,
        "currency": study.settings.recruiting.currency,
        "reliability": next(iter(questions.values()))["reliability"] if len(questions) == 1 else None,
        "questions": questions,
        "excluded": quality.excluded if quality else {},
        "not_replaced": to_replace(progress, quality),
        "flagged": quality.flagged if quality else {},
        "coverage": coverage.by_name,
        "warnings": alerts(study, progress),
    }
