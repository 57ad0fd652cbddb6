"""How a worker process is set up."""

import gc
import signal

_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"
# Otherwise glibc hands each freed image back to the system, and pays for its pages again with the next.
_KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(200 * 2**20)}
ENVIRONMENT = dict.fromkeys(_THREAD_LIMITS, "1") | _KEPT_MEMORY


def start_worker() -> None:
    """Leave Ctrl-C to the parent, and look for garbage seldom, which is a fifth of the time to load libraries."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(500_000)
