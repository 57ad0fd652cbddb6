"""Prolific: one draft that is published and then grows, approvals, and bonuses in two steps."""

import html
import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property, partial
from typing import Any

from retouchlab_inputs.errors import InputError
from retouchlab_server.locales import N_, Language
from retouchlab_server.recruiting.admission.base import Admission
from retouchlab_server.recruiting.clients.calls import OutcomeUnknown, PlatformError, Refused
from retouchlab_server.recruiting.clients.prolific_api import ProlificApi
from retouchlab_server.recruiting.money import decimal_text
from retouchlab_server.recruiting.platforms.base import (
    Listing,
    ListingState,
    Order,
    Payout,
    Platform,
    Submission,
    SubmissionStatus,
    Transfer,
)

HOURLY_FLOORS = {"GBP": 600, "USD": 800}
BONUS_ROWS = 200
BLOCKLIST = "previous_studies_blocklist"
STATUSES = {
    "RESERVED": SubmissionStatus.ACTIVE,
    "ACTIVE": SubmissionStatus.ACTIVE,
    "AWAITING REVIEW": SubmissionStatus.SUBMITTED,
    "APPROVED": SubmissionStatus.APPROVED,
    "REJECTED": SubmissionStatus.REJECTED,
    "RETURNED": SubmissionStatus.RETURNED,
    "TIMED-OUT": SubmissionStatus.TIMED_OUT,
}
STATES = {
    "UNPUBLISHED": ListingState.DRAFT,
    "PAUSED": ListingState.PAUSED,
    "AWAITING REVIEW": ListingState.ENDED,
    "COMPLETED": ListingState.ENDED,
}
ACTIONS = {ListingState.OPEN: "START", ListingState.PAUSED: "PAUSE", ListingState.ENDED: "STOP"}
VITAL_TERMS = ("link", "signing of links", "completion codes")
NO_CONSENT, SMALL_SCREEN = N_("Did not consent"), N_("Small screen")


