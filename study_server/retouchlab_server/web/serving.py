"""Running a study on Granian, in the foreground or beside the caller."""

import atexit
import gc
import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.interrupts import ignoring_interrupts

LOOPBACK = "127.0.0.1"
THREADS = 1024  # Started on demand. Most of them only ever wait for a slow sender.
MAX_CONNECTIONS = 8192
SHUTDOWN_SECONDS = 5
START_SECONDS = 120
QUIET_SECONDS = 10


def serve(folder: Path, host: str, port: int, *, workers: int = 1, preview_only: bool = False) -> None:
    """Serve a prepared study until a signal stops it. No access log is kept: addresses and links identify people."""
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    allow_many_connections()
    # For the workers: by default, glibc and Arrow both keep the memory that the dashboard's analysis has freed.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", "131072")
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # That analysis must leave the other cores to participants.
    Granian(
        "retouchlab",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        blocking_threads=THREADS,
        backlog=MAX_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=SHUTDOWN_SECONDS,
        log_level=LogLevels.error,
    ).serve(target_loader=partial(_load_app, folder, preview_only), wrap_loader=False)


def prepare_apart(folder: Path, local: str, *, preview_only: bool = False) -> dict[str, str]:
    """Prepare a study and return its links, in a passing process: the supervisor need not hold SQLAlchemy for weeks."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
        with ignoring_interrupts():
            links = process.submit(_prepare, folder, local, preview_only)
        return links.result()


def allow_many_connections() -> None:
    """Each connection is an open file, and the usual limit is 1,024, or 256 on macOS."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(MAX_CONNECTIONS, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def wait_until_served(address: str, is_starting: Callable[[], bool] = lambda: True) -> bool:
    """Whether the server at an address became healthy in time."""
    deadline = time.monotonic() + START_SECONDS
    while is_starting() and time.monotonic() < deadline:
        with (
            suppress(OSError, HTTPException),
            closing(HTTPConnection(urlsplit(address).netloc, timeout=5)) as connection,
        ):
            connection.request("GET", "/health")
            if connection.getresponse().status == 200:
                return True
        time.sleep(0.05)
    return False


def local_address(host: str, port: int) -> str:
    """Where this machine's own browser finds the server."""
    host = LOOPBACK if ipaddress.ip_address(host).is_unspecified else host
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def claim_port(host: str, port: int) -> tuple[str, int]:
    """The numeric address and the port (a free one for 0). Granian itself would share a port with another study."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address, family=family) as probe:
            return probe.getsockname()[:2]
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"{host} is not an address of this machine. Check --host.") from error
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error


@contextmanager
def running_server(folder: Path, *, port: int = 0, workers: int = 1) -> Iterator[str]:
    """Serve a study on loopback, in a process of its own, and yield its address without a final slash."""
    from retouchlab_server.study import Study
    from retouchlab_server.study.launch import prepare

    with Study.open(folder) as study:
        prepare(study)
    _, port = claim_port(LOOPBACK, port)
    # -P: the user's own files in the working directory must not shadow modules.
    command = [sys.executable, "-P", "-m", __name__, str(study.folder), str(port), str(workers)]
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        try:
            address = local_address(LOOPBACK, port)
            if not wait_until_served(address, lambda: server.poll() is None):
                log.seek(0)
                raise InputError(f"The server did not start:\n{log.read().decode(errors='replace')}")
            yield address
        finally:
            server.terminate()
            server.communicate()


def _prepare(folder: Path, local: str, preview_only: bool) -> dict[str, str]:
    from retouchlab_server.participants.links import study_links
    from retouchlab_server.study import Study
    from retouchlab_server.study.launch import prepare

    with Study.open(folder, move=True) as study:
        prepare(study, preview_only=preview_only)
        public = study_links(study, study.settings.recruiting.public_url or local)
        return study_links(study, local) | {"participants": public["participants"]}


def _load_app(folder: Path, preview_only: bool) -> Callable:
    if parent := multiprocessing.parent_process():
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor stops its workers, and without a traceback.
        _exit_after(parent.join)
    from retouchlab_server.study import Study
    from retouchlab_server.web.app import create_app
    from retouchlab_server.web.slow_requests import whole_requests_only

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger().handlers[0].addFilter(_Occasionally())
    study = Study.open(folder)
    # Last in, first run. Granian's threads abort the process if Python is torn down while they wait for requests.
    atexit.register(os._exit, 0)
    atexit.register(study.database.close)
    app = create_app(study, preview_only=preview_only)
    gc.freeze()  # Or each full collection would walk every imported module, while all requests wait.
    return whole_requests_only(app)


class _Occasionally(logging.Filter):
    """Lets each kind of message through now and then: in an outage, every request would repeat it."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[object, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.created < self._quiet_until.get(record.msg, 0):
            return False
        self._quiet_until[record.msg] = record.created + QUIET_SECONDS
        return True


def _exit_after(wait: Callable[[], object]) -> None:
    """Do not outlive a parent that was killed: an orphan would keep the port, and go on serving old settings."""

    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    _exit_after(partial(os.read, 0, 1))
    serve(Path(sys.argv[1]), LOOPBACK, int(sys.argv[2]), workers=int(sys.argv[3]))
