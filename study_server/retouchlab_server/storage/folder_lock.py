"""Knowing whether a study is open anywhere on this machine, even when its database is gone."""

import os
import sys
import weakref
from collections.abc import Callable
from pathlib import Path


class FolderLock:
    """A lock on the folder itself, which needs no file and ends with its process. Everyone shares it but a restore.

    To share it is to wait for a restore to end. To have it `alone` raises BlockingIOError while anyone else has it.
    Windows has no such lock, and needs none: it lets nobody replace a file that is open.
    """

    def __init__(self, folder: Path, *, alone: bool = False) -> None:
        self._close: Callable[[], object] = lambda: None
        if sys.platform == "win32":
            return
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        self._close = weakref.finalize(self, os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except OSError as error:
            self.release()
            if isinstance(error, BlockingIOError):  # Any other comes from a network drive that has no such locks.
                raise

    def release(self) -> None:
        """Let go. This may be repeated."""
        self._close()
