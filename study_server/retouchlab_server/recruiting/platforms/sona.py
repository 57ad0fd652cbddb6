"""Sona Systems: course credit, granted from our side so that no participant sees the credit token."""

import logging
from collections.abc import Sequence
from functools import partial
from xml.etree import ElementTree

import httpx

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.clients import calls
from retouchlab_server.recruiting.platforms.base import Payout, Platform, Transfer

CREDIT_PATH = "/services/SonaAPI.svc/WebstudyCredit"

# Sona takes its token in the address, and httpx logs every address.
logging.getLogger("httpx").addFilter(lambda record: "credit_token" not in record.getMessage())


class Sona(Platform):
    """Sona tells us nothing about sign-ups, so the study's own sessions stand in for its records."""

    name = "Sona"

    def cost(self, reward: int, places: int) -> int:
        return 0

    def approvals(self, payouts: Sequence[Payout]) -> list[Transfer]:
        if not payouts:
            return []
        if not (self.settings.sona.site and self.settings.sona.experiment_id):
            raise InputError("Set site and experiment_id under [recruiting.sona], from the study's page in Sona.")
        credit_token = calls.read_credential("SONA_CREDIT_TOKEN", "the credit_token in Sona's completion address")
        client = calls.http_client(self.settings.sona.site)
        return [
            Transfer([one], 0, partial(self._grant, client, credit_token, one.submission.person)) for one in payouts
        ]

    def _grant(self, client: httpx.Client, credit_token: str, person: str, token: str) -> None:
        query = {"experiment_id": self.settings.sona.experiment_id, "credit_token": credit_token, "survey_code": person}
        response = calls.exchange(client, "Sona", "GET", CREDIT_PATH, params=query)
        if not response.is_success:
            raise calls.failure(f"Sona answered {response.status_code}.", response.status_code)
        try:
            reply = ElementTree.fromstring(response.content)
        except ElementTree.ParseError:
            raise calls.OutcomeUnknown("Sona's answer was not XML.") from None
        if reply.findtext(".//{*}credit_status") == "G":
            return
        errors = " ".join(text.strip() for node in reply.iterfind(".//{*}Errors") for text in node.itertext()).strip()
        if errors:
            raise calls.Refused(f"Sona refused: {errors.replace(credit_token, '[token]')}")
        raise calls.OutcomeUnknown("Sona's answer showed neither credit nor an error.")
