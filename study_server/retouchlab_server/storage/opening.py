"""Finding a study's database, and moving it to PostgreSQL when that is asked for."""

import errno
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, select
from sqlalchemy.exc import DBAPIError

from retouchlab_inputs.disks import disk_trouble
from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.copies import BACKUPS, MOVED, back_up, copy_rows
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.disk_errors import system_error
from retouchlab_server.storage.models import Participation, StudyRecord
from retouchlab_server.storage.read_only import ReadOnlyCopy
from retouchlab_server.storage.schema import migrate, revision_of

log = logging.getLogger(__name__)
SQLITE_FILE = "study.sqlite"
URL_VARIABLE = "RETOUCHLAB_DATABASE_URL"


def open_database(folder: Path, url: str, fingerprint: str, *, move: bool = False) -> Database:
    """The study's own database, migrated. Only with `move` does a study go from its file to the database at `url`."""
    with explaining_failures(folder, url):
        return _open_postgres(folder, url, fingerprint, move) if url else _open_sqlite(folder, fingerprint)


@contextmanager
def explaining_failures(folder: Path, url: str) -> Iterator[None]:
    """Give the cure for a database that turns out to be damaged or out of reach."""
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        reason = getattr(error, "orig", error)
        if url:
            raise InputError(
                f"The PostgreSQL database cannot be used: {reason}. Check its URL. If it is damaged, run "
                "`retouchlab restore`."
            ) from error
        raise InputError(
            f"{folder / SQLITE_FILE} cannot be used: {reason}. If it is damaged, run `retouchlab restore`."
        ) from error


def _open_sqlite(folder: Path, fingerprint: str) -> Database:
    if sqlite3.sqlite_version_info < (3, 35):
        raise InputError(f"This Python has SQLite {sqlite3.sqlite_version}, and 3.35 is needed. Use a newer Python.")
    path = folder / SQLITE_FILE
    if not path.is_file() or not path.stat().st_size:
        raise InputError(
            f"{path} is missing or empty. If this study moved to PostgreSQL, set {URL_VARIABLE} or database_url. "
            f"Otherwise `retouchlab restore` brings back the newest backup in {folder / BACKUPS}."
        )
    try:
        database = _open_for_writing(path)
    except OSError as error:
        if not disk_trouble(error):
            raise
        database = ReadOnlyCopy(path, error)
    _check_owner(database, fingerprint)
    return database


def _open_for_writing(path: Path) -> Database:
    # SQLite would open a read-only file, and leave read-only files of its own beside it.
    if os.access(path, os.R_OK) and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        raise system_error(errno.EROFS, path)
    database = Database(path)
    try:
        migrate(database, lambda: back_up(database, path.parent, "before-upgrade"))
        database.use_write_ahead_log()
    except BaseException:
        database.close()
        raise
    return database


def _open_postgres(folder: Path, url: str, fingerprint: str, move: bool) -> Database:
    database = Database(url)
    has_file = (folder / SQLITE_FILE).exists()
    if has_file and not move and owner_of(database) is None:
        database.close()
        raise InputError(
            f"The study is in {folder / SQLITE_FILE}, but {URL_VARIABLE} or database_url names {database}, which "
            "holds no study. Remove the URL to go on with the file, or run `retouchlab serve` to move the study there."
        )
    if has_file and move:
        migrate(database)
        _move(folder, database, fingerprint)
    _check_owner(database, fingerprint)
    migrate(database)
    if has_file and not move:
        with closing(_open_sqlite(folder, fingerprint)) as sqlite, sqlite.read() as db:
            _refuse_two_homes(db.connection(), sqlite, database)
    return database


def _move(folder: Path, postgres: Database, fingerprint: str) -> None:
    """Fill an empty PostgreSQL database from SQLite, and retire the file so that nothing is written to both."""
    with closing(_open_sqlite(folder, fingerprint)) as sqlite, sqlite.transaction() as source:
        with postgres.transaction() as target:
            owner = target.scalar(select(StudyRecord.fingerprint))
            if owner is None:
                copy_rows(source, target)
            elif owner != fingerprint:
                return
            else:
                _refuse_two_homes(source, sqlite, postgres)
        back_up(sqlite, folder, MOVED)
    for suffix in ("", "-wal", "-shm"):
        (folder / (SQLITE_FILE + suffix)).unlink(missing_ok=True)
    log.warning("The study is now in %s, and every command needs that URL. Its old file is in %s.", postgres, BACKUPS)


def _refuse_two_homes(source: Connection, sqlite: Database, postgres: Database) -> None:
    """A file without sessions is harmless: it comes with a folder that was copied to another host before the move."""
    if source.scalar(select(Participation.id).limit(1)):
        raise InputError(
            f"Both {sqlite} and {postgres} hold this study. Move the file out of the folder to use "
            "PostgreSQL, or remove the database URL to use the file."
        )


def owner_of(database: Database) -> str | None:
    """The fingerprint of the study in a database."""
    if revision_of(database) is None:
        return None
    with database.read() as db:
        return db.scalar(select(StudyRecord.fingerprint))


def _check_owner(database: Database, fingerprint: str) -> None:
    owner = owner_of(database)
    if owner != fingerprint:
        database.close()
        held = "another study" if owner else "no study"
        raise InputError(f"{database} holds {held}. Each study needs a database of its own: check which one is set.")
