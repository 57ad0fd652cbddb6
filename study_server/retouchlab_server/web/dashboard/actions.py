"""What the dashboard can do. Each action calls the function that its command calls, which also writes the log.

One that cannot be undone has a page of its own: asking for it says what will happen, and posting to it confirms.
"""

import base64
import mimetypes
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

from flask import Response, abort, flash, make_response, request
from werkzeug.utils import secure_filename

from retouchlab_inputs.errors import InputError, counted
from retouchlab_server.monitoring.progress import study_progress, to_replace
from retouchlab_server.recruiting.accounting.balances import pays_people
from retouchlab_server.recruiting.money import to_minor
from retouchlab_server.storage.models import State
from retouchlab_server.study.administration import count_ratings, find_pairs, reopen_places, retire_pairs, set_state
from retouchlab_server.web.dashboard.desk import Desk, redirect

PLATFORM_SECONDS = 3
REFUSED = 422
MOST_NOTES = 10


class Actions:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._platform_thread = ThreadPoolExecutor(max_workers=1)

    def state(self) -> Response | str:
        """Pause or resume. The page may be older than a `close`, so the study's own state decides what is asked."""
        state = request.form.get("state", "")
        if state not in (State.OPEN, State.PAUSED):
            abort(400)
        if self._desk.study.state() == State.CLOSED and "reopen" not in request.form:
            return self._desk.render("resume.html") if state == State.OPEN else redirect("./")
        return _done(*self._change_state(state))

    def retire(self) -> Response:
        study, problem = self._desk.study, None
        with study.database.read() as db:
            try:
                [pair] = find_pairs(db, [request.args.get("item", "")])
            except InputError as error:
                abort(404, str(error))
            ratings = count_ratings(db, pair)
        if request.method == "POST":
            try:
                self._desk.run(retire_pairs, [pair.item], _typed("reason"))
                return _done(f"Retired {pair.item}. Sessions that begin from now on leave it out.")
            except InputError as error:
                problem = str(error)
        stimuli = {"Before": pair.before_stimulus, "After": pair.after_stimulus}
        photos = {name: _inline(study.folder / path) for name, path in stimuli.items() if path}
        return self._ask("retire.html", problem, pair=pair, ratings=ratings, photos=photos)

    def reopen(self) -> Response:
        """Only the observers who were on the page are replaced, whoever has been excluded since."""
        if request.method == "POST":
            freed = self._desk.run(reopen_places, [name.replace("\0", "") for name in request.form.getlist("observer")])
            needed = counted(self._desk.run(study_progress).places_remaining, "more observer")
            return _done(f"Reopened {counted(len(freed), 'place')}. The study needs {needed}.")
        quality, _ = self._desk.screened()
        progress = self._desk.run(study_progress)
        replaceable = {each.observer for each in progress.sessions if each.can_be_replaced}
        named = [observer for observer in request.args.getlist("observer") if observer in replaceable]
        observers = named if "observer" in request.args else to_replace(progress, quality)
        return self._ask(
            "reopen.html",
            observers=observers,
            excluded=quality.excluded if quality else {},
            state=progress.state,
            is_paid=pays_people(self._desk.study),
            cost=len(observers) * to_minor(self._desk.study.settings.recruiting.reward),
        )

    def erase(self) -> Response:
        """A platform id is only ever posted, so that it reaches no history or proxy's log."""
        from retouchlab_server.participants import erasure

        if not (who := _typed("who") or request.args.get("observer", "").replace("\0", "")):
            return self._ask("erase.html")
        try:
            person = self._desk.run(erasure.find_person, who)
            if "confirmed" in request.form:
                beyond, notes = self._desk.run(erasure.erase_participant, person)
                return _done("The participant is erased.", *notes, *erasure.describe_beyond(self._desk.study, beyond))
        except InputError as error:
            return self._ask("erase.html", str(error))
        if person.observer and request.method == "POST":
            return redirect(f"erase?{urlencode({'observer': person.observer})}")
        return self._ask("erase.html", person=person, effects=self._desk.run(erasure.effects_of_erasing, person))

    def export(self) -> Response:
        from retouchlab_server.exporting.writing import export_for_download

        # A link has no token, and a site on another port of this host would be sent the cookie.
        if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            abort(403, "The data can be downloaded only from the dashboard itself.")
        study = self._desk.study
        name = secure_filename(f"{study.folder.name}-{time.strftime('%Y-%m-%d', time.gmtime())}.zip")
        headers = {"Content-Disposition": f"attachment; filename={name}"}
        return Response(export_for_download(study), mimetype="application/zip", headers=headers)

    def _ask(self, template: str, problem: str | None = None, **context: object) -> Response:
        return make_response(self._desk.render(template, problem=problem, **context), REFUSED if problem else 200)

    def _change_state(self, state: str) -> list[str]:
        from retouchlab_server.recruiting.pausing import tell_platform

        try:
            set_state(self._desk.study, state)
            return self._platform_thread.submit(tell_platform, self._desk.study).result(PLATFORM_SECONDS)
        except InputError as error:
            return [str(error)]
        except TimeoutError:
            return [
                f"The study is {state} here, but the platform has not answered yet. We keep trying for a while; "
                f"please check that it is {state} there too."
            ]


def _done(*notes: str) -> Response:
    """Back to the overview, with notes. They travel in the cookie, which holds few."""
    for note in notes[:MOST_NOTES]:
        flash(note)
    if notes[MOST_NOTES:]:
        flash(f"`retouchlab status` names {len(notes) - MOST_NOTES:,} more.")
    return redirect("./")


def _typed(field: str) -> str:
    return request.form.get(field, "").replace("\0", "").strip()


def _inline(path: Path) -> str:
    """Our pages load no image by its address. A lost one must not stop its pair from being retired."""
    content = path.read_bytes() if path.is_file() else b""
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(content).decode()}"
