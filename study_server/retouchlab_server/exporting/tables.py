"""Each exported table: its columns, their meanings, and where its rows come from."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, Select, case, literal, select
from sqlalchemy.orm import Session

from retouchlab_inputs.spreadsheets import guard
from retouchlab_server.storage.models import Event, Kind, Pair, Participation, Response, ShownText, Step
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import (
    INSTRUCTED,
    IS_ANALYSED,
    RATING,
    TOGGLES,
    TRIAL,
    presentations,
    summarise_sessions,
)

ROWS_PER_CHUNK = 2000
Columns = dict[str, tuple[Any, str]]
OBSERVER = (Participation.observer, "A random code for one person's session.")
ITEM = (Pair.item, "The pair's name.")
TRIAL_NUMBER = (TRIAL, "Place in the session, from 1. Calibration comes before, so it counts up to 0.")


@dataclass(frozen=True)
class Table:
    """One file. Its rows are read only as they are written, so its size does not matter."""

    name: str
    meanings: dict[str, str]
    rows: Callable[[Session], Iterable[Sequence[object]]]

    def csv_chunks(self, db: Session) -> Iterator[bytes]:
        """The file's content, piece by piece."""
        rows = iter(self.rows(db))
        chunk: list[Sequence[object]] = [list(self.meanings)]
        while chunk:
            text = io.StringIO()
            cells = ([guard(cell) if type(cell) is str else cell for cell in row] for row in chunk)
            csv.writer(text).writerows(cells)
            yield text.getvalue().encode()
            chunk = list(islice(rows, ROWS_PER_CHUNK))


def tables(study: Study, *, shareable: bool = False, with_ids: bool = False) -> list[Table]:
    """The tables of an export. A shareable one has no comment, log or clock time, any of which could name someone."""
    found = [
        _presentations("ratings.csv", IS_ANALYSED, study.simulated),
        _toggles("toggles.csv", IS_ANALYSED),
        _presentations("other_presentations.csv", ~IS_ANALYSED, study.simulated),
        _toggles("other_toggles.csv", ~IS_ANALYSED),
        _observers(study, with_times=not shareable),
        _pairs(with_reasons=not shareable),
        _texts(),
    ]
    if not shareable:
        found += [_comments(), _events()]
    if with_ids:
        found.append(_ids())
    entries = [(table.name, *column) for table in found for column in table.meanings.items()]
    return [*found, Table("codebook.csv", dict.fromkeys(["file", "column", "meaning"], ""), lambda _: entries)]


def iso_time(seconds: float | None) -> str | None:
    """A stored time as ISO 8601, in UTC."""
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _queried(name: str, columns: Columns, query: Callable[..., Select]) -> Table:
    statement = query(*(expression for expression, _ in columns.values()))
    return Table(name, {column: meaning for column, (_, meaning) in columns.items()}, lambda db: _stream(db, statement))


def _stream(db: Session, statement: Select) -> Iterator[Any]:
    for rows in db.connection().execute(statement.execution_options(yield_per=ROWS_PER_CHUNK)).partitions():
        yield from rows


def _in_order(which: ColumnElement[bool], *columns: object) -> Select:
    return presentations(*columns).where(which).order_by(Response.session_id, Response.position)


def _presentations(name: str, which: ColumnElement[bool], simulated: bool) -> Table:
    columns: Columns = {
        "observer": OBSERVER,
        "item": ITEM,
        "trial": TRIAL_NUMBER,
        "rating": (RATING, "The answer, on the scale in study.json. Empty for calibration."),
        "toggles": (TOGGLES, "Times that the photo was switched."),
        "response_ms": (Response.response_ms, "Milliseconds from the photo's appearance to the answer."),
        "kind": (Step.kind, f"One of {', '.join(Kind)}. A rating is the observer's first of that pair."),
        "first_image": (case((Step.before_first, "before"), else_="after"), "The photo that was shown first."),
        "drawn_width": (Response.drawn_width, "The photo's width on the screen, in CSS pixels."),
        "drawn_height": (Response.drawn_height, "Its height."),
        "pixel_ratio": (Response.pixel_ratio, "Screen pixels per CSS pixel, the browser's zoom included."),
        "focus_losses": (Response.focus_losses, "Times that the window lost focus."),
        "unfocused_ms": (Response.unfocused_ms, "Milliseconds spent without focus."),
        "simulated": (literal(simulated), "True if a program gave this answer, and not a person."),
    }
    if which is not IS_ANALYSED:
        columns["instructed_rating"] = (INSTRUCTED, "The answer that an attention check asked for.")
    return _queried(name, columns, lambda *selected: _in_order(which, *selected))


def _toggles(name: str, which: ColumnElement[bool]) -> Table:
    def rows(db: Session) -> Iterator[tuple]:
        query = _in_order(
            which, Participation.observer, Pair.item, TRIAL, Step.before_first, Response.trace["toggle_ms"]
        )
        for observer, item, trial, before_first, times in _stream(db, query):
            for number, time in enumerate(times, start=1):
                yield observer, item, trial, number, time, "after" if number % 2 == before_first else "before"

    meanings = {
        "observer": OBSERVER[1],
        "item": ITEM[1],
        "trial": TRIAL_NUMBER[1],
        "toggle": "Its number within the trial, from 1.",
        "time_ms": "Milliseconds since the first photo appeared, on the browser's monotonic clock.",
        "shown": "The photo that it brought up: before or after.",
    }
    return Table(name, meanings, rows)


