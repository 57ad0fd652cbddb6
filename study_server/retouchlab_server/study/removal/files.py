"""The kinds of file that retouchlab writes a study's data to: how each is recognised, and how it is cleared.

A file is known by its content and its neighbours, never by where it was first put. Anything else is the researcher's.
"""

import csv
import dataclasses
import os
import re
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from retouchlab_inputs import analysis_files
from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.copies import DAMAGED_NAME
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import StudyRecord
from retouchlab_server.study.keys import SECRETS_FILE, Keys
from retouchlab_server.study.removal import rows
from retouchlab_server.study.removal.record import digest
from retouchlab_server.study.removal.tables import HEADINGS, IDS_FILE, PAYOUT, TableCleaner, is_table
from retouchlab_server.study.removal.texts import OBSERVER_CODE

DESCRIPTION_FILE = "study.json"
PAYOUTS = "payouts"
# What reading a damaged file raises. RuntimeError is for a zip file with a password.
DAMAGED = (DBAPIError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, csv.Error)
QUESTION_FOLDER = re.compile(r"\d+(-\w+)*")
OBSERVER_TABLES = ("observers.csv", "outcome_answers.csv")  # An analysis is known by these.
FIGURES_RECORD, FIGURES_MARK = "figures/analyze.json", "figures_by_retouchlab"  # It lists an analysis's figures.
OUTDATED_REPORT = """<!doctype html><meta charset="utf-8">{mark} this study</title>
<p>This analysis was deleted, because it held someone who has since withdrawn or been erased.
Run <code>retouchlab analyze</code> again.</p>
"""
DRAFT_NAME = re.compile(r"\.(?P<of>.+)\.[0-9a-f]{8}\.draft|\.draft-\w{8}")
UNFINISHED_DATABASE = re.compile(r"(study|\d{4}-\d\d-\d\dT[\d.-]+-[a-z-]+)\.partial(-journal|-wal|-shm)?")
_OBSERVER_MARKS = [(name, mark) for name, mark in analysis_files.ALL if name in OBSERVER_TABLES]
DATA_FILES = {DESCRIPTION_FILE, "study.sqlite", *HEADINGS, *dict(analysis_files.ALL)}


@dataclass(frozen=True)
class Copy:
    """A file of ours, and what is to be removed from it."""

    path: Path
    keys: Keys
    cleaner: TableCleaner

    def holds_any(self) -> bool:
        """Whether anything in it is to go."""
        raise NotImplementedError

    def ids(self) -> set[str]:
        """The ids in it that are to go. They may have been typed somewhere else too."""
        return set()

    def clear(self) -> None:
        """Remove it all, and leave the rest usable."""
        raise NotImplementedError


class DatabaseCopy(Copy):
    """A backup, or the database of a whole copy."""

    def holds_any(self) -> bool:
        return bool(self._remaining())

    def ids(self) -> set[str]:
        return self._remaining().ids

    def clear(self) -> None:
        removals = self.cleaner.removals
        with closing(Database(self.path)) as database:
            with database.write() as db:
                rows.remove_rows(db, rows.find_remaining(db, removals), removals, self.keys)
                rows.strike_ids(db, self.cleaner.ids, removals)
            rows.rewrite_files(database, patience=1)

    def _remaining(self) -> rows.Remaining:
        with closing(Database(self.path)) as database, database.read() as db:
            return rows.find_remaining(db, self.cleaner.removals)


class SecretsCopy(Copy):
    """The secrets of a whole copy, with the key that hashed the ids."""

    def holds_any(self) -> bool:
        return bool(self.cleaner.removals.ids_destroyed_at) and Keys.read(self.path.parent) != self._cleared()

    def clear(self) -> None:
        if self.holds_any():
            self._cleared().write(self.path.parent)

    def _cleared(self) -> Keys:
        return dataclasses.replace(Keys.read(self.path.parent), identity=self.keys.identity)


class TableCopy(Copy):
    """One table of an export or an archive, or a payout file."""

    @property
    def kind(self) -> str:
        return self.path.name if self.path.name in HEADINGS else PAYOUT

    def holds_any(self) -> bool:
        with self.path.open("rb") as file:
            return self._is_all_ids() or self.cleaner.would_change(self.kind, file)

    def ids(self) -> set[str]:
        with self.path.open("rb") as file:
            return set(self.cleaner.ids_in(file)) if self.kind == IDS_FILE else set()

    def clear(self) -> None:
        if self._is_all_ids():
            self.path.unlink()
        elif self.holds_any():
            with _replacing(self.path) as draft, self.path.open("rb") as source, draft.open("wb") as target:
                self.cleaner.copy(self.kind, source, target)

    def _is_all_ids(self) -> bool:
        return bool(self.cleaner.removals.ids_destroyed_at) and self.kind in (IDS_FILE, PAYOUT)


class ZippedCopy(Copy):
    """An archive in one file."""

    def holds_any(self) -> bool:
        with zipfile.ZipFile(self.path) as packed:
            tables = _tables_in(packed, self.keys)
            return any(self.cleaner.would_change(kind, packed.open(name)) for name, kind in tables.items())

    def clear(self) -> None:
        if not self.holds_any():
            return
        with _replacing(self.path) as draft, zipfile.ZipFile(self.path) as old, zipfile.ZipFile(draft, "w") as new:
            tables = _tables_in(old, self.keys)
            for member in old.infolist():
                with old.open(member) as source, new.open(member, "w") as target:
                    if member.filename in tables:
                        self.cleaner.copy(tables[member.filename], source, target)
                    else:
                        shutil.copyfileobj(source, target)


