"""What several checks need to know. Each thing is fetched once, by the first check that asks for it."""

import secrets
from contextlib import ExitStack
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import httpx

from retouchlab.rehearsal.preview import Preview, take_preview
from retouchlab_server.monitoring.progress import study_progress
from retouchlab_server.recruiting.accounting.records import Records, read_records
from retouchlab_server.recruiting.clients.calls import http_client
from retouchlab_server.recruiting.platforms.choosing import open_platform
from retouchlab_server.recruiting.readiness import public_url
from retouchlab_server.settings.recruiting import LOOPBACK_HOSTS
from retouchlab_server.study import Study

TIMEOUT_SECONDS = 20  # As long as a participant's page waits.


class Site(ExitStack):
    """A study, its public address and its platform. Nothing else is contacted, and no redirect is followed."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study, self.recruiting = study, study.settings.recruiting

    @cached_property
    def address(self) -> str:
        return public_url(self.study)

    @cached_property
    def client(self) -> httpx.Client:
        return self.enter_context(http_client(self.address, TIMEOUT_SECONDS))

    @cached_property
    def echo(self) -> dict[str, Any]:
        """How a request reached the server, and what the server was started with."""
        return dict(self.ask("POST", json={}).raise_for_status().json())

    @cached_property
    def preview(self) -> Preview:
        return take_preview(self.study, self.client)

    @cached_property
    def prolific_entry(self) -> httpx.Response:
        """How the server meets made-up ids, such as Prolific's Preview button sends. Entering stores nothing."""
        link = {"PROLIFIC_PID": "0" * 24, "STUDY_ID": "0" * 24, "SESSION_ID": "preview"}
        return self.client.post("api/enter", json={"link": link, "key": secrets.token_hex(16)})

    @property
    def checks_entrants(self) -> bool:
        """Whether links prove who comes by them, so that the limit for each address does not apply."""
        if self.recruiting.platform == "prolific":
            return "ticket" not in self.prolific_entry.json()
        return self.recruiting.platform == "link" and self.recruiting.link.access == "personal"

    @cached_property
    def records(self) -> Records:
        """Only read: reconciling them could change the study."""
        return read_records(self.study, open_platform(self.study))

    @cached_property
    def places(self) -> int:
        """How many are still to be completed."""
        return study_progress(self.study).places_remaining

    def ask(self, method: str, **options: Any) -> httpx.Response:
        """A request to the server's echo."""
        secret = {"Authorization": f"Bearer {self.study.keys.derive('check')}"}
        return self.client.request(method, "api/check", headers=secret, **options)


def is_on_this_computer(address: str) -> bool:
    return urlsplit(address).hostname in LOOPBACK_HOSTS
