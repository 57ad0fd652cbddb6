"""What the server asks Prolific as people enter: whether a link came from it, and who has left."""

import logging
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import jwt

from retouchlab_inputs.errors import InputError
from retouchlab_server.locales import N_, _
from retouchlab_server.recruiting.admission.base import PREVIEWER, Entrant, EntryRefused
from retouchlab_server.recruiting.admission.prolific_links import PARAMETERS, SUBMISSION_ID
from retouchlab_server.recruiting.clients.calls import Refused
from retouchlab_server.recruiting.clients.prolific_api import ProlificApi
from retouchlab_server.settings.recruiting import PROLIFIC_TOKEN_VARIABLE, RecruitingSettings

ISSUER = "https://www.prolific.com"
TIMEOUT_SECONDS = 5
CLOCK_LEEWAY_SECONDS = 30
NOT_FROM_PROLIFIC = N_("Prolific does not confirm this link. Please open the study again from your Prolific account.")
TRY_AGAIN = N_("We could not reach Prolific to confirm your link. We keep trying.")

log = logging.getLogger(__name__)


class EntryCheck:
    """Checks the link's signature, or else asks the API, which also serves a link past its two minutes."""

    def __init__(self, settings: RecruitingSettings) -> None:
        self._settings = settings
        keys_url = f"{settings.prolific.api_url}/.well-known/study/jwks.json"
        self._keys = jwt.PyJWKClient(keys_url, lifespan=3600, timeout=TIMEOUT_SECONDS)
        self._own_studies: set[str] = set()

    def identify(self, entrant: Entrant, token: str) -> Entrant | None:
        """The entrant, if Prolific sent them to this study, or else its preview. Raises `EntryRefused` for others."""
        refusal = EntryRefused(_(NOT_FROM_PROLIFIC))
        try:
            if self._settings.prolific.signed_links and self._is_signed(entrant, token):
                return entrant if SUBMISSION_ID.fullmatch(entrant.attempt or "") else PREVIEWER
        except jwt.PyJWKClientConnectionError:
            refusal = EntryRefused(_(TRY_AGAIN), retry=True)
        if not os.environ.get(PROLIFIC_TOKEN_VARIABLE):
            raise refusal
        try:
            return self._ask_api(entrant)
        except InputError as error:
            if isinstance(error, Refused) and error.status != 401:
                raise EntryRefused(_(NOT_FROM_PROLIFIC)) from None
            log.warning("An entry link could not be checked. %s", error)
            raise EntryRefused(_(TRY_AGAIN), retry=True) from None

    def first_with(self, statuses: Sequence[str], attempts: Sequence[str]) -> str | None:
        """The first submission that has one of these statuses. A fault leaves that to the next sync."""
        try:
            for attempt in attempts:
                if self._find(f"/submissions/{attempt}/").get("status") in statuses:
                    return attempt
        except InputError as error:
            log.warning("Prolific could not be asked who has left. %s", error)
        return None

    def _find(self, path: str) -> dict[str, Any]:
        """A record, which is empty if Prolific has none."""
        try:
            return self._api.read_once("GET", path)
        except Refused as error:
            if error.status == 404:
                return {}
            raise

    def _is_signed(self, entrant: Entrant, token: str) -> bool:
        try:
            claims = jwt.decode(
                token,
                self._keys.get_signing_key_from_jwt(token),
                algorithms=["RS256"],
                issuer=ISSUER,
                leeway=CLOCK_LEEWAY_SECONDS,
                options={"verify_aud": False, "require": ["exp", "aud", "prolific"]},  # The audience has a query.
            )
        except jwt.PyJWKClientConnectionError:
            raise
        except jwt.PyJWTError:
            return False
        signed = [claims["prolific"].get(name) for name in PARAMETERS]
        return signed == [entrant.person, entrant.attempt, entrant.batch] and self._is_our_address(str(claims["aud"]))

    def _ask_api(self, entrant: Entrant) -> Entrant | None:
        submission = self._find(f"/submissions/{entrant.attempt}/")
        if not submission:
            # A preview makes up the other ids. Only one that names our study may see the photos.
            if self._is_our_study(entrant.batch):
                return PREVIEWER
            if not SUBMISSION_ID.fullmatch(entrant.attempt or ""):
                return None
            raise EntryRefused(_(NOT_FROM_PROLIFIC))
        # A quota study puts people in child studies, and a link may name either the child or its parent.
        study, parent = submission["study_id"], submission.get("parent_study_id")
        is_theirs = submission.get("participant") == entrant.person and entrant.batch in (study, parent)
        if not (is_theirs and self._is_our_study(parent or study)):
            raise EntryRefused(_(NOT_FROM_PROLIFIC))
        if submission["status"] in ("RETURNED", "REJECTED"):
            raise EntryRefused(_("This submission is closed on Prolific, so we could not pay you for going on."))
        return entrant

    def _is_our_study(self, study: str | None) -> bool:
        if study and study not in self._own_studies:
            record = self._find(f"/studies/{study}/")
            if record and self._is_our_address(record["external_study_url"]):
                self._own_studies.add(study)
        return study in self._own_studies

    def _is_our_address(self, address: str) -> bool:
        theirs, ours = urlsplit(address), urlsplit(self._settings.public_url)
        is_ours = theirs.netloc.lower() == ours.netloc.lower() and theirs.path.rstrip("/") == ours.path
        if not is_ours:
            log.warning("Turned away a link to %r, which is not recruiting.public_url.", theirs.netloc + theirs.path)
        return is_ours

    @cached_property
    def _api(self) -> ProlificApi:
        return ProlificApi(self._settings.prolific.api_url, TIMEOUT_SECONDS)