class AnalysisCopy(Copy):
    """An analysis, known by its table of observers. Each of its figures rests on all of them, so it goes whole."""

    def holds_any(self) -> bool:
        if not self.path.exists():  # It went with another table of the same analysis.
            return False
        named = set(map(digest, OBSERVER_CODE.findall(self.path.read_text("utf-8", "replace"))))
        return not named.isdisjoint(self.cleaner.removals.withdrawn | self.cleaner.removals.erased)

    def clear(self) -> None:
        if not self.holds_any():
            return
        summary = self.path.parent.with_name("questions.csv")
        if QUESTION_FOLDER.fullmatch(self.path.parent.name) and _has_mark(
            summary, analysis_files.QUESTIONS[summary.name]
        ):
            _delete_analysis(summary.parent, analysis_files.QUESTIONS.items())
        # The table that named them goes last, so a kill leaves it to be found.
        _delete_analysis(self.path.parent, sorted(analysis_files.ALL, key=lambda marked: marked[0] == self.path.name))


def _delete_analysis(folder: Path, marked: Iterable[tuple[str, str]]) -> None:
    if _has_mark(record := folder / FIGURES_RECORD, FIGURES_MARK):
        listed = record.read_text("utf-8", "replace")
        for path in [path for path in record.parent.iterdir() if f'"{path.name}":' in listed]:
            path.unlink()
        record.unlink()
    for name, mark in marked:
        if _has_mark(path := folder / name, mark):
            if name == "report.html":
                with _replacing(path) as draft:
                    draft.write_text(OUTDATED_REPORT.format(mark=mark), encoding="utf-8")
            else:
                path.unlink()


def recognise(path: Path, keys: Keys) -> type[Copy] | None:
    """The kind of a file that retouchlab wrote for this study, or None for any other file."""
    with path.open("rb") as file:
        start = file.read(100)
        if start.startswith(b"SQLite format 3\0"):
            kind: type[Copy] = DatabaseCopy
        elif any(path.name == name and start.startswith(mark.encode()) for name, mark in _OBSERVER_MARKS):
            return AnalysisCopy
        elif path.name == SECRETS_FILE:
            return SecretsCopy if is_folder_of(path.parent, keys) else None
        elif path.suffix.lower() == ".zip":
            kind = ZippedCopy
        elif path.parent.name == PAYOUTS and re.fullmatch(r"[\d-]+-[0-9a-f]{8}\.csv", path.name):
            file.seek(0)
            return TableCopy if is_table(PAYOUT, file) and is_folder_of(path.parent.parent, keys) else None
        else:
            file.seek(0)
            return TableCopy if is_table(path.name, file) and is_export_of(path.parent, keys) else None
    with suppress(*DAMAGED):
        if kind is ZippedCopy:
            with zipfile.ZipFile(path) as packed:
                return kind if _export_folders(packed, keys) else None
        with closing(Database(path)) as database, database.read() as db:
            return kind if db.scalar(select(StudyRecord.fingerprint)) == keys.fingerprint else None
    return None


def is_folder_of(folder: Path, keys: Keys) -> bool:
    """Whether a folder is this study, or a whole copy of it."""
    try:
        return Keys.read(folder).fingerprint == keys.fingerprint
    except InputError:
        return False


def is_export_of(folder: Path, keys: Keys) -> bool:
    """Whether a folder is an export or an archive of this study."""
    return _has_mark(folder / DESCRIPTION_FILE, keys.fingerprint)


def is_leftover(path: Path) -> bool:
    """Whether a path is the draft of a copy. While the copying lock is held, only a kill can have left one."""
    if not (draft := DRAFT_NAME.fullmatch(path.name)):
        # Nobody can be taken out of a damaged database that a restore has kept, so it goes whole, as a draft does.
        return bool(UNFINISHED_DATABASE.fullmatch(path.name) or DAMAGED_NAME.fullmatch(path.name))
    if path.is_dir():
        return any(each.name in DATA_FILES or each.suffix == ".zip" or is_leftover(each) for each in path.rglob("*"))
    made_for = draft["of"] or ""
    if path.parent.name == "figures" and made_for.startswith("analyze-"):
        return True
    return made_for in DATA_FILES or made_for.lower().endswith((".zip", ".sqlite")) or path.parent.name == PAYOUTS


def _export_folders(packed: zipfile.ZipFile, keys: Keys) -> set[PurePosixPath]:
    members = [PurePosixPath(name) for name in packed.namelist()]
    if any(path.name == SECRETS_FILE or path.suffix == ".sqlite" for path in members):
        return set()  # The researcher's own zip of a whole study.
    described = (name for name in packed.namelist() if PurePosixPath(name).name == DESCRIPTION_FILE)
    return {PurePosixPath(name).parent for name in described if keys.fingerprint.encode() in packed.read(name)}


def _tables_in(packed: zipfile.ZipFile, keys: Keys) -> dict[str, str]:
    """The kind of each of this study's tables in a zip file, by its name there."""
    folders = _export_folders(packed, keys)
    inside = {name: PurePosixPath(name).name for name in packed.namelist() if PurePosixPath(name).parent in folders}
    return {name: kind for name, kind in inside.items() if is_table(kind, packed.open(name))}


def _has_mark(path: Path, mark: str) -> bool:
    return path.is_file() and mark.encode() in path.read_bytes()


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A draft that takes a file's place and its permissions."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    try:
        draft.touch(mode=0o600)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
