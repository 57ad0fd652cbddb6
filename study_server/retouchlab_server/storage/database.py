"""Connections to SQLite or PostgreSQL, set up so that a commit is on the disk when it returns."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Insert, QueuePool, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError

LOCK_SECONDS = 20
ADVISORY_LOCK = 0x7265746F756368  # "retouch": any number would do, as long as every process uses the same.
SQLITE_PRAGMAS = ("foreign_keys=ON", "synchronous=FULL", "fullfsync=ON", "secure_delete=ON")


class Database:
    """A study's database. `path` is the file for SQLite, and None for PostgreSQL."""

    def __init__(self, location: Path | str) -> None:
        self.path = location if isinstance(location, Path) else None
        self.engine = _sqlite_engine(location) if isinstance(location, Path) else _postgres_engine(location)
        self._inode = self.path.stat().st_ino if self.path else None
        self.read_only = False
        self._log: Path | None = None
        # SQLite polls for its lock with ever longer sleeps, so this process's threads queue here instead.
        self._turn = threading.Lock()

    def __str__(self) -> str:
        return str(self.path or self.engine.url.set(drivername="postgresql", query={}))

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A session that sees the database as it was at one moment."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.path else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            with Session(connection) as session:
                yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A session that runs alone among all writing sessions, in any process, and commits at its end."""
        with self.transaction() as connection, Session(connection, expire_on_commit=False) as session:
            yield session
            session.flush()

    @contextmanager
    def transaction(self, *, alone: bool = True) -> Iterator[Connection]:
        """A writing transaction. On PostgreSQL, one that need not be `alone` overlaps with the others."""
        with self._turn if alone or self.path else nullcontext(), self.engine.connect() as connection:
            if alone or self.path:
                self.lock(connection)
            yield connection
            try:
                connection.commit()
            except BaseException:
                connection.invalidate()  # The pool would take it back as it is, perhaps still holding the lock.
                raise
            self._check_present()

    def check_health(self) -> None:
        """Raise unless the database can be reached."""
        with self.read() as db:
            db.connection().exec_driver_sql("SELECT 1 FROM study")
            self._check_present()

    def use_write_ahead_log(self) -> None:
        """Switch SQLite to the mode in which readers and the writer never wait for each other."""
        with self.engine.connect() as connection:
            if connection.exec_driver_sql("PRAGMA journal_mode=WAL").scalar() == "wal":
                self._log = Path(f"{self.path}-wal")

    def lock(self, connection: Connection) -> None:
        """Begin a transaction that excludes all other such transactions."""
        connection.exec_driver_sql("BEGIN IMMEDIATE" if self.path else f"SELECT pg_advisory_xact_lock({ADVISORY_LOCK})")

    def insert_unless_present(self, table: type) -> Insert:
        """An insert that leaves alone any row whose key is already there."""
        return import_module(f"sqlalchemy.dialects.{self.engine.name}").insert(table).on_conflict_do_nothing()

    def _check_present(self) -> None:
        """SQLite goes on committing to a deleted file without complaint, so a commit alone proves nothing."""
        if self.path and (self.path.stat().st_ino != self._inode or (self._log and not self._log.exists())):
            raise OSError(f"{self.path} or its -wal file was deleted or replaced. Restart the server.")

    def scrub(self) -> None:
        """Rewrite the database's files, so that deleted rows are really gone."""
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM" if self.path else "VACUUM (FULL, ANALYZE)")
            if self.path and connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise InputError(
                    f"The rows are deleted, but another program is reading {self.path}, so traces stay in its -wal "
                    "file. They go when the server and every other reader have stopped."
                )

    def close(self) -> None:
        """Close every connection. The last one to close folds SQLite's write-ahead log into the file."""
        self.engine.dispose()


def _sqlite_engine(path: Path) -> Engine:
    def connect() -> sqlite3.Connection:
        # mode=rw: a missing database must be an error, never a new empty one.
        uri = f"{path.resolve().as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False)
        for pragma in SQLITE_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    return create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, pool_use_lifo=True, max_overflow=20, hide_parameters=True
    )


def _postgres_engine(url: str) -> Engine:
    try:
        engine = create_engine(
            make_url(url).set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 5, "tcp_user_timeout": 1000 * LOCK_SECONDS},
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except ImportError as error:
        raise InputError("PostgreSQL needs its driver. Install it with: pip install 'psycopg[binary]'") from error
    except (ArgumentError, ValueError) as error:
        raise InputError("The database URL must look like postgresql://user:password@host/name.") from error

    @event.listens_for(engine, "connect")
    def wait_for_the_disk(connection: Any, _: object) -> None:
        if connection.execute("SHOW synchronous_commit").fetchone()[0] == "off":
            connection.execute("SET synchronous_commit = on")
        connection.commit()

    return engine
