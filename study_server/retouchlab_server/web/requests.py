"""Reading a participant's request from its WSGI environment."""

import ipaddress
from typing import TypeVar
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from pydantic import BaseModel, ValidationError
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wsgi import get_content_length

from retouchlab_server.participants.messages import Refusal

MAX_REQUEST_BYTES = 256 * 1024
Message = TypeVar("Message", bound=BaseModel)


def read_message(environ: WSGIEnvironment, kind: type[Message]) -> Message:
    """The request's body, which must be exactly of this kind."""
    # Another site's page cannot send this type without asking first, and is never given leave.
    if not environ.get("CONTENT_TYPE", "").startswith("application/json"):
        raise Refusal("invalid", "Send JSON, with Content-Type: application/json.")
    length = get_content_length(environ)
    if length is not None and length > MAX_REQUEST_BYTES:
        raise RequestEntityTooLarge
    body = environ["wsgi.input"].read(MAX_REQUEST_BYTES + 1 if length is None else length)
    if len(body) > MAX_REQUEST_BYTES:
        raise RequestEntityTooLarge
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors()[0]
        raise Refusal("invalid", f"{'.'.join(map(str, problem['loc']))[:100]}: {problem['msg']}") from error


def client_network(environ: WSGIEnvironment) -> str:
    """Where a request came from. A proxy on our own network is believed; an IPv6 customer has a whole /64."""
    try:
        address = ipaddress.ip_address(environ.get("REMOTE_ADDR", ""))
        if address.is_private and (forwarded := environ.get("HTTP_X_FORWARDED_FOR")):
            address = ipaddress.ip_address(_without_port(forwarded.split(",")[-1].strip()))
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return str(address)


def _without_port(address: str) -> str:
    """Some proxies write 192.0.2.1:4711 or [2001:db8::1]:4711."""
    is_bare_ipv6 = address.count(":") > 1 and not address.startswith("[")
    return address if is_bare_ipv6 else urlsplit(f"//{address}").hostname or ""
