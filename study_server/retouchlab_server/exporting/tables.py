"""Which tables an export has, and those that describe the study itself."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from retouchlab_server.exporting.presentations import presentation_tables
from retouchlab_server.exporting.sessions import SessionTables
from retouchlab_server.exporting.table import Columns, Table, iso_time, meanings_of
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Event, Pair, Participation, ShownText, StudyRecord
from retouchlab_server.study.items import FROM_THE_TABLE, is_rated, item_cells
from retouchlab_server.study.removal.sweeping import DOWNLOADED


def tables(db: Session, settings: Settings, *, shareable: bool = False, with_ids: bool = False) -> list[Table]:
    """The tables of an export, to be written while `db` is open.

    A shareable one has no free text, log or clock time, any of which could name someone.
    """
    sessions = SessionTables(db, settings)
    found = [
        *presentation_tables(db, settings, db.get_one(StudyRecord, 1).simulated),
        sessions.observers(with_times=not shareable),
        _pairs(db, settings.protocol, with_reasons=not shareable),
        _texts(db),
    ]
    if not shareable:
        found += [sessions.comments(), _events(db)]
    if with_ids:
        found.append(sessions.ids())
    entries = [(table.name, *column) for table in found for column in table.meanings.items()]
    return [*found, Table("codebook.csv", dict.fromkeys(["file", "column", "meaning"], ""), lambda: entries)]


def _pairs(db: Session, protocol: Protocol, *, with_reasons: bool) -> Table:
    columns: Columns = {
        "item": (lambda p: p.item, "The name of the pair, or of the single image."),
        "group": (lambda p: p.group, "Pairs of one group, such as one person, stay together in validation."),
        "before": (lambda p: p.before, "The original, relative to the study's folder. Its name is its SHA-256."),
        "after": (lambda p: p.after, "The retouched photo, likewise. A single image is here, and has no before."),
        "mask": (lambda p: p.mask, "The researcher's own mask of regions, if any."),
        "person": (lambda p: p.person, "Whom to measure, from 1 at the left. Empty means whoever was retouched."),
        "before_stimulus": (lambda p: p.before_stimulus, "The image that stands for the original."),
        "after_stimulus": (lambda p: p.after_stimulus, "The one for the retouched photo, or for the single image."),
        "width": (lambda p: p.width, "Width of both, in pixels."),
        "height": (lambda p: p.height, "Their height."),
        "rated": (lambda p: is_rated(p, protocol), "False if it serves only for calibration, practice or as gold."),
        "calibration": (lambda p: p.calibrates, "True if every observer viewed it first."),
        "anchor": (lambda p: p.anchor, "True if an earlier study had it rated too."),
        "retired": (lambda p: p.retired_at is not None, "True if it was retired. Its ratings are then not analysed."),
    }
    if with_reasons:
        columns["retired_reason"] = (lambda p: p.retired_reason, "Why it was retired.")
    further, cells = item_cells(db, protocol)

    def rows() -> Iterator[list]:
        for pair in db.scalars(select(Pair).order_by(Pair.id).execution_options(yield_per=500)):
            yield [*(read(pair) for read, _ in columns.values()), *cells[pair.id]]

    return Table("pairs.csv", meanings_of(columns) | dict.fromkeys(further, FROM_THE_TABLE), rows)


def _texts(db: Session) -> Table:
    shown = select(Participation.consent).where(~Participation.preview)
    shown_too = select(Participation.instructions).where(~Participation.preview)
    query = select(ShownText.sha256, ShownText.markdown).where(ShownText.sha256.in_(shown.union(shown_too)))
    meanings = {"sha256": "The text's hash, by which observers.csv names it.", "markdown": "The text."}
    return Table("texts.csv", meanings, lambda: db.execute(query))


def _events(db: Session) -> Table:
    def rows() -> Iterator[tuple]:
        # Without downloads, or no download could equal the export that follows it.
        events = db.scalars(select(Event).where(Event.detail != DOWNLOADED).order_by(Event.id))
        return ((iso_time(event.at), event.action, event.detail) for event in events)

    meanings = {
        "at": "When.",
        "action": "What the researcher did.",
        "detail": "To what. An erased session is named by a hash of its code.",
    }
    return Table("events.csv", meanings, rows)
