"""Lanes on this machine's cores."""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import dataclass

from joblib.externals.loky import ProcessPoolExecutor

from retouchlab_metric.batch.jobs import Job, Outcome

_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"
_IDLE_SECONDS = 30  # A worker whose parent was killed ends by itself.


@dataclass
class LocalLanes:
    """A process a lane. Unlike multiprocessing's, loky's processes do not run the user's script again."""

    count: int
    work: Callable[[Job], Outcome]
    crashes: tuple[type[Exception], ...] = (BrokenExecutor,)

    def open(self) -> ProcessPoolExecutor:
        """A process that keeps to one core and leaves Ctrl-C to its parent."""
        lane = ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=dict.fromkeys(_THREAD_LIMITS, "1"))
        with _ignoring_interrupts():  # The process inherits this, and so is quiet from its first instant.
            lane.submit(signal.signal, signal.SIGINT, signal.SIG_IGN)
        return lane

    def submit(self, lane: ProcessPoolExecutor, job: Job) -> Future[Outcome]:
        """Start a job."""
        try:
            return lane.submit(self.work, job)
        except BrokenExecutor as error:  # The process died between jobs.
            failed: Future[Outcome] = Future()
            failed.set_exception(error)
            return failed

    def close(self, lane: ProcessPoolExecutor) -> None:
        """End the process."""
        lane.shutdown(kill_workers=True)


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Only the main thread may set a handler.
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
