"""Bringing a database up to this version's tables."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.database import Database


def alembic_config(connection: Connection | None = None) -> Config:
    """Alembic's configuration, for a connection whose transaction the caller commits."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "retouchlab_migrations:.")
    return config


@cache
def known_revisions() -> list[str]:
    """Every revision, newest first."""
    return [script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()]


def revision_of(database: Database) -> str | None:
    """The database's revision, or None if it is empty. One from a later version is refused."""
    with database.engine.connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
    if revision is not None and revision not in known_revisions():
        raise InputError(
            f"{database} was made by a newer retouchlab (revision {revision}). Upgrade retouchlab to open it."
        )
    return revision


def migrate(database: Database, back_up: Callable[[], object] = lambda: None) -> None:
    """Run the missing revisions, all or none, in one process at a time. `back_up` is called before any change."""
    if revision_of(database) == known_revisions()[0]:
        return
    with database.engine.connect() as connection:
        connection.detach()
        if database.path:
            # SQLite alters a table by dropping a copy, which would cascade to the ratings.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        database.lock(connection)
        if revision_of(database) not in (None, known_revisions()[0]):
            back_up()
        command.upgrade(alembic_config(connection), "head")
        connection.commit()


def new_sqlite(path: Path) -> Database:
    """An empty database with every table, in a file that only its owner can read."""
    path.touch(mode=0o600, exist_ok=False)
    database = Database(path)
    migrate(database)
    return database
