"""The database that a restore replaces: an SQLite file, or the tables of a PostgreSQL database."""

import json
import shutil
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, MetaData, inspect, select, text
from sqlalchemy.exc import DBAPIError

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import flush_to_disk
from retouchlab_server.restoring.drafts import Contents, Unusable, contents_of, make_draft
from retouchlab_server.storage.copies import copy_rows, snapshot
from retouchlab_server.storage.database import APPLICATION, Database
from retouchlab_server.storage.models import Base, StudyRecord
from retouchlab_server.storage.schema import known_revisions, migrate, revision_of, upgrade

CLOSING_SECONDS = 1  # PostgreSQL lists a connection for a moment after it was closed.


class InUse(InputError):
    """The study is being served, or another command has it open."""

    def __init__(self, where: object) -> None:
        super().__init__(f"{where} is in use. First stop its server, and any command or notebook that has it open.")


@dataclass(frozen=True)
class SqliteTarget:
    """The study's own file."""

    path: Path
    fingerprint: str

    def copy_to(self, copy: Path) -> Contents | None:
        """Copy what is there, if anything is. Raises `Unusable` if it is damaged."""
        if not self.path.exists() and Path(f"{self.path}-wal").exists():
            raise Unusable("only its log is left")
        return make_draft(self.path, copy, self.fingerprint) if self.path.exists() else None

    def keep_damaged(self, place: Path) -> None:
        """Move the files aside as they are, for an expert to salvage."""
        for end in ("", "-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.move(f"{self.path}{end}", f"{place}{end}")

    def replace(self, draft: Path) -> None:
        """Put the draft in its place."""
        if self.path.exists():
            # The old log would damage the new file. It is folded in, so that a kill here leaves the old one whole.
            with closing(Database(self.path)) as old, old.engine.connect() as connection:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode=DELETE")
                except DBAPIError as error:  # A server of release 0.1.0 takes no lock on the folder.
                    raise InUse(self.path) from error
        Path(f"{self.path}-shm").unlink(missing_ok=True)
        flush_to_disk(draft)
        shutil.move(draft, self.path)
        flush_to_disk(self.path.parent)


@dataclass(frozen=True)
class PostgresTarget:
    """The study's tables. Whatever else the database holds is left alone."""

    database: Database
    fingerprint: str

    def copy_to(self, copy: Path) -> Contents | None:
        """Copy what is there, if anything is. Raises `Unusable` if it is damaged."""
        try:
            with self.database.engine.connect() as connection:
                self._refuse_other_users(connection)
                if not (tables := _our_tables(connection).tables):
                    return None
                owner = connection.scalar(select(StudyRecord.fingerprint)) if "study" in tables else None
        except DBAPIError as error:
            raise InputError(
                f"The PostgreSQL database cannot be used: {error.orig}. If it is gone, make a new, empty one "
                "(`createdb NAME`), point the URL at it, and restore again."
            ) from error
        if owner != self.fingerprint and (owner or not revision_of(self.database)):
            raise InputError(f"{self.database} holds tables that are not this study's. Point the URL at an empty one.")
        if not owner:
            raise Unusable("it holds no study")
        try:
            migrate(self.database)
            snapshot(self.database, copy)
            return contents_of(self.database)
        except DBAPIError as error:
            raise Unusable(str(error.orig).partition("\n")[0]) from error

    def keep_damaged(self, place: Path) -> None:
        """Write each row that can still be read as a line of JSON, for an expert to salvage."""
        place.touch(mode=0o600)
        with self.database.engine.connect() as connection, place.open("w", encoding="utf-8") as file:
            for name, table in _our_tables(connection).tables.items():
                with suppress(DBAPIError), connection.begin_nested():
                    for row in connection.execute(select(table)).mappings():
                        print(json.dumps({name: dict(row)}, default=str), file=file)
        flush_to_disk(place)

    def replace(self, draft: Path) -> None:
        """Make the tables anew and fill them, in one transaction."""
        with closing(Database(draft)) as copy, copy.read() as source, self.database.transaction() as connection:
            _our_tables(connection).drop_all(connection)
            connection.exec_driver_sql("DROP FUNCTION IF EXISTS refuse_response_update")
            upgrade(connection, known_revisions()[-1])
            copy_rows(source.connection(), connection)

    def _refuse_other_users(self, connection: Connection) -> None:
        """A server on another host takes no lock on this folder."""
        others = text(
            "SELECT count(*) FROM pg_stat_activity "
            "WHERE datname = current_database() AND application_name = :name AND pid <> pg_backend_pid()"
        )
        if connection.scalar(others, {"name": APPLICATION}):
            time.sleep(CLOSING_SECONDS)
            connection.exec_driver_sql("SELECT pg_stat_clear_snapshot()")
            if connection.scalar(others, {"name": APPLICATION}):
                raise InUse(self.database)


def _our_tables(connection: Connection) -> MetaData:
    tables = MetaData()
    ours = {*Base.metadata.tables, "alembic_version"}.intersection(inspect(connection).get_table_names())
    tables.reflect(connection, only=sorted(ours), resolve_fks=False)
    return tables
