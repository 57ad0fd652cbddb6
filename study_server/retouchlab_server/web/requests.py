"""Reading a participant's request."""

import ipaddress
from typing import TypeVar
from urllib.parse import urlsplit

from flask import request
from pydantic import BaseModel, ValidationError

from retouchlab_server.participants.messages import Refusal

MAX_REQUEST_BYTES = 256 * 1024
Message = TypeVar("Message", bound=BaseModel)


def read_message(kind: type[Message]) -> Message:
    """The request's body, which must be exactly of this kind."""
    # Another site's page cannot send this type without asking first, and is never given leave.
    if not (request.content_type or "").startswith("application/json"):
        raise Refusal("invalid", "Send JSON, with Content-Type: application/json.")
    try:
        return kind.model_validate_json(request.get_data())
    except ValidationError as error:
        problem = error.errors()[0]
        raise Refusal("invalid", f"{'.'.join(map(str, problem['loc']))[:100]}: {problem['msg']}") from error


def bearer_token() -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def comes_from_own_network() -> bool:
    """Whether the sender can be our proxy, and so is believed."""
    try:
        return ipaddress.ip_address(request.remote_addr or "").is_private
    except ValueError:
        return False


def client_network() -> str:
    """Where a request came from. An IPv6 customer has a whole /64."""
    forwarded = request.headers.get("X-Forwarded-For") if comes_from_own_network() else None
    try:
        sender = _without_port(forwarded.split(",")[-1].strip()) if forwarded else request.remote_addr
        address = ipaddress.ip_address(sender or "")
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    return str(address)


def _without_port(address: str) -> str:
    """Some proxies write 192.0.2.1:4711 or [2001:db8::1]:4711."""
    is_bare_ipv6 = address.count(":") > 1 and not address.startswith("[")
    return address if is_bare_ipv6 else urlsplit(f"//{address}").hostname or ""
