"""Lanes on this machine's cores."""

import signal
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field

from joblib.externals.loky import ProcessPoolExecutor

from retouchlab_inputs.interrupts import ignoring_interrupts
from retouchlab_metric.batch.jobs import Job, Outcome

_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"
_IDLE_SECONDS = 30  # A worker whose parent was killed ends by itself.


@dataclass
class LocalLanes:
    """A process a lane. Unlike multiprocessing's, loky's processes do not run the user's script again."""

    count: int
    work: Callable[[Job], Outcome]
    crashes: tuple[type[Exception], ...] = (BrokenExecutor,)
    _started: set[ProcessPoolExecutor] = field(default_factory=set)

    def open(self) -> ProcessPoolExecutor:
        """A process that keeps to one core and leaves Ctrl-C to its parent."""
        # loky renews a process whose memory has grown, as after a large photo. That costs nothing and needs no notice.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", module="joblib")
        deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
        return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=dict.fromkeys(_THREAD_LIMITS, "1"), **deaf)

    def submit(self, lane: ProcessPoolExecutor, job: Job) -> Future[Outcome]:
        """Start a job."""
        try:
            if lane in self._started:
                return lane.submit(self.work, job)
            self._started.add(lane)
            with ignoring_interrupts():
                return lane.submit(self.work, job)
        except BrokenExecutor as error:  # The process died between jobs.
            failed: Future[Outcome] = Future()
            failed.set_exception(error)
            return failed

    def close(self, lane: ProcessPoolExecutor) -> None:
        """End the process."""
        lane.shutdown(kill_workers=True)
