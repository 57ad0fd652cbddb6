"""The researcher's pages. They show observer codes, and never a platform id."""

import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, abort, flash, make_response, render_template, request
from sqlalchemy import select

from retouchlab_inputs.errors import InputError
from retouchlab_server.exporting.presentations import events_file
from retouchlab_server.monitoring.progress import Progress, current_quality, flow_by_arm, study_progress
from retouchlab_server.monitoring.steps import steps_taken
from retouchlab_server.storage.models import Event, Participation, State
from retouchlab_server.study import Study
from retouchlab_server.study.administration import set_state
from retouchlab_server.study.summaries import summarise_sessions
from retouchlab_server.web.login import Login

if TYPE_CHECKING:
    from retouchlab_server.monitoring.quality import Quality

LISTS = ("sessions", "pairs", "flagged", "comments", "log")
PLATFORM_SECONDS = 3


class Dashboard:
    """Analysis and recruiting are imported on first use, so that a server with no one watching stays small."""

    def __init__(self, study: Study, login: Login, *, preview_only: bool) -> None:
        self._study, self._login, self._preview_only = study, login, preview_only
        # One thread does all of it, so that each run reuses the memory of the last.
        self._analysis_thread = ThreadPoolExecutor(max_workers=1)
        self._platform_thread = ThreadPoolExecutor(max_workers=1)
        self._cached_quality: tuple[object, Quality | None] | None = None

    def blueprint(self) -> Blueprint:
        # Every address is one level deep, so that the same relative links work on every page.
        pages = Blueprint("dashboard", __name__, url_prefix="/dashboard")
        pages.before_request(self._require_login)
        pages.add_app_template_filter(_clock_time, "clock_time")
        pages.get("")(self.without_slash)
        pages.get("/")(self.overview)
        pages.get(f"/<any({', '.join(LISTS)}):name>")(self.listing)
        pages.get("/session")(self.session)
        pages.get("/<name>.csv")(self.download)
        for view in (self.login, self.logout, self.state):
            pages.post(view.__name__)(view)
        return pages

    def without_slash(self) -> Response:
        return _redirect("dashboard/")

    def login(self) -> Response:
        if not self._login.log_in(request.form.get("secret", "")):
            return make_response(render_template("login.html", failed=True), 403)
        return _redirect("./")

    def logout(self) -> Response:
        self._login.log_out()
        return _redirect("./")

    def overview(self) -> str:
        progress = study_progress(self._study)
        spread = sorted(Counter(progress.coverage.values()).items())
        lists, settings = self._lists(progress), self._study.served_settings()
        flow, asked = flow_by_arm(progress, lists["quality"]), settings.protocol.asked
        return self._render(
            "overview.html", spread=spread, flow=flow, asked=asked, events_file=events_file(settings), **lists
        )

    def listing(self, name: str) -> str:
        return self._render("listing.html", name=name, **self._lists(study_progress(self._study)))

    def session(self) -> str:
        is_theirs = Participation.observer == request.args.get("observer", "").replace("\0", "")
        settings = self._study.served_settings()
        with self._study.database.read() as db:
            found = summarise_sessions(db, settings.enrolment, is_theirs)
            steps = steps_taken(db, settings, is_theirs)
        if not found:
            abort(404, "This study has no such session. It may have been erased.")
        times = sorted(step.response_ms for step in steps)
        # One long break must not squash every other trial into a sliver.
        span_ms = max(1.5 * times[len(times) * 9 // 10], 1000) if times else 0
        columns = settings.questionnaire.columns(found[0].answers_before, found[0].answers)
        answers = [column for column in columns if column.value is not None]
        return self._render(
            "session.html", summary=found[0], steps=steps, span_ms=span_ms, answers=answers, protocol=settings.protocol
        )

    def state(self) -> Response | str:
        """Pause or resume. The page may be older than a `close`, so the study's own state decides what is asked."""
        state = request.form.get("state", "")
        if state not in (State.OPEN, State.PAUSED):
            abort(400)
        if self._study.state() == State.CLOSED and "reopen" not in request.form:
            return self._render("reopen.html") if state == State.OPEN else _redirect("./")
        for note in self._change_state(state):
            flash(note)
        return _redirect("./")

    def download(self, name: str) -> Response:
        from retouchlab_server.exporting.tables import tables

        def content() -> Iterator[bytes]:
            with self._study.database.read() as db:
                offered = {table.name: table for table in tables(db, self._study.served_settings())}
                table = offered.get(f"{name}.csv") or abort(404)
                yield b""
                yield from table.csv_chunks()

        chunks = content()
        next(chunks)  # Finds the table while a refusal can still be sent.
        return Response(chunks, mimetype="text/csv", headers={"Content-Disposition": "attachment"})

    def _change_state(self, state: str) -> list[str]:
        from retouchlab_server.recruiting.pausing import tell_platform

        try:
            set_state(self._study, state)
            return self._platform_thread.submit(tell_platform, self._study).result(PLATFORM_SECONDS)
        except InputError as error:
            return [str(error)]
        except TimeoutError:
            return [
                f"The study is {state} here, but the platform has not answered yet. We keep trying for a while; "
                f"please check that it is {state} there too."
            ]

    def _require_login(self) -> Response | None:
        if request.endpoint in ("dashboard.login", "dashboard.without_slash"):
            return None
        if not self._login.is_logged_in():
            return make_response(render_template("login.html"), 401)
        self._login.check_form()
        return None

    def _render(self, template: str, **context: Any) -> str:
        return render_template(template, study=self._study, preview_only=self._preview_only, **context)

    def _lists(self, progress: Progress) -> dict[str, Any]:
        with self._study.database.read() as db:
            events = db.scalars(select(Event).order_by(Event.id.desc())).all()
        return {
            "progress": progress,
            "quality": self._analysis_thread.submit(self._quality, progress).result(),
            "events": events,
        }

    def _quality(self, progress: Progress) -> "Quality | None":
        """Worked out again only when the data have changed."""
        completed = [session.observer for session in progress.sessions if session.outcome == "completed"]
        data = (completed, list(progress.coverage))
        if self._cached_quality is None or self._cached_quality[0] != data:
            self._cached_quality = (data, current_quality(self._study, progress))
        return self._cached_quality[1]


def _redirect(relative: str) -> Response:
    return Response(status=303, headers={"Location": relative})


def _clock_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(seconds))
