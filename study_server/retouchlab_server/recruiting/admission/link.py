"""An id in the link, and a code or a redirect at the end: a lab's own links, CloudResearch Connect and Sona."""

import hmac
import re
import secrets
from collections.abc import Mapping
from urllib.parse import quote, urlencode

from retouchlab_server.locales import _
from retouchlab_server.recruiting.admission.base import Admission, Entrant, EntryRefused, Exit, Outcome, read_id

SONA_CODE = re.compile(r"[1-9][0-9]{1,6}")


class LinkAdmission(Admission):
    """Links with any id, personal links that the researcher made, or one open link for everybody."""

    def admit(self, query: Mapping[str, str]) -> Entrant:
        link = self.settings.link
        if link.access == "open" and not query.get(link.parameter):
            return Entrant(f"guest-{secrets.token_hex(10)}")
        person = read_id(query, link.parameter)
        if link.access == "personal" and not hmac.compare_digest(query.get("key", "").encode(), self._key(person)):
            raise EntryRefused(_("This link is incomplete. Please use the whole link from your invitation."))
        return Entrant(person, verified=link.access == "personal")

    def exit(self, outcome: Outcome, entrant: Entrant) -> Exit:
        link = self.settings.link
        code = (link.completion_code or self.code(f"completed:{entrant.person}")) if outcome == "completed" else None
        address = {
            "completed": link.completion_url,
            "no_consent": link.no_consent_url,
            "wrong_device": link.wrong_device_url,
        }.get(outcome, "")
        address = address.replace("{participant}", quote(entrant.person, safe=""))
        address = address.replace("{code}", quote(code or "", safe=""))
        return Exit(_("Please keep this code as proof that you took part.") if code else "", code, address or None)

    def entry_url(self) -> str:
        link = self.settings.link
        return f"{self.settings.public_url}/" + ("" if link.access == "open" else f"?{link.parameter}={{ID}}")

    def personal_url(self, person: str) -> str:
        """The link that admits this one person."""
        query = {self.settings.link.parameter: person, "key": self._key(person).decode()}
        return f"{self.settings.public_url}/?{urlencode(query)}"

    def _key(self, person: str) -> bytes:
        return self.code(f"invitation:{person}", length=20).encode()


class ConnectAdmission(LinkAdmission):
    """CloudResearch Connect, which appends its own parameters to the study's address."""

    def admit(self, query: Mapping[str, str]) -> Entrant:
        attempt, batch = (read_id(query, name) if query.get(name) else None for name in ("assignmentId", "projectId"))
        return Entrant(read_id(query, "participantId"), attempt, batch)

    def entry_url(self) -> str:
        return f"{self.settings.public_url}/"


class SonaAdmission(Admission):
    """Sona. Credit is granted from the server, since the browser's route would show everyone the credit token."""

    def admit(self, query: Mapping[str, str]) -> Entrant:
        return Entrant(read_id(query, "survey_code", SONA_CODE))

    def exit(self, outcome: Outcome, entrant: Entrant) -> Exit:
        if outcome != "completed":
            return Exit()
        message = _("Your credit will appear in Sona. Please keep this code until it does.")
        return Exit(message, self.code(f"completed:{entrant.person}"))

    def entry_url(self) -> str:
        return f"{self.settings.public_url}/?survey_code=%SURVEY_CODE%"
