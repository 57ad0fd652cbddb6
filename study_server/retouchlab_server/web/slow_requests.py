"""Keeping half-sent requests from stalling the server. Granian itself would wait for a body for ever."""

import io
import threading
from collections.abc import Iterable
from queue import Empty, SimpleQueue
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from retouchlab_server.web.requests import MAX_REQUEST_BYTES

BODY_SECONDS = 20  # The participant's page has given up by then, and sends the request again.
MAX_RUNNING = 64


def whole_requests_only(app: WSGIApplication) -> WSGIApplication:
    """Give a request its turn once its body is in. One that is too large is cut short, and left for `app` to refuse."""
    turns = threading.Semaphore(MAX_RUNNING)

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        # Even if no view wants the body: answering sooner drops the connection, which a proxy shares.
        if environ.pop("HTTP_TRANSFER_ENCODING", None) or environ.get("CONTENT_LENGTH"):
            body = _read_in_time(environ["wsgi.input"])
            if body is None:
                start_response("408 Request Timeout", [("Connection", "close")])
                return []
            environ["wsgi.input"] = io.BytesIO(body)
            environ.setdefault("CONTENT_LENGTH", str(len(body)))
        with turns:
            return app(environ, start_response)

    return serve


def _read_in_time(granian_body: Any) -> bytes | None:
    """Granian's `read` cannot be given up, but the one that it keeps for gevent can. Its version is pinned for this."""
    arrived: SimpleQueue[bytes] = SimpleQueue()
    cancel = granian_body._read_cb(MAX_REQUEST_BYTES + 1, arrived.put)
    try:
        return arrived.get(timeout=BODY_SECONDS)
    except Empty:
        cancel()
        return None
