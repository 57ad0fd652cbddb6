"""Knowing whether writes succeed, without a write for everyone who asks."""

import copy
import threading
import time
from collections.abc import Callable

TRIAL_SECONDS = 5


class WriteCheck:
    """Remembers how the latest trial write went, or a real one that has failed since."""

    def __init__(self, trial: Callable[[], None]) -> None:
        self._trial = trial
        self._failure: Exception | None = None
        self._next_trial = 0.0
        self._trying = threading.Lock()

    def note(self, failure: Exception | None) -> None:
        """Let this outcome stand until the next trial."""
        self._failure, self._next_trial = failure, time.monotonic() + TRIAL_SECONDS

    def check(self) -> None:
        """Raise the latest failure, if there is one. Nobody waits for another's trial."""
        if time.monotonic() >= self._next_trial and self._trying.acquire(blocking=False):
            try:
                self._trial()
                self.note(None)
            except Exception as error:
                self.note(error)
            finally:
                self._trying.release()
        if failure := self._failure:
            raise copy.copy(failure)  # Raising one error again and again would lengthen its traceback each time.
