"""Consistent copies of a database that is in use. A copy is always one SQLite file."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, func, select

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import flush_to_disk
from retouchlab_server.storage.database import Database, file_uri
from retouchlab_server.storage.schema import new_sqlite

BACKUPS = "backups"
TIME_FORMAT = "%Y-%m-%dT%H-%M-%S.%f"
BACKUP_NAME = re.compile(r"(?P<time>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d+)-(?P<label>[a-z-]+)\.sqlite")
MOVED = "before-postgresql"
REPLACED = "before-restore"  # The label of a database that a restore took out of use.
DAMAGED_NAME = re.compile(rf"[\dT.-]+-{REPLACED}\.damaged(-wal|-journal)?")


@dataclass(frozen=True, order=True)
class Backup:
    """A file in the backups folder. Its name gives its time, because an erasure rewrites the file."""

    made_at: datetime
    label: str
    path: Path


def backups_in(folder: Path) -> list[Backup]:
    """A study's backups, newest first. What a restore replaced is not among them."""
    names = (BACKUP_NAME.fullmatch(path.name) for path in (folder / BACKUPS).glob("*.sqlite"))
    backups = [
        Backup(
            datetime.strptime(name["time"], TIME_FORMAT).replace(tzinfo=UTC), name["label"], folder / BACKUPS / name[0]
        )
        for name in names
        if name and name["label"] != REPLACED
    ]
    return sorted(backups, reverse=True)


def new_backup_path(folder: Path, label: str) -> Path:
    """The name for a backup that is made now."""
    (folder / BACKUPS).mkdir(mode=0o700, exist_ok=True)
    return folder / BACKUPS / f"{datetime.now(UTC):{TIME_FORMAT}}-{label}.sqlite"


def delete_drafts(folder: Path) -> None:
    """Delete what a killed backup or restore has left. The caller makes sure that none is under way."""
    for path in (folder / BACKUPS).glob("[0-9]*.partial*"):
        path.unlink()


def damage_in(path: Path) -> str:
    """What is wrong with an SQLite file, or nothing. It is read from end to end, and not changed."""
    if not path.stat().st_size:
        return "it is empty"
    # Without a log there is no need for the two files that even a reader would leave beside it.
    access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{file_uri(path)}?{access}", uri=True)) as file:
            if file.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                return "it fails SQLite's integrity check"
            return "some of its rows are missing" if file.execute("PRAGMA foreign_key_check").fetchone() else ""
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise InputError(f"{path} cannot be read: {error}. Close other programs that use it.") from error
        return str(error)


def back_up(database: Database, folder: Path, label: str) -> Path:
    """Copy the database into the study's backups folder."""
    path = new_backup_path(folder, label)
    snapshot(database, path)
    return path


def snapshot(database: Database, path: Path) -> None:
    """Write the database, as it is at one moment, to a new file that appears only when it is whole and sound."""
    partial = path.with_suffix(".partial")
    try:
        if database.path:
            partial.touch(mode=0o600, exist_ok=False)
            with database.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(partial),))
        else:
            with closing(new_sqlite(partial)) as copy, copy.transaction() as target, database.read() as source:
                copy_rows(source.connection(), target)
        flush_to_disk(partial)
        if damage := damage_in(partial):
            raise InputError(f"The copy of {database} is of no use: {damage}. Run `retouchlab restore`.")
        partial.rename(path)
        flush_to_disk(path.parent)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError):
            error.filename = str(path)  # The copy may be on another disk than the database.
        raise


def copy_rows(source: Connection, target: Connection) -> None:
    """Copy every row between SQLite and PostgreSQL, which have the same revision. The target is empty."""
    sqlite = source if source.dialect.name == "sqlite" else target
    tables = MetaData()
    tables.reflect(sqlite, only=lambda name, _: name != "alembic_version")
    for table in tables.sorted_tables:
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=True)  # Or a missing value would be copied as JSON's null.
        for rows in source.execute(select(table).execution_options(yield_per=2000)).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
        if target is not sqlite and (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, func.max(serial))))
