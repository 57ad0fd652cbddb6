"""Carrying out the record of removals, in the study's database and in every copy in its folder."""

import dataclasses
import logging
import shutil
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout
from sqlalchemy import func, select

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Action, Event, Participation
from retouchlab_server.study.keys import Keys, new_secret
from retouchlab_server.study.removal import rows, searching
from retouchlab_server.study.removal.files import DAMAGED, OBSERVER_TABLES, AnalysisCopy, Copy, is_leftover, recognise
from retouchlab_server.study.removal.record import (
    Notice,
    Record,
    Removals,
    copying_lock,
    editing_record,
    read_notice,
    read_record,
    write_notice,
)
from retouchlab_server.study.removal.tables import TableCleaner

log = logging.getLogger(__name__)
FAILURES = (InputError, OSError, *DAMAGED)
PATIENCE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 600
DOWNLOADED = "downloaded from the dashboard"  # What the log has in place of the path of such an export.


@dataclass(frozen=True)
class Beyond:
    """What a sweep may not change: paths that still hold removed data, and copies that are not where they were put."""

    holding: list[Path]
    not_found: list[Path]
    downloads: int = 0  # From the dashboard, to wherever the browser put them.


@dataclass(frozen=True)
class Sweeper:
    """Removes data from one study."""

    folder: Path
    database: Database

    def remove(self, removals: Removals, ids: Iterable[str] = ()) -> None:
        """Put removals on record and delete their rows from the database. A sweep must follow."""
        keys = Keys.read(self.folder)
        with editing_record(self.folder) as record, self.database.read() as db:
            record.removals.add(removals)
            remaining = rows.find_remaining(db, record.removals)
            record.ids_to_strike |= {*ids, *remaining.ids}
            record.asked += 1
            self._leave_notices(record, keys)
        if remaining.has_ids:
            dataclasses.replace(keys, identity=new_secret()).write(self.folder)
        if remaining:
            with self.database.write() as db:
                rows.remove_rows(db, remaining, record.removals, keys)

    def catch_up(self) -> None:
        """Take out of a restored database whoever was removed since, and finish any sweep that was cut short."""
        record = read_record(self.folder)
        with self.database.read() as db:
            made, remaining = rows.removals_made(db), rows.find_remaining(db, record.removals)
        noticed = self._read_notices(record)
        if remaining or not record.removals.covers(noticed):
            self.remove(noticed)
        elif self.database.read_only or (record.is_done and record.removals.covers(made)):
            return
        try:
            if not record.removals.covers(made):
                self.remove(made)
            with suppress(Timeout), copying_lock(self.folder).acquire(timeout=0):  # Or a sweep is under way already.
                self._sweep(politely=True)
        except FAILURES as error:
            log.warning("%s", error)

    def sweep(self) -> Beyond:
        """Clear every file now, and say what lies beyond reach."""
        with copying_lock(self.folder):
            self._sweep(politely=False)
            return self.beyond()

    def sweep_politely(self) -> bool:
        """Clear what can be cleared without holding up participants, and say whether that was everything."""
        try:
            with copying_lock(self.folder):
                self._sweep(politely=True)
            return read_record(self.folder).is_done
        except FAILURES as error:
            log.warning("%s", error)
            return False

    def sweep_in_background(self) -> threading.Thread:
        """Keep sweeping politely until nothing is left, or the process ends."""

        def persist() -> None:
            pause = 1.0
            while self.folder.is_dir() and not self.sweep_politely():
                time.sleep(pause)
                pause = min(1.5 * pause, LONGEST_PAUSE_SECONDS)

        thread = threading.Thread(target=persist, name="sweep", daemon=True)
        thread.start()
        return thread

    def beyond(self) -> Beyond:
        """Look at the copies elsewhere, and at the researcher's own files that a sweep found."""
        record, keys = read_record(self.folder), Keys.read(self.folder)
        if record.removals == Removals():
            return Beyond([], [])
        return self._look_beyond(record, keys, TableCleaner(record.removals, record.ids_to_strike), [])

    def _sweep(self, *, politely: bool) -> None:
        record = read_record(self.folder)
        failures = self._clear_files(record) if record.files_done != record.asked else []
        if record.database_done != record.asked and not (politely and rows.would_hold_up_saves(self.database)):
            try:
                rows.rewrite_files(self.database, patience=0 if politely else PATIENCE_SECONDS)
                with editing_record(self.folder) as latest:
                    latest.database_done = record.asked if not failures else latest.database_done
            except FAILURES as error:
                failures.append(str(getattr(error, "orig", error)))
        if failures:
            raise InputError(
                f"The data are out of the study's tables, but not yet out of all its files: {'; '.join(failures)}. "
                "Once that is put right, any command on the study finishes the job."
            )
        if politely and record.files_done != record.asked and (holding := self.beyond().holding):
            log.warning("Data that were withdrawn or erased are still held in %s.", listed(holding, most=20))

    def _clear_files(self, record: Record) -> list[str]:
        """Returns what could not be cleared. One file's failure does not spare the others."""
        keys, removals, failures = Keys.read(self.folder), record.removals, []
        with self.database.read() as db:
            remaining = rows.find_remaining(db, removals)
        ids = record.ids_to_strike | remaining.ids
        cleaner = TableCleaner(removals, ids)
        copies: list[Copy] = []
        others = []
        for path in list(searching.files_in(self.folder, self.database.path)):
            try:
                if is_leftover(path):
                    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
                elif path.exists() and (kind := recognise(path, keys)):
                    copies.append(kind(path, keys, cleaner))
                    ids |= copies[-1].ids()
                else:
                    others.append(path)
            except FAILURES as error:
                failures.append(_describe(path, error))
        with editing_record(self.folder) as latest:  # Before any copy loses them, or a kill would lose them for good.
            latest.ids_to_strike |= ids
        with self.database.write() as db:
            rows.remove_rows(db, remaining, removals, keys)
            removals.unpaid = set() if removals.ids_destroyed_at else set(rows.kept_for_payment(db))
            rows.strike_ids(db, ids, removals)
        for copy in copies:
            try:
                copy.clear()
            except FAILURES as error:
                failures.append(_describe(copy.path, error))
        own = [path for path in others if searching.mentions(path, cleaner)]
        holding = self._look_beyond(record, keys, cleaner, own).holding
        with editing_record(self.folder) as latest:
            # The ids are about to be forgotten, so what was found by them is remembered.
            latest.still_holding = {self._name(path): path.stat().st_mtime_ns for path in holding if path.is_file()}
            if not failures:
                latest.files_done = record.asked
                if latest.asked == record.asked:
                    latest.ids_to_strike, latest.removals.unpaid = set(), removals.unpaid
        return failures

    def _look_beyond(self, record: Record, keys: Keys, cleaner: TableCleaner, own: list[Path]) -> Beyond:
        with self.database.read() as db:
            logged = db.scalars(select(Event.detail).where(Event.action.in_([Action.COPY, Action.EXPORT]))).all()
        places = {*logged, *record.places} - {DOWNLOADED}
        written = [path for path in map(Path, places) if not path.is_relative_to(self.folder)]
        found = {place: searching.locate(place, self.folder, keys) for place in written}
        outside = {path for paths in found.values() for path in paths if not path.is_relative_to(self.folder)}
        holding = {*own, *searching.drafts_near([*written, *outside], self.folder, keys)}
        holding.update(path for place in outside for path in searching.holding_at(place, keys, cleaner))
        for name, modified in record.still_holding.items():
            if (path := self.folder / name).is_file() and path.stat().st_mtime_ns == modified:
                holding.add(path)
        not_found = sorted(place for place, paths in found.items() if not paths)
        return Beyond(sorted(holding), not_found, max(record.downloads, logged.count(DOWNLOADED)))

    def _name(self, path: Path) -> str:
        return str(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path)

    def _leave_notices(self, record: Record, keys: Keys) -> None:
        """Removals pass from a study to its copies and never back, so trying one out on a copy is safe."""
        with self.database.read() as db:
            copied = db.execute(select(Event.detail, Event.at).filter_by(action=Action.COPY).order_by(Event.at))
            unnamed = {place: at for place, at in copied if place not in record.places}  # Release 0.1.0 named none.
        for addressee, copied_at in {**unnamed, **record.copy_names, str(self.folder): None}.items():
            write_notice(keys.fingerprint, addressee, Notice(removals=record.removals, copied_at=copied_at))

    def _read_notices(self, record: Record) -> Removals:
        noticed, fingerprint = Removals(), Keys.read(self.folder).fingerprint
        for addressee in filter(None, (str(self.folder), record.copy_name)):
            notice = read_notice(fingerprint, addressee)
            if notice.copied_at and notice.removals.ids_destroyed_at:
                with self.database.read() as db:
                    if (db.scalar(select(func.max(Participation.started_at))) or 0) > notice.copied_at:
                        notice.removals.ids_destroyed_at = None  # The copy went on as a study, with people to pay.
            noticed.add(notice.removals)
        return noticed


def note_analysis(folder: Path, written: Path) -> None:
    """Tell the study in `folder` of an analysis of it that was just written, so that removals reach or name it."""
    written, folder = written.resolve(), folder.resolve()
    if not (tables := [written / name for name in OBSERVER_TABLES if (written / name).is_file()]):
        return
    with suppress(OSError):  # A study that cannot be written to can still be analysed.
        if not written.is_relative_to(folder):
            with editing_record(folder) as record:
                record.places.add(str(written))
        cleaner = TableCleaner(read_record(folder).removals, ())
        if any(AnalysisCopy(table, Keys.read(folder), cleaner).holds_any() for table in tables):
            with editing_record(folder) as record:  # Someone withdrew while it was worked out.
                record.asked += 1


def _describe(path: Path, error: Exception) -> str:
    return f"{path} cannot be changed ({getattr(error, 'strerror', None) or getattr(error, 'orig', error)})"
