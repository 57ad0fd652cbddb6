"""Finding the system's error behind a database's, so that a full disk is reported like any other file's."""

import errno
import os
import sqlite3
import sys
import tempfile
from pathlib import Path

POSTGRES_STATES = {"53100": errno.ENOSPC, "25006": errno.EROFS}
SQLITE_CODES = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_READONLY: errno.EROFS,
    sqlite3.SQLITE_READONLY_DIRECTORY: errno.EROFS,
}
TRIAL_BYTES = 65_536


def system_error(code: int, place: object) -> OSError:
    """The error that the system would raise."""
    return OSError(code, os.strerror(code), str(place))


def postgres_disk_error(error: BaseException, address: str) -> OSError | None:
    """None unless the database is full or read-only."""
    code = POSTGRES_STATES.get(getattr(error, "sqlstate", ""))
    return system_error(code, address) if code else None


def sqlite_disk_error(error: BaseException, path: Path) -> OSError | None:
    """None unless the disk is to blame. For a quota or a size limit, SQLite says only "disk I/O error"."""
    result = getattr(error, "sqlite_errorcode", 0)
    family = result & 0xFF
    code = SQLITE_CODES.get(result)
    if family == sqlite3.SQLITE_CANTOPEN:
        code = _refusal_to_write(path.parent) if path.exists() else None
    elif family == sqlite3.SQLITE_IOERR:
        code = _refusal_to_write(path.parent) or (errno.EFBIG if _file_size_is_limited() else errno.EIO)
    return system_error(code, path) if code else None


def _refusal_to_write(folder: Path) -> int | None:
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(TRIAL_BYTES))
    except OSError as error:
        return error.errno
    return None


def _file_size_is_limited() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY
