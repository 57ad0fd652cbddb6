"""Run independent fits on all cores, and report their progress."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

Job = TypeVar("Job")
Output = TypeVar("Output")
Progress = Callable[[int, int], None]


def run_jobs(work: Callable[[Job], Output], jobs: Sequence[Job], on_progress: Progress | None = None) -> list[Output]:
    """Results in order. Threads suffice: libsvm, BLAS and the path release the interpreter."""
    results = []
    with threadpool_limits(1, user_api="blas"):
        for result in Parallel(n_jobs=-1, backend="threading", return_as="generator")(map(delayed(work), jobs)):
            results.append(result)
            if on_progress:
                on_progress(len(results), len(jobs))
    return results


def in_stages(on_progress: Progress | None, weights: Sequence[int]) -> Iterator[Progress]:
    """A progress function for each stage of a task, which together report one percentage."""

    def report(stage: int, done: int, total: int) -> None:
        if on_progress:
            on_progress(round(100 * (sum(weights[:stage]) + weights[stage] * done / total) / sum(weights)), 100)

    return (partial(report, stage) for stage in range(len(weights)))
