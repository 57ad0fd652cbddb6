"""Reading a study whose disk is full or read-only."""

import copy
import secrets
import sqlite3
import weakref
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection

from retouchlab_server.storage.database import Database, file_uri, sqlite_engine
from retouchlab_server.storage.schema import migrate


class ReadOnlyCopy(Database):
    """The database, copied into memory and brought up to date there. A write raises the `cause`.

    SQLite needs to write beside a file even to read it, and an older database has to be migrated.
    """

    def __init__(self, path: Path, cause: OSError) -> None:
        self._cause = cause
        uri = f"file:{secrets.token_hex(8)}?mode=memory&cache=shared"
        memory = sqlite3.connect(uri, uri=True, check_same_thread=False)  # The copy lasts as long as this is open.
        weakref.finalize(self, memory.close)
        log = Path(f"{path}-wal")
        # `immutable` needs no other file, but would overlook the commits that are still in the log.
        access = "mode=ro&readonly_shm=1" if log.exists() and log.stat().st_size else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{file_uri(path)}?{access}", uri=True)) as file:
                file.backup(memory)
        except sqlite3.OperationalError as error:
            raise cause from error
        super().__init__(path, sqlite_engine(uri))
        migrate(self)
        self.read_only = True

    def lock(self, connection: Connection) -> None:
        if self.read_only:
            raise copy.copy(self._cause)
        super().lock(connection)
