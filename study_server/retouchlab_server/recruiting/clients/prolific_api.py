"""Prolific's HTTP conventions: the token, the two shapes of error, and paging."""

from collections.abc import Iterator
from typing import Any, NoReturn

import httpx

from retouchlab_server.recruiting.clients import calls
from retouchlab_server.settings.recruiting import PROLIFIC_TOKEN_VARIABLE

PAGE_SIZE = 100


class _Reply(dict[str, Any]):
    """A JSON object in which a missing field is the platform's fault, and not a crash of ours."""

    def __missing__(self, field: str) -> NoReturn:
        raise calls.OutcomeUnknown(f"Prolific's answer has no `{field}`. Its API may have changed.")


class ProlificApi:
    """An authorised client. Replies can hold addresses and demographics, so none is logged or stored."""

    def __init__(self, address: str, timeout: float | None = None) -> None:
        self._token = calls.read_credential(PROLIFIC_TOKEN_VARIABLE, "an API token from your Prolific account")
        self._client = calls.http_client(f"{address}/api/v1", timeout, {"Authorization": f"Token {self._token}"})

    def send_once(self, method: str, path: str, **options: Any) -> httpx.Response:
        """One request, never repeated."""
        response = calls.exchange(self._client, "Prolific", method, path, **options)
        if response.is_success:
            return response
        advice = f" Check {PROLIFIC_TOKEN_VARIABLE}." if response.status_code == 401 else ""
        detail = _explain(response).replace(self._token, "[token]")[:500]
        wait = response.headers.get("Retry-After", "")
        message = f"Prolific answered {response.status_code}: {detail}.{advice}"
        raise calls.failure(message, response.status_code, int(wait) if wait.isdecimal() else 0)

    def read_once(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """One request whose reply is a JSON object."""
        response = self.send_once(method, path, **options)
        try:
            return _Reply(response.json(object_hook=_Reply))
        except (ValueError, TypeError):
            raise calls.OutcomeUnknown("Prolific's answer was not the JSON that its API describes.") from None

    def get(self, path: str, **query: Any) -> dict[str, Any]:
        """Read, with retries."""
        return calls.with_retries(lambda: self.read_once("GET", path, params=query), repeatable=True)

    def write(self, method: str, path: str, body: dict[str, Any], *, repeatable: bool = False) -> dict[str, Any]:
        """Write, with only the retries that cannot do it twice."""
        return calls.with_retries(lambda: self.read_once(method, path, json=body), repeatable=repeatable)

    def studies(self) -> Iterator[dict[str, Any]]:
        """Every study of the account. Only the query of a link is followed, so the token goes nowhere else."""
        query: dict[str, str] = {}
        while True:
            reply = self.get("/studies/", **query)
            yield from reply["results"]
            following = dict(httpx.URL(_next_link(reply) or "").params)
            if not following or following == query:
                return
            query = following

    def submissions(self, study: str) -> list[dict[str, Any]]:
        """Every submission to a study. A short page proves nothing, since Prolific may cap the page size."""
        rows: dict[str, dict[str, Any]] = {}
        page = 1
        while True:
            try:
                reply = self.get("/submissions/", study=study, page=page, page_size=PAGE_SIZE, ordering="started_at")
            except calls.Refused as error:
                if error.status == 404 and page > 1:
                    break
                raise
            known = len(rows)
            rows.update((row["id"], row) for row in reply["results"])
            if len(rows) == known or ("_links" in reply and not _next_link(reply)):
                break
            page += 1
        return list(rows.values())


def _next_link(reply: dict[str, Any]) -> str | None:
    return (reply.get("_links", {}).get("next") or {}).get("href")


def _explain(response: httpx.Response) -> str:
    try:
        reply = response.json()
        error = reply.get("error", reply)
        return str(error.get("detail") or error["title"]).rstrip(".")
    except (ValueError, AttributeError, KeyError):
        return response.reason_phrase
