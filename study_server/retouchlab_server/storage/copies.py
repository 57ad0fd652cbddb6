"""Consistent copies of a database that is in use. A copy is always one SQLite file."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import JSON, Connection, MetaData, func, select

from retouchlab_inputs.files import flush_to_disk
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.schema import new_sqlite

BACKUPS = "backups"


def back_up(database: Database, folder: Path, label: str) -> Path:
    """Copy the database into the study's backups folder."""
    (folder / BACKUPS).mkdir(mode=0o700, exist_ok=True)
    path = folder / BACKUPS / f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S.%f}-{label}.sqlite"
    snapshot(database, path)
    return path


def snapshot(database: Database, path: Path) -> None:
    """Write the database, as it is at one moment, to a new file that appears only when it is whole."""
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
        partial.rename(path)
    except OSError as error:
        error.filename = str(path)  # The copy may be on another disk than the database.
        raise
    finally:
        partial.unlink(missing_ok=True)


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
