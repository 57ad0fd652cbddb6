"""Serving the photos. They are most of all requests, so they get a WSGI application without Flask's overhead."""

import mimetypes
import re
from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import NotFound

STIMULUS_PATH = re.compile(r"/[0-9a-f]{24}\.[a-z]+")
HEADERS = [
    ("Cache-Control", "private, max-age=86400, immutable, no-transform"),
    ("X-Content-Type-Options", "nosniff"),
    ("X-Robots-Tag", "noindex"),
]


def stimulus_server(folder: Path) -> WSGIApplication:
    """Serves the folder's randomly named images, and nothing else."""

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        name = environ["PATH_INFO"]
        if not (STIMULUS_PATH.fullmatch(name) and (path := folder / name[1:]).is_file()):
            return NotFound()(environ, start_response)
        content, kind = path.read_bytes(), str(mimetypes.guess_type(name)[0])
        start_response("200 OK", [*HEADERS, ("Content-Type", kind), ("Content-Length", str(len(content)))])
        return [content]

    return serve
