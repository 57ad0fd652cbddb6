"""Bringing a database up to this version's tables. Alembic is slow to import, so it is loaded only when it has work."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, inspect

import retouchlab_migrations
from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.database import Database

SCRIPTS = Path(retouchlab_migrations.__file__).parent
SQLITE_START = SCRIPTS / "sqlite_start.sql"


def known_revisions() -> list[str]:
    """Every revision, oldest first. Each file's name starts with its revision, and those are numbered in order."""
    return sorted(path.name.partition("_")[0] for path in SCRIPTS.glob("versions/[0-9]*.py"))


def revision_of(database: Database) -> str | None:
    """The database's revision, or None if it is empty. One from a later version is refused."""
    with database.engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision not in known_revisions():
        raise InputError(
            f"{database} was made by a newer retouchlab (revision {revision}). Upgrade retouchlab to open it."
        )
    return revision


def migrate(database: Database, back_up: Callable[[], object] = lambda: None) -> None:
    """Run the missing revisions, all or none, in one process at a time. `back_up` is called before any change."""
    newest = known_revisions()[-1]
    if revision_of(database) == newest:
        return
    with database.engine.connect() as connection:
        connection.detach()
        if database.path:
            # SQLite alters a table by dropping a copy, which would cascade to the ratings.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        database.lock(connection)
        if revision_of(database) not in (None, newest):
            back_up()
        upgrade(connection, newest)
        connection.commit()


def upgrade(connection: Connection, revision: str) -> None:
    """Run revisions inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, revision)


def new_sqlite(path: Path) -> Database:
    """An empty database with every table, in a file that only its owner can read."""
    path.touch(mode=0o600, exist_ok=False)
    database = Database(path)
    with database.transaction() as connection:
        for statement in SQLITE_START.read_text("utf-8").split(";\n"):
            connection.exec_driver_sql(statement)
    migrate(database)
    return database
