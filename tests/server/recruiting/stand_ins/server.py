"""A loopback server that fails on request, before or after it has done the work."""

import socket
import threading
from collections import Counter, defaultdict, deque
from contextlib import suppress

from flask import Flask, Response, request
from werkzeug.serving import WSGIRequestHandler, make_server


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class StandIn:
    """Subclasses add routes, and run each operation through `perform`."""

    def __init__(self):
        self.app = Flask(type(self).__name__)
        self.calls = Counter()
        self.faults = defaultdict(deque)
        self._lock = threading.RLock()
        self._closing, self._struck, self._barriers = threading.Event(), threading.Event(), {}
        self._server = make_server("127.0.0.1", 0, self.app, threaded=True, request_handler=_Quiet)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, operation, fault, *, after=False, times=1, skip=0):
        """A fault is an HTTP status, "hang", "drop" (the connection), or a function to call."""
        self.faults[operation].extend([None] * skip + [(fault, after)] * times)

    def wait_for_faults(self):
        assert self._struck.wait(120)

    def gather(self, operation, barrier):
        """Hold the next callers of an operation until all of them have come."""
        self._barriers[operation] = barrier

    def perform(self, operation, work):
        if barrier := self._barriers.get(operation):
            barrier.wait(120)
            self._barriers.pop(operation, None)
        with self._lock:
            self.calls[operation] += 1
            planned = self.faults[operation].popleft() if self.faults[operation] else None
            if planned is None:
                return work()
            fault, after = planned
            if after:
                work()
        if isinstance(fault, int):
            return self.error(fault, "Try again later")
        if fault == "hang":
            self._closing.wait(30)
        elif callable(fault):
            fault()
            self._struck.set()
        with suppress(OSError):
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return Response(status=500)

    def error(self, status, message):
        return Response(message, status)
