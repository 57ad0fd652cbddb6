"""Lanes on a Dask cluster. Photos travel with their job, so the workers need no shared disk."""

import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from retouchlab_inputs.errors import InputError
from retouchlab_metric.batch.jobs import Job, Outcome, run_job
from retouchlab_metric.features.measurement import METHOD_VERSION
from retouchlab_metric.pair.extended import EXTENDED_VERSION

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120
_METHOD = METHOD_VERSION, EXTENDED_VERSION


class ClusterLanes:
    """Two lanes for each of the cluster's threads: one job is sent while the other runs."""

    def __init__(self, client: Any, crash: type[Exception]) -> None:
        self.client = client
        self.count = max(16, 2 * sum(client.nthreads().values()))  # With room for workers that join later.
        self.crashes: tuple[type[Exception], ...] = (crash,)

    def open(self) -> Executor:
        """A handle on the cluster."""
        return self.client.get_executor(pure=False)

    def submit(self, lane: Executor, job: Job) -> Future[Outcome]:
        """Send a job and its files."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return lane.submit(_run_sent_job, job, [path.read_bytes() for path in job.files], _METHOD)

    def close(self, lane: Executor) -> None:
        """Cancel what the lane still runs."""
        lane.shutdown(wait=False)


@contextmanager
def connect(address: str) -> Iterator[ClusterLanes]:
    """Lanes on the cluster whose scheduler listens at `address`."""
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
            yield ClusterLanes(client, distributed.KilledWorker)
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