class Prolific(Platform):
    """The live integration."""

    name = "Prolific"
    asks_for_returns = True

    def __init__(self, admission: Admission, language: Language) -> None:
        super().__init__(admission)
        self._language = language
        if self.settings.currency not in HOURLY_FLOORS:
            raise InputError(f"Prolific pays in GBP or USD. Change recruiting.currency from {self.settings.currency}.")
        self.service = self.settings.prolific.api_url
        self._api = ProlificApi(self.service)
        self._quotes: dict[tuple[int, int], int] = {}

    @cached_property
    def currency(self) -> str:
        currencies = {balance["currency_code"] for balance in self._balances()}
        if len(currencies) != 1:
            raise InputError(
                "Your Prolific workspaces do not share one currency, so we cannot tell which would be spent. Set "
                "recruiting.prolific.project to the id in your project's address on Prolific."
            )
        return currencies.pop()

    @property
    def hourly_floor(self) -> int:
        return HOURLY_FLOORS[self.currency]

    def cost(self, reward: int, places: int) -> int:
        if not (reward and places):
            return 0
        if (reward, places) not in self._quotes:
            body = {"reward": reward, "total_available_places": places}
            quote = self._api.write("POST", "/study-cost-calculator/", body, repeatable=True)
            self._quotes[reward, places] = round(quote["total_cost"])
        return self._quotes[reward, places]

    def funds(self) -> int | None:
        return max((balance["available_balance"] for balance in self._balances()), default=None)

    def listings(self, known_ids: Collection[str]) -> list[Listing]:
        tagged = [study["id"] for study in self._api.studies() if self.tag in (study.get("internal_name") or "")]
        studies = [self._api.get(f"/studies/{study}/") for study in dict.fromkeys([*tagged, *known_ids])]
        return [
            Listing(
                study["id"],
                STATES.get(study["status"], ListingState.OPEN),
                round(study["total_available_places"]),
                round(study["reward"]),
                is_current=study["reward"] == self.reward and self._internal_name in (study.get("internal_name") or ""),
            )
            for study in studies
        ]

    def submissions(self, listing: Listing) -> list[Submission]:
        return [
            Submission(
                row["participant_id"],
                row["id"],
                listing.id,
                STATUSES.get(row["status"], SubmissionStatus.OTHER),
                listing.reward,
                _read_time(row.get("started_at")),
                _read_time(row.get("completed_at")),
                bool(row.get("return_requested")),
            )
            for row in self._api.submissions(listing.id)
        ]

    def never_issued(self, attempt: str) -> bool:
        try:
            self._api.get(f"/submissions/{attempt}/")
        except Refused as error:
            return error.status == 404
        return False

    def clock(self) -> float | None:
        date = self._api.send_once("GET", "/workspaces/").headers.get("Date")
        return parsedate_to_datetime(date).timestamp() if date else None

    def differences(self, listing: Listing) -> dict[str, bool]:
        theirs, ours = _comparable(self._api.get(f"/studies/{listing.id}/")), _comparable(self._terms)
        theirs["completion codes"] &= ours["completion codes"]  # Further ones do no harm.
        theirs["signing of links"] &= ours["signing of links"]
        return {term: term in VITAL_TERMS for term in ours if theirs[term] != ours[term]}

    def draft(self, listings: Sequence[Listing], places: int) -> str:
        size = {"total_available_places": places}
        earlier = [listing.id for listing in listings if listing.state is not ListingState.DRAFT]
        study = self._terms | size | {"internal_name": self._internal_name} | self._audience(earlier)
        for listing in listings:
            if listing.state is ListingState.DRAFT:
                # A draft that still matches the settings keeps what the researcher changed on Prolific's site.
                self._api.write(
                    "PATCH", f"/studies/{listing.id}/", size if listing.is_current else study, repeatable=True
                )
                return listing.id
        return self._api.write("POST", "/studies/", study)["id"]

    def orders(self, listings: Sequence[Listing], extensible: Sequence[Listing], places: int) -> list[Order]:
        def publish(token: str) -> str:
            try:
                study = self.draft(listings, places)
            except OutcomeUnknown as error:  # A draft costs nothing, and the next try finds it by its tag.
                raise PlatformError(f"{error} Nothing was published.") from None
            self._api.write("POST", f"/studies/{study}/transition/", {"action": "PUBLISH"})
            return study

        def extend(token: str) -> str:
            listing = extensible[0]
            self._api.write("PATCH", f"/studies/{listing.id}/", {"total_available_places": listing.places + places})
            return listing.id

        return [Order(places, self.cost(self.reward, places), extend if extensible else publish)]

    def move(self, listing: Listing, state: ListingState) -> None:
        self._api.write("POST", f"/studies/{listing.id}/transition/", {"action": ACTIONS[state]}, repeatable=True)

    def approvals(self, payouts: Sequence[Payout]) -> list[Transfer]:
        return [Transfer([one], self.cost(one.amount, 1), partial(self._approve, one.submission)) for one in payouts]

    def bonuses(self, payouts: Sequence[Payout], reason: str) -> list[Transfer]:
        transfers = []
        for study in dict.fromkeys(payout.submission.listing for payout in payouts):
            rows = [payout for payout in payouts if payout.submission.listing == study]
            transfers += [
                self._set_up_bonuses(study, rows[at : at + BONUS_ROWS]) for at in range(0, len(rows), BONUS_ROWS)
            ]
        return transfers

    def bonuses_paid(self, submission: Submission) -> list[int]:
        detail = self._api.get(f"/submissions/{submission.attempt}/")
        return [round(amount) for amount in detail.get("bonus_payments") or []]

    def request_return(self, submission: Submission, reason: str) -> None:
        path = f"/submissions/{submission.attempt}/request-return/"
        self._api.write("POST", path, {"request_return_reasons": [reason]})

    def _approve(self, submission: Submission, token: str) -> None:
        # Prolific's site can approve a submission that timed out. Whether its API can is not documented.
        cure = " Approve it on Prolific's site. Or use `recruit ask-return`, and approve again once it is returned."
        cure = cure if submission.status is SubmissionStatus.TIMED_OUT else ""
        try:
            reply = self._api.write("POST", f"/submissions/{submission.attempt}/transition/", {"action": "APPROVE"})
        except Refused as error:
            raise Refused(f"{error}{cure}", error.status) from None
        if reply.get("status") in ("TIMED-OUT", "RETURNED"):
            raise Refused(f"Prolific left the submission {reply['status']}.{cure}")

    def _set_up_bonuses(self, study: str, payouts: Sequence[Payout]) -> Transfer:
        # These rows take decimals, although every other amount in the API is in cents. Setting up moves no money.
        rows = "\n".join(f"{payout.submission.attempt},{decimal_text(payout.amount)}" for payout in payouts)
        body = {"study_id": study, "csv_bonuses": rows}
        bulk = self._api.write("POST", "/submissions/bonus-payments/", body, repeatable=True)
        meant = sum(payout.amount for payout in payouts)
        understood = bulk.get("amount", bulk["total_amount"] - bulk.get("fees", 0) - bulk.get("vat", 0))
        if round(understood) != meant:
            raise PlatformError(
                f"Prolific read bonuses of {decimal_text(meant)} as {decimal_text(round(understood))}. None was paid."
            )
        path = f"/bulk-bonus-payments/{bulk['id']}/pay/"
        return Transfer(payouts, round(bulk["total_amount"]), lambda token: self._api.send_once("POST", path))

    def _balances(self) -> list[dict[str, Any]]:
        """Of the project's workspace or, since Prolific does not say which project is the default, of every one."""
        if project := self.settings.prolific.project:
            workspaces = [self._api.get(f"/projects/{project}/")["workspace"]]
        else:
            workspaces = [workspace["id"] for workspace in self._api.get("/workspaces/")["results"]]
        return [self._api.get(f"/workspaces/{workspace}/balance/") for workspace in workspaces]

    @cached_property
    def _terms(self) -> dict[str, Any]:
        """What Prolific fixes at publication."""
        settings = self.settings
        terms = {
            "name": settings.title,
            "description": html.escape(settings.description),
            "external_study_url": self.admission.entry_url(),
            "prolific_id_option": "url_parameters",
            "estimated_completion_time": settings.minutes,
            "reward": self.reward,
            "device_compatibility": ["desktop"] if settings.desktop_only else [],
            "content_warnings": ["sensitive"] if settings.content_warning else [],
            "completion_codes": [
                # Everyone gets the same code, so it must not approve by itself: our own records decide.
                self._code("completed", "COMPLETED", action="MANUALLY_REVIEW"),
                self._code(
                    "no_consent",
                    "NO_CONSENT",
                    action="REQUEST_RETURN",
                    return_reason=self._language.gettext(NO_CONSENT),
                ),
                self._code(
                    "wrong_device",
                    "INCOMPATIBLE_DEVICE",
                    action="REQUEST_RETURN",
                    return_reason=self._language.gettext(SMALL_SCREEN),
                ),
            ],
        }
        optional = {
            "content_warning_details": settings.content_warning,
            "project": settings.prolific.project,
            "is_external_study_url_secure": settings.prolific.signed_links,
        }
        return terms | {name: value for name, value in optional.items() if value}

    @cached_property
    def _internal_name(self) -> str:
        return f"{self.tag}-{self.admission.code(json.dumps([self._terms, self._audience([])]), length=6)}"

    def _audience(self, earlier: Sequence[str]) -> dict[str, Any]:
        # A filter set takes the place of single filters. The server still admits each person once.
        if self.settings.prolific.filter_set:
            return {"filter_set_id": self.settings.prolific.filter_set}
        blocked = [*self.settings.prolific.exclude_studies, *earlier]
        # A study that follows another must draw on the same people, so it keeps the filters added on Prolific's site.
        filters = [each for study in earlier for each in self._api.get(f"/studies/{study}/").get("filters") or []]
        kept = {each.get("filter_id") or json.dumps(each): each for each in filters}
        blocked += kept.get(BLOCKLIST, {}).get("selected_values", [])
        if blocked:
            kept[BLOCKLIST] = {"filter_id": BLOCKLIST, "selected_values": list(dict.fromkeys(blocked))}
        return {"filters": list(kept.values())}

    def _code(self, outcome: str, code_type: str, **action: str) -> dict[str, Any]:
        return {"code": self.admission.code(outcome), "code_type": code_type, "actions": [action]}


def _comparable(study: dict[str, Any]) -> dict[str, Any]:
    """A study's terms under plain names. Prolific rewrites the description's HTML, so that is left out."""
    codes = study.get("completion_codes") or []
    actions = {action.get("action") for code in codes for action in code.get("actions") or []}
    return {
        "link": (study.get("external_study_url"), study.get("prolific_id_option")),
        "signing of links": bool(study.get("is_external_study_url_secure")),
        "completion codes": {(code.get("code"), code.get("code_type")) for code in codes},
        "automatic approval": "AUTOMATICALLY_APPROVE" in actions,
        "title": study.get("name"),
        "reward": study.get("reward"),
        "minutes": study.get("estimated_completion_time"),
        "devices": set(study.get("device_compatibility") or []),
        "content warning": set(study.get("content_warnings") or []),
    }


def _read_time(text: str | None) -> datetime | None:
    if not text:
        return None
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
