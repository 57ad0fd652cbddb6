"""The boto3 client for Mechanical Turk, with its own retries off and its failures sorted."""

import os
from collections.abc import Iterator
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from retouchlab_server.recruiting.clients import calls
from retouchlab_server.settings.recruiting import MTurkSettings

LIVE = "https://mturk-requester.us-east-1.amazonaws.com"
SANDBOX = "https://mturk-requester-sandbox.us-east-1.amazonaws.com"
CLOSURE = (
    "Amazon closed Mechanical Turk on 30 September 2026. Set recruiting.platform to "
    '"prolific", "connect", "sona" or "link", or recruiting.mturk.endpoint to a compatible service.'
)


def endpoint(settings: MTurkSettings) -> str:
    """The requester API that these settings choose."""
    return settings.endpoint or (SANDBOX if settings.sandbox else LIVE)


def closure_notice(address: str) -> str:
    """What to tell someone who aims at this address."""
    return CLOSURE if address in (LIVE, SANDBOX) else ""


def explain_failure(error: Exception, address: str) -> calls.PlatformError:
    """Our error for one of botocore's. A failure at Amazon's own addresses names the closure."""
    closure = f" {closure_notice(address)}".rstrip()
    if isinstance(error, exceptions.ClientError):
        code, detail = (error.response.get("Error", {}).get(part, "") for part in ("Code", "Message"))
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        message = f"Mechanical Turk answered {code}: {_without_keys(detail).rstrip('.')}.{closure}"
        # A token that was used before is reported as an error, although it means that the work is done.
        if "already" in f"{error.response.get('TurkErrorCode')} {detail}".lower():
            return calls.OutcomeUnknown(message)
        return calls.failure(message, 429 if code == "ThrottlingException" else status)
    if isinstance(error, exceptions.ParamValidationError):
        return calls.Refused(f"{error}{closure}")
    if isinstance(error, exceptions.EndpointConnectionError | exceptions.ConnectTimeoutError):
        unreachable = calls.PlatformError if closure else calls.NotDelivered  # Waiting for Amazon is of no use.
        return unreachable(f"Mechanical Turk could not be reached at {address}.{closure}")
    return calls.OutcomeUnknown(f"Mechanical Turk did not answer ({type(error).__name__}).{closure}")


def _without_keys(text: str) -> str:
    for variable in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        if key := os.environ.get(variable, "").strip():
            text = text.replace(key, "[key]")
    return text


class MTurkApi:
    """Keys come from the environment alone, so that a compatible service is never sent a machine's own identity."""

    def __init__(self, address: str) -> None:
        self._address = address
        origin = f"the requester's key. {closure_notice(address)}".rstrip(". ")
        self._client = boto3.client(
            "mturk",
            region_name="us-east-1",
            endpoint_url=address,
            aws_access_key_id=calls.read_credential("AWS_ACCESS_KEY_ID", origin),
            aws_secret_access_key=calls.read_credential("AWS_SECRET_ACCESS_KEY", origin),
            aws_session_token=os.environ.get("AWS_SESSION_TOKEN"),
            config=Config(
                retries={"total_max_attempts": 1},
                connect_timeout=calls.TIMEOUT_SECONDS,
                read_timeout=calls.TIMEOUT_SECONDS,
            ),
        )

    def call(self, operation: str, *, repeatable: bool, **parameters: Any) -> dict[str, Any]:
        """Run one operation, such as `get_hit`."""

        def once() -> dict[str, Any]:
            try:
                return getattr(self._client, operation)(**parameters)
            except (exceptions.BotoCoreError, exceptions.ClientError) as error:
                raise explain_failure(error, self._address) from None

        return calls.with_retries(once, repeatable=repeatable)

    def rows(self, operation: str, key: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        """Every row of a listing. Unlike boto3's paginators, this retries a failed page and not the whole."""
        while True:
            page = self.call(operation, repeatable=True, MaxResults=100, **parameters)
            yield from page.get(key, [])
            if not page.get("NextToken"):
                return
            parameters["NextToken"] = page["NextToken"]
