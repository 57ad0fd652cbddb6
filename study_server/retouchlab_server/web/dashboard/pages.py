"""The pages that only show."""

from typing import Any

from flask import abort, request
from sqlalchemy import select

from retouchlab_server.monitoring.alerts import alerts, failure_to_store
from retouchlab_server.monitoring.progress import flow_by_arm, study_progress, to_replace
from retouchlab_server.monitoring.steps import steps_taken
from retouchlab_server.recruiting.accounting.balances import pays_people
from retouchlab_server.storage.models import Event, Participation
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import retired_items, summarise_sessions
from retouchlab_server.web.dashboard.desk import Desk

LISTS = ("sessions", "pairs", "retired", "flagged", "pay", "comments", "log")


class Pages:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def overview(self) -> str:
        lists, study = self._lists(), self._desk.study
        progress, quality = lists["progress"], lists["quality"]
        return self._desk.render(
            "overview.html",
            alerts=failure_to_store(study) or alerts(study, progress),
            flow=flow_by_arm(progress, quality),
            to_replace=to_replace(progress, quality),
            asked=study.served_settings().protocol.asked,
            **lists,
        )

    def listing(self, name: str) -> str:
        page, wanted = request.args.get("page", 1, type=int), request.args.get("find", "").strip()
        return self._desk.render("listing.html", name=name, page=page, wanted=wanted, **self._lists())

    def session(self) -> str:
        is_theirs = Participation.observer == request.args.get("observer", "").replace("\0", "")
        study = self._desk.study
        settings = study.served_settings()
        with study.database.read() as db:
            found = summarise_sessions(db, settings.enrolment, is_theirs)
            steps, retired = steps_taken(db, settings, is_theirs), retired_items(db)
        if not found:
            abort(404, "This study has no such session. It may have been erased.")
        times = sorted(step.response_ms for step in steps)
        # One long break must not squash every other trial into a sliver.
        span_ms = max(1.5 * times[len(times) * 9 // 10], 1000) if times else 0
        columns = settings.questionnaire.columns(found[0].answers_before, found[0].answers)
        return self._desk.render(
            "session.html",
            summary=found[0],
            quality=self._desk.screened()[0],
            steps=steps,
            retired=retired,
            span_ms=span_ms,
            answers=[column for column in columns if column.value is not None],
            protocol=settings.protocol,
        )

    def _lists(self) -> dict[str, Any]:
        quality, coverage = self._desk.screened()
        return {"quality": quality, "coverage": coverage, **self._desk.run(_records)}


def _records(study: Study) -> dict[str, Any]:
    with study.database.read() as db:
        events = db.execute(select(Event.at, Event.action, Event.detail).order_by(Event.id.desc())).all()
    progress, pay = study_progress(study), []
    if is_paid := pays_people(study):
        from retouchlab_server.recruiting.payments.standing import standings  # It brings the platforms' clients.

        pay = standings(study, progress.sessions)
    return {"progress": progress, "events": events, "standings": pay, "is_paid": is_paid}
