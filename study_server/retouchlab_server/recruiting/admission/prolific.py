"""Prolific's entry link, checked by its signature or against the API, and the completion codes."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from retouchlab_server.locales import _
from retouchlab_server.recruiting.admission.base import PREVIEWER, Admission, Entrant, Exit, Outcome, read_id
from retouchlab_server.recruiting.admission.prolific_links import PARAMETERS, PROLIFIC_ID, SUBMISSION_ID
from retouchlab_server.settings.recruiting import PROLIFIC_TOKEN_VARIABLE

if TYPE_CHECKING:
    from retouchlab_server.recruiting.admission.prolific_checks import EntryCheck


class ProlificAdmission(Admission):
    """Checks entrants when it has the means to: signed links, or the API token in the server's environment."""

    def admit(self, query: Mapping[str, str]) -> Entrant | None:
        if query.get("PROLIFIC_PID") == "{{%PROLIFIC_PID%}}":
            return None
        person, attempt, batch = (read_id(query, name, PROLIFIC_ID) for name in PARAMETERS)
        can_check = bool(self.settings.prolific.signed_links or os.environ.get(PROLIFIC_TOKEN_VARIABLE))
        entrant = Entrant(person, attempt, batch, verified=can_check)
        if can_check:
            return self._check.identify(entrant, query.get("prolific_token", ""))
        return entrant if SUBMISSION_ID.fullmatch(attempt) else PREVIEWER

    def exit(self, outcome: Outcome, entrant: Entrant) -> Exit:
        if outcome == "unavailable":
            return Exit(_("Please return your submission on Prolific. Returning it does not count against you."))
        code = self.code(outcome)
        message = _("Please go back to Prolific. If the link does not work, enter this code there.")
        return Exit(message, code, f"{self.settings.prolific.app_url}/submissions/complete?cc={code}")

    def entry_url(self) -> str:
        return f"{self.settings.public_url}/?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)

    def first_given_up(self, attempts: Sequence[str]) -> str | None:
        return self._first_with(("RETURNED", "TIMED-OUT", "REJECTED"), attempts)

    def is_returned(self, attempt: str) -> bool:
        return self._first_with(("RETURNED",), [attempt]) is not None

    def _first_with(self, statuses: Sequence[str], attempts: Sequence[str]) -> str | None:
        return self._check.first_with(statuses, attempts) if os.environ.get(PROLIFIC_TOKEN_VARIABLE) else None

    @cached_property
    def _check(self) -> "EntryCheck":
        # Imported here to keep the HTTP client and the cryptography out of servers that need neither.
        from retouchlab_server.recruiting.admission.prolific_checks import EntryCheck

        return EntryCheck(self.settings)
