"""Connections to SQLite or PostgreSQL, set up so that a commit is on the disk when it returns."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic_core import from_json
from sqlalchemy import Connection, Engine, Insert, QueuePool, create_engine, event, make_url, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.disk_errors import postgres_disk_error, sqlite_disk_error
from retouchlab_server.storage.health import WriteCheck

LOCK_SECONDS = 20
ADVISORY_LOCK = 0x7265746F756368  # "retouch": any number would do, as long as every process uses the same.
APPLICATION = "retouchlab"  # The name under which PostgreSQL lists our connections.
TRIAL_BYTES = 65_536  # More than saving an answer writes.
SQLITE_PRAGMAS = ("foreign_keys=ON", "synchronous=FULL", "fullfsync=ON", "secure_delete=ON")
# Every response holds JSON, which pydantic reads several times faster than the standard library.
ENGINE_OPTIONS: dict[str, Any] = {"hide_parameters": True, "json_deserializer": from_json}


class Database:
    """A study's database. `path` is the file for SQLite, and None for PostgreSQL.

    A full or read-only disk raises OSError, as it does for any other file.
    """

    def __init__(self, location: Path | str, engine: Engine | None = None) -> None:
        self.path = location if isinstance(location, Path) else None
        # mode=rw: a missing database must be an error, never a new empty one.
        self.engine = engine or (
            sqlite_engine(f"{file_uri(self.path)}?mode=rw") if self.path else _postgres_engine(str(location))
        )
        event.listen(self.engine, "handle_error", self._blame_the_disk)
        self._inode = self.path.stat().st_ino if self.path else None
        self.read_only = False
        self.on_close = ExitStack()
        self._log: Path | None = None
        # SQLite polls for its lock with ever longer sleeps, so this process's threads queue here instead.
        self._turn = threading.Lock()
        self._writes = WriteCheck(self._try_writing)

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
        """Raise unless the database can be read and written."""
        with self.read() as db:
            db.connection().exec_driver_sql("SELECT 1 FROM study")
            self._check_present()
        self._writes.check()

    def _try_writing(self) -> None:
        with self.transaction(alone=False) as connection:
            row = {"key": secrets.token_hex(8), "filler": secrets.token_hex(TRIAL_BYTES // 2)}
            connection.execute(text("INSERT INTO texts (sha256, markdown) VALUES (:key, :filler)"), row)
            connection.execute(text("DELETE FROM texts WHERE sha256 = :key"), row)

    def _blame_the_disk(self, context: ExceptionContext) -> None:
        error = context.original_exception
        if cause := sqlite_disk_error(error, self.path) if self.path else postgres_disk_error(error, str(self)):
            self._writes.note(cause)
            raise cause from error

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

    def close(self) -> None:
        """Close every connection. The last one to close folds SQLite's write-ahead log into the file."""
        self.engine.dispose()
        self.on_close.close()


def file_uri(path: Path) -> str:
    """SQLite's address of a file. One on another machine, such as a Windows share, is refused."""
    uri = path.resolve().as_uri()
    if urlsplit(uri).netloc:
        raise InputError(f"{path} is on a network drive, where SQLite can lose data. Keep the study on a local disk.")
    return uri


def sqlite_engine(uri: str) -> Engine:
    """A pool of connections that leave it to the caller to begin a transaction."""

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            for pragma in SQLITE_PRAGMAS:
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()  # Or later connections of this process would share its broken state.
            raise
        return connection

    return create_engine(
        "sqlite://", creator=connect, poolclass=QueuePool, pool_use_lifo=True, max_overflow=20, **ENGINE_OPTIONS
    )


def _postgres_engine(url: str) -> Engine:
    try:
        engine = create_engine(
            make_url(url).set(drivername="postgresql+psycopg"),
            connect_args={
                "connect_timeout": 5,
                "tcp_user_timeout": 1000 * LOCK_SECONDS,
                "fallback_application_name": APPLICATION,
            },
            pool_pre_ping=True,
            **ENGINE_OPTIONS,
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
