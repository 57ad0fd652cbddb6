"""Running jobs on a Dask cluster. Photos travel with their job, so the workers need no shared disk."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from retouchlab_inputs.errors import InputError
from retouchlab_metric.features.methods import METHOD_VERSION
from retouchlab_metric.jobs import Finished, Job, Outcome, crash_of, run_job
from retouchlab_metric.pair.extended import EXTENDED_VERSION

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120
_METHOD = METHOD_VERSION, EXTENDED_VERSION


def run_on_cluster(jobs: Sequence[Job], address: str) -> Finished:
    """Yield each job with its outcome as it finishes, on the cluster whose scheduler listens at `address`."""
    with _connect(address) as client, warnings.catch_warnings():
        from distributed import KilledWorker

        warnings.filterwarnings("ignore", "Sending large graph")
        # Only a few jobs' photos are on their way at a time: two for each thread, or enough for workers yet to join.
        most_running = max(16, 2 * sum(client.nthreads().values()))
        executor, waiting = client.get_executor(pure=False), iter(jobs)
        running: dict[Future[Outcome], Job] = {}
        try:
            while True:
                for job in islice(waiting, most_running - len(running)):
                    contents = [path.read_bytes() for path in job.files]
                    running[executor.submit(_run_sent_job, job, contents, _METHOD)] = job
                if not running:
                    return
                # Without a timeout, Windows would hold Ctrl-C back.
                for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    job = running.pop(future)
                    yield job, crash_of(job) if isinstance(future.exception(), KilledWorker) else future.result()
        finally:
            executor.shutdown(wait=False)


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise InputError("Measuring on a cluster needs the dask extra: pip install '.[dask]'") from error
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that `dask scheduler` printed."
        ) from error
    with _quiet_client(), client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            client.run(_method)
        except TimeoutError as error:
            raise InputError(f"The cluster at {address} has no workers. Start some with `dask worker`.") from error
        except (ImportError, AttributeError) as error:
            raise InputError(f"Install this version of retouchlab on every worker of {address} ({error}).") from error
        try:
            yield client
        except (CancelledError, OSError) as error:
            raise InputError(f"The cluster at {address} was lost. Run the command again to resume.") from error


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Dask logs pages of tracebacks for a lost connection, which we report in one line."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _method() -> tuple[int, int]:
    return _METHOD


def _run_sent_job(job: Job, contents: list[bytes], method: tuple[int, int]) -> Outcome:
    if method != _METHOD:
        return Outcome(failure="A worker has another version of the measurement. Install the same retouchlab on all.")
    with TemporaryDirectory() as folder:
        copies = [Path(folder, f"{number}{path.suffix}") for number, path in enumerate(job.files)]
        for copy, content in zip(copies, contents, strict=True):
            copy.write_bytes(content)
        outcome = run_job(job.reading(copies))
    for copy, original in zip(copies, job.files, strict=True):
        outcome = replace(outcome, failure=outcome.failure and outcome.failure.replace(str(copy), str(original)))
    return outcome
