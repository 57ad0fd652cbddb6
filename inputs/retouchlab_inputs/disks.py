"""Saying in plain words that a disk is full or cannot be written."""

import errno
import os
from pathlib import Path

TROUBLES = {
    errno.ENOSPC: "The disk is full. Free some space, and try again.",
    errno.EDQUOT: "Your disk quota is used up. Free some space, and try again.",
    errno.EFBIG: "A file has reached the file size limit (ulimit -f). Raise the limit, and try again.",
    errno.EROFS: "The disk or folder is read-only. Make it writable, or work on a copy elsewhere.",
}


def disk_trouble(error: BaseException) -> str | None:
    """The cause and the cure, without any path, if the error is one of a full or read-only disk."""
    if not isinstance(error, OSError):
        return None
    if error.errno == errno.EACCES and error.filename and _is_read_only(Path(error.filename).absolute()):
        return TROUBLES[errno.EROFS]
    if error.errno:
        return TROUBLES.get(error.errno)
    # Some libraries, such as shutil.copytree, pass on only the system's words.
    return next((words for code, words in TROUBLES.items() if os.strerror(code) in str(error)), None)


def _is_read_only(path: Path) -> bool:
    nearest = next(place for place in (path, *path.parents) if os.access(place, os.F_OK))
    return os.access(nearest, os.R_OK) and not os.access(nearest, os.W_OK)
