"""Mechanical Turk's ExternalQuestion: the study runs in the worker site's frame and ends in a form post."""

import re
from collections.abc import Mapping

from retouchlab_server.locales import _
from retouchlab_server.recruiting.admission.base import Admission, Entrant, EntryRefused, Exit, Outcome, read_id
from retouchlab_server.settings.recruiting import RecruitingSettings

PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
MTURK_ID = re.compile(r"[A-Z0-9]{1,64}")


class MTurkAdmission(Admission):
    """Admits workers of one site: live, sandbox or compatible. Sandbox work must not fill a paid study."""

    def __init__(self, settings: RecruitingSettings, secret: str) -> None:
        super().__init__(settings, secret)
        if settings.mturk.worker_site:
            self.frame_ancestors = (settings.mturk.worker_site,)
        elif settings.mturk.sandbox:
            self.frame_ancestors = ("https://workersandbox.mturk.com",)
        else:
            self.frame_ancestors = ("https://www.mturk.com", "https://worker.mturk.com")
        self._submit_site = self.frame_ancestors[0]
        # Browsers apply form-action to the redirect that follows the post, too.
        self.form_actions = self.frame_ancestors

    def admit(self, query: Mapping[str, str]) -> Entrant | None:
        if query.get("assignmentId") == PREVIEW:
            return None
        # The worker controls turkSubmitTo, so it is only compared, never used.
        if query.get("turkSubmitTo", self._submit_site).rstrip("/") not in self.frame_ancestors:
            raise EntryRefused(_("This study is not offered on the site that you came from. Please return the HIT."))
        person, attempt, batch = (read_id(query, name, MTURK_ID) for name in ("workerId", "assignmentId", "hitId"))
        return Entrant(person, attempt, batch)

    def exit(self, outcome: Outcome, entrant: Entrant) -> Exit:
        if outcome != "completed":
            return Exit(_("Please return this HIT. Returning it does not count against you."))
        # A submission with no field besides the assignment is refused.
        fields = {"assignmentId": entrant.attempt or "", "code": self.code(f"completed:{entrant.person}")}
        action = f"{self._submit_site}/mturk/externalSubmit"
        return Exit(_("Please submit the HIT to be paid."), form_action=action, form_fields=fields)

    def entry_url(self) -> str:
        return f"{self.settings.public_url}/"
