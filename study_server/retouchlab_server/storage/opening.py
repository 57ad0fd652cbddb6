"""Finding a study's database, and moving it to PostgreSQL when a URL first points there."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from retouchlab_inputs.errors import InputError
from retouchlab_server.models import Participation, StudyRecord
from retouchlab_server.storage.copies import BACKUPS, back_up, copy_rows
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.schema import migrate

SQLITE_FILE = "study.sqlite"
URL_VARIABLE = "RETOUCHLAB_DATABASE_URL"


def open_database(folder: Path, url: str, fingerprint: str, *, move: bool = False) -> Database:
    """The study's own database, migrated."""
    try:
        return _open_postgres(folder, url, fingerprint) if url else _open_sqlite(folder, fingerprint)
    except DBAPIError as error:
        if url:
            raise InputError(f"The PostgreSQL database cannot be used: {error.orig}. Check its URL.") from error
        raise InputError(
            f"{folder / SQLITE_FILE} cannot be used: {error.orig}. If it is damaged, restore one from {BACKUPS}."
        ) from error


def _open_sqlite(folder: Path, fingerprint: str) -> Database:
    if sqlite3.sqlite_version_info < (3, 35):
        raise InputError(f"This Python has SQLite {sqlite3.sqlite_version}, and 3.35 is needed. Use a newer Python.")
    path = folder / SQLITE_FILE
    if not path.is_file() or not path.stat().st_size:
        raise InputError(
            f"{path} is missing or empty. If this study moved to PostgreSQL, set {URL_VARIABLE} or database_url. "
            f"Otherwise copy the newest file in {folder / BACKUPS} to that name."
        )
    database = Database(path)
    migrate(database, lambda: back_up(database, folder, "before-upgrade"))
    _check_owner(database, fingerprint)
    database.use_write_ahead_log()
    return database


def _open_postgres(folder: Path, url: str, fingerprint: str) -> Database:
    database = Database(url)
    migrate(database)
    if (folder / SQLITE_FILE).exists():
        _move(folder, database, fingerprint)
    _check_owner(database, fingerprint)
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
            elif source.scalar(select(Participation.id).limit(1)):
                raise InputError(
                    f"Both {sqlite} and {postgres} hold this study. Move the file out of the folder to use "
                    "PostgreSQL, or remove the database URL to use the file."
                )
        back_up(sqlite, folder, "before-postgresql")
    for suffix in ("", "-wal", "-shm"):
        (folder / (SQLITE_FILE + suffix)).unlink(missing_ok=True)


def _check_owner(database: Database, fingerprint: str) -> None:
    with database.read() as db:
        owner = db.scalar(select(StudyRecord.fingerprint))
    if owner != fingerprint:
        database.close()
        held = "another study" if owner else "no study"
        raise InputError(f"{database} holds {held}. Each study needs a database of its own: check which one is set.")
