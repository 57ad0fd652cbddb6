"""Calls to a platform, and the one question that matters when one fails: could it have taken effect?"""

import os
import ssl
import time
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import httpx

from retouchlab_inputs.errors import InputError

TIMEOUT_SECONDS = 30.0
RETRY_DELAYS: tuple[float, ...] = (1, 2, 4, 8)
LONGEST_WAIT_SECONDS = 60

T = TypeVar("T")


class PlatformError(InputError):
    """A call to the platform failed. Only `OutcomeUnknown` leaves a doubt that nothing happened."""


class Refused(PlatformError):
    """The platform understood, and said no."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class NotDelivered(PlatformError):
    """The platform could not be reached, or turned the call away as one too many."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class OutcomeUnknown(PlatformError):
    """The call was sent and no clear answer came back."""


def with_retries(call: Callable[[], T], *, repeatable: bool) -> T:
    """Back off and try again. A call that may have taken effect is repeated only if that is harmless."""
    for delay in RETRY_DELAYS:
        try:
            return call()
        except NotDelivered as error:
            time.sleep(max(delay, min(error.wait, LONGEST_WAIT_SECONDS)))
        except OutcomeUnknown:
            if not repeatable:
                raise
            time.sleep(delay)
    return call()


def failure(message: str, status: int, wait: float = 0) -> PlatformError:
    """The error for an HTTP status that is not a success."""
    if status == 429:
        return NotDelivered(message, wait)
    # A request time-out or a conflict can come from a gateway or a twin of the call, after the work was done.
    if 400 <= status < 500 and status not in (408, 409):
        return Refused(message, status)
    return OutcomeUnknown(message)


@cache
def _tls_context() -> ssl.SSLContext:
    """One for all clients: loading the certificates costs more than a call does."""
    return httpx.create_ssl_context()


def http_client(address: str, timeout: float | None = None, headers: dict[str, str] | None = None) -> httpx.Client:
    """A client for one address. It follows no redirect, so a credential goes nowhere else."""
    return httpx.Client(base_url=address, headers=headers, timeout=timeout or TIMEOUT_SECONDS, verify=_tls_context())


def exchange(client: httpx.Client, name: str, method: str, path: str, **options: Any) -> httpx.Response:
    """Send one request. Messages name the kind of fault alone, because its details can quote a credential."""
    try:
        return client.request(method, path, **options)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
        raise NotDelivered(f"{name} could not be reached at {client.base_url} ({type(error).__name__}).") from None
    except httpx.HTTPError as error:
        raise OutcomeUnknown(f"{name} did not answer ({type(error).__name__}).") from None


def read_credential(variable: str, origin: str) -> str:
    """A credential from the environment."""
    value = os.environ.get(variable, "").strip()
    if not value:
        raise InputError(f"Set the environment variable {variable} to {origin}.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable} holds a line break or another character that no token has. Copy it again.")
    return value
