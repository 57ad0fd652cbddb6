"""The study server's view of a platform: who is entering, and where they go afterwards."""

import base64
import hmac
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from retouchlab_server.locales import _
from retouchlab_server.settings.recruiting import RecruitingSettings

Outcome = Literal["completed", "no_consent", "wrong_device", "unavailable"]

# Leaves out the placeholders that a platform failed to fill in, such as %SURVEY_CODE%, which many would share.
ID_PATTERN = re.compile(r"\w[\w.@+:' -]{0,127}")


@dataclass(frozen=True)
class Entrant:
    """The platform's ids for a person, this attempt of theirs, and the listing that they came from.

    `verified` says that the link proved who they are, and did not merely claim it.
    """

    person: str
    attempt: str | None = None
    batch: str | None = None
    verified: bool = False


PREVIEWER = Entrant("")  # Somebody who tries the whole study from the platform's own preview, and takes no place.


@dataclass(frozen=True)
class Exit:
    """What the last page offers: a message, and a code, a link or a form that the browser must post."""

    message: str = ""
    code: str | None = None
    redirect: str | None = None
    form_action: str | None = None
    form_fields: dict[str, str] = field(default_factory=dict)


class EntryRefused(Exception):
    """The link admits nobody. The message is for the participant; `retry` says that the cause should pass."""

    def __init__(self, message: str, retry: bool = False) -> None:
        super().__init__(message)
        self.message = message
        self.retry = retry


class Admission(ABC):
    """One platform's way in and out. The two tuples hold origins for the content security policy."""

    frame_ancestors: tuple[str, ...] = ()
    form_actions: tuple[str, ...] = ()

    def __init__(self, settings: RecruitingSettings, secret: str) -> None:
        self.settings = settings
        self._secret = secret

    @abstractmethod
    def admit(self, query: Mapping[str, str]) -> Entrant | None:
        """Identify the person behind a link's parameters. None is someone who only looks at the listing."""

    @abstractmethod
    def exit(self, outcome: Outcome, entrant: Entrant) -> Exit:
        """Where a session with this outcome leads."""

    @abstractmethod
    def entry_url(self) -> str:
        """The address to give to the platform, with its placeholders."""

    def first_given_up(self, attempts: Sequence[str]) -> str | None:
        """The first of these attempts that the platform says is over, if it can be asked."""
        return None

    def is_returned(self, attempt: str) -> bool:
        """Whether the platform, if it can be asked, says that this attempt was returned."""
        return False

    def code(self, purpose: str, length: int = 8) -> str:
        """A code that only this study can make, the same on every call."""
        digest = hmac.digest(self._secret.encode(), f"recruiting code:{purpose}".encode(), "sha256")
        return base64.b32encode(digest).decode()[:length]


def read_id(query: Mapping[str, str], name: str, pattern: re.Pattern[str] = ID_PATTERN) -> str:
    """One id from a link, or a refusal that tells the participant what to do."""
    value = query.get(name, "").strip()
    if not pattern.fullmatch(value):
        if value:
            problem = _("The “{name}” part of this link is not valid.", name=name)
        else:
            problem = _("The “{name}” part of this link is missing.", name=name)
        raise EntryRefused(problem + " " + _("Please open the study from your invitation."))
    return value