def _observers(study: Study, *, with_times: bool) -> Table:
    columns: Columns = {
        "observer": (lambda s: s.observer, OBSERVER[1]),
        "status": (lambda s: s.outcome, "Completed, in progress, dropped out, quit or withdrawn."),
        "minutes": (lambda s: s.minutes, "From consent to the last answer."),
        "trials_done": (lambda s: s.trials_done, "Trials that are stored, attention checks included."),
        "failed_checks": (lambda s: s.failed_checks, "Attention checks answered wrongly."),
        "replaced": (lambda s: s.replaced, "True if the place was offered again after screening."),
        "window_width": (lambda s: s.window_width, "The browser window's width at consent, in CSS pixels."),
        "window_height": (lambda s: s.window_height, "Its height."),
        "consent": (lambda s: s.consent, "The consent form that was accepted, as named in texts.csv."),
        "instructions": (lambda s: s.instructions, "The instructions that were shown, likewise."),
    }
    if with_times:
        columns["consented_at"] = (lambda s: iso_time(s.started_at), "When consent was given, and adulthood affirmed.")
        columns["completed_at"] = (lambda s: iso_time(s.completed_at), "When the session was completed.")
    with study.database.read() as db:
        asked = {
            name: "A question that is no longer asked."
            for row in db.scalars(select(Participation.answers))
            for name in row
        }
    for name, text in (asked | {q.name: q.text for q in study.settings.questionnaire.questions}).items():
        columns[f"answer_{name}"] = (lambda s, name=name: s.answers.get(name), text)

    def rows(db: Session) -> Iterator[list]:
        for session in summarise_sessions(db, study.settings.enrolment):
            yield [read(session) for read, _ in columns.values()]

    return Table("observers.csv", {name: meaning for name, (_, meaning) in columns.items()}, rows)


def _pairs(*, with_reasons: bool) -> Table:
    columns: Columns = {
        "item": ITEM,
        "group": (Pair.group, "Pairs of one group, such as one person, stay together in validation."),
        "before": (Pair.before, "The original, relative to the study's folder. Its name is its SHA-256."),
        "after": (Pair.after, "The retouched photo, likewise."),
        "mask": (Pair.mask, "The researcher's own mask of regions, if any."),
        "person": (Pair.person, "Whom to measure, counted from 1 at the left. Empty means whoever was retouched."),
        "before_stimulus": (Pair.before_stimulus, "The image that was shown for the original."),
        "after_stimulus": (Pair.after_stimulus, "The image that was shown for the retouched photo."),
        "width": (Pair.width, "Width of both, in pixels."),
        "height": (Pair.height, "Their height."),
        "rated": (Pair.rated, "False for a pair that serves only for calibration."),
        "calibration": (Pair.calibrates, "True if every observer viewed it first."),
        "anchor": (Pair.anchor, "True if an earlier study had it rated too."),
        "retired": (Pair.retired_at.is_not(None), "True if it was retired. Its ratings are then not analysed."),
    }
    if with_reasons:
        columns["retired_reason"] = (Pair.retired_reason, "Why it was retired.")
    return _queried("pairs.csv", columns, lambda *selected: select(*selected).order_by(Pair.id))


def _texts() -> Table:
    columns: Columns = {
        "sha256": (ShownText.sha256, "The text's hash, by which observers.csv names it."),
        "markdown": (ShownText.markdown, "The text."),
    }
    shown = select(Participation.consent).where(~Participation.preview)
    shown_too = select(Participation.instructions).where(~Participation.preview)
    is_used = ShownText.sha256.in_(shown.union(shown_too))
    return _queried("texts.csv", columns, lambda *selected: select(*selected).where(is_used))


def _comments() -> Table:
    columns: Columns = {"observer": OBSERVER, "comment": (Participation.comment, "What they wrote at the end.")}
    return _queried(
        "comments.csv", columns, lambda *selected: _of_sessions(*selected).where(Participation.comment != "")
    )


def _ids() -> Table:
    columns: Columns = {
        "observer": OBSERVER,
        "person": (Participation.person, "The participant's id on the platform."),
        "attempt": (Participation.attempt, "The platform's id for the submission or assignment."),
        "batch": (Participation.batch, "The platform's id for the study or HIT."),
    }
    return _queried("ids.csv", columns, _of_sessions)


def _of_sessions(*columns: Any) -> Select:
    return select(*columns).where(~Participation.preview).order_by(Participation.id)


def _events() -> Table:
    def rows(db: Session) -> Iterator[tuple]:
        return ((iso_time(e.at), e.action, e.detail) for e in db.scalars(select(Event).order_by(Event.id)))

    return Table(
        "events.csv",
        {
            "at": "When.",
            "action": "What the researcher did.",
            "detail": "To what. An erased session is named by a hash of its code.",
        },
        rows,
    )
