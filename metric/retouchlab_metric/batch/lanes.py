"""Feeding jobs to executors one at a time, so that a crash costs one job and memory stays bounded."""

from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from typing import Protocol

from retouchlab_metric.batch.jobs import Job, Outcome


class Lanes(Protocol):
    """Somewhere to run jobs side by side."""

    count: int
    crashes: tuple[type[Exception], ...]

    def open(self) -> Executor:
        """A new lane."""

    def submit(self, lane: Executor, job: Job) -> Future[Outcome]:
        """Start a job in an idle lane."""

    def close(self, lane: Executor) -> None:
        """Stop a lane at once, with whatever it is running."""


def run_in_lanes(jobs: Sequence[Job], lanes: Lanes) -> Generator[tuple[Job, Outcome], None, None]:
    """Yield each job with its outcome as it finishes."""
    waiting = deque(jobs)
    idle: list[Executor] = []
    running: dict[Future[Outcome], tuple[Job, Executor]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < lanes.count:
                job = waiting.popleft()
                idle = idle or [lanes.open()]
                future = lanes.submit(idle[-1], job)
                running[future] = job, idle.pop()
            # Without a timeout, Windows would not deliver Ctrl-C until a job ended.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                job, lane = running.pop(future)
                if isinstance(future.exception(), lanes.crashes):
                    lanes.close(lane)
                    yield job, Outcome(failure=_crash_message(job))
                else:
                    idle.append(lane)
                    yield job, future.result()
    finally:
        for lane in [*idle, *(lane for _, lane in running.values())]:
            lanes.close(lane)


def _crash_message(job: Job) -> str:
    return (
        f"The worker that measured {job.before} against {job.after} died, most likely for lack of memory. "
        "Run the command again, with fewer --workers."
    )
