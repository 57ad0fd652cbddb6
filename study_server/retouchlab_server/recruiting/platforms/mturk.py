"""Mechanical Turk, as in the paper's study: ExternalQuestion HITs of at most nine assignments."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from typing import Any
from xml.sax.saxutils import escape

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.admission.base import Admission
from retouchlab_server.recruiting.clients.calls import Refused
from retouchlab_server.recruiting.clients.mturk_api import MTurkApi, closure_notice, endpoint
from retouchlab_server.recruiting.money import decimal_text, percent_of, to_minor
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

BATCH_SIZE = 9  # Ten assignments in one HIT double the fee.
HOURLY_FLOOR = 725  # It set no floor of its own. This is the US federal minimum wage.
FEE_PERCENT = 20
MASTERS_FEE_PERCENT = 5
FRAME_HEIGHT = 720
AUTO_APPROVAL = timedelta(days=7)
LONG_AGO = datetime(2015, 1, 1, tzinfo=UTC)
NAMESPACE = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd"
STATUSES = {
    "Submitted": SubmissionStatus.SUBMITTED,
    "Approved": SubmissionStatus.APPROVED,
    "Rejected": SubmissionStatus.REJECTED,
}

APPROVAL_PERCENT = "000000000000000000L0"
APPROVED_HITS = "00000000000000000040"
LOCALE = "00000000000000000071"
ADULT = "00000000000000000060"
MASTERS = "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH"
SANDBOX_MASTERS = "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"


class MTurk(Platform):
    """Amazon's closed service, its sandbox, or any service that speaks the same protocol."""

    name = "Mechanical Turk"
    uses_up_place = (SubmissionStatus.SUBMITTED, SubmissionStatus.APPROVED, SubmissionStatus.REJECTED)

    def __init__(self, admission: Admission) -> None:
        super().__init__(admission)
        if self.settings.currency != "USD":
            raise InputError(f"Mechanical Turk pays in USD. Change recruiting.currency from {self.settings.currency}.")
        self.service = endpoint(self.settings.mturk)
        self.notice = closure_notice(self.service)
        self._lifetime = timedelta(days=self.settings.mturk.lifetime_days)

    @property
    def hourly_floor(self) -> int:
        return HOURLY_FLOOR

    def cost(self, reward: int, places: int) -> int:
        masters_fee = percent_of(reward, MASTERS_FEE_PERCENT) if self.settings.mturk.masters else 0
        return places * (_with_fee(reward) + masters_fee)

    def funds(self) -> int:
        return to_minor(self._api.call("get_account_balance", repeatable=True)["AvailableBalance"])

    def listings(self, known_ids: Collection[str]) -> list[Listing]:
        everything = self._api.rows("list_hits", "HITs")
        hits = {hit["HITId"]: hit for hit in everything if self.tag in hit.get("RequesterAnnotation", "")}
        for missing in set(known_ids) - set(hits):  # Too new to be listed, or deleted after 120 days.
            with suppress(Refused):
                hits[missing] = self._api.call("get_hit", repeatable=True, HITId=missing)["HIT"]
        return [
            Listing(
                hit["HITId"],
                ListingState.OPEN if hit["Expiration"] > datetime.now(UTC) else ListingState.PAUSED,
                hit["MaxAssignments"],
                to_minor(hit["Reward"]),
                is_current=hit.get("RequesterAnnotation") == self._annotation,
            )
            for hit in hits.values()
        ]

    def submissions(self, listing: Listing) -> list[Submission]:
        return [
            Submission(
                row["WorkerId"],
                row["AssignmentId"],
                listing.id,
                STATUSES.get(row["AssignmentStatus"], SubmissionStatus.OTHER),
                listing.reward,
                # Workers accept HITs long before they start them, so these times say little about the work.
                started_at=row.get("AcceptTime"),
            )
            for row in self._api.rows("list_assignments_for_hit", "Assignments", HITId=listing.id)
        ]

    def orders(self, listings: Sequence[Listing], extensible: Sequence[Listing], places: int) -> list[Order]:
        orders = []
        for listing in extensible:
            if (added := min(places, BATCH_SIZE - listing.places)) > 0:
                orders.append(Order(added, self.cost(self.reward, added), partial(self._extend, listing.id, added)))
                places -= added
        for left in range(places, 0, -BATCH_SIZE):
            size = min(left, BATCH_SIZE)
            orders.append(Order(size, self.cost(self.reward, size), partial(self._create, size)))
        return orders

    def move(self, listing: Listing, state: ListingState) -> None:
        expiry = datetime.now(UTC) + self._lifetime if state is ListingState.OPEN else LONG_AGO
        self._api.call("update_expiration_for_hit", repeatable=True, HITId=listing.id, ExpireAt=expiry)

    def approvals(self, payouts: Sequence[Payout]) -> list[Transfer]:
        return [Transfer([one], self.cost(one.amount, 1), partial(self._approve, one.submission)) for one in payouts]

    def bonuses(self, payouts: Sequence[Payout], reason: str) -> list[Transfer]:
        return [Transfer([one], _with_fee(one.amount), partial(self._send_bonus, one, reason)) for one in payouts]

    def bonuses_paid(self, submission: Submission) -> list[int]:
        rows = self._api.rows("list_bonus_payments", "BonusPayments", AssignmentId=submission.attempt)
        return [to_minor(row["BonusAmount"]) for row in rows]

    def _create(self, places: int, token: str) -> str:
        hit = self._terms | {"MaxAssignments": places, "RequesterAnnotation": self._annotation}
        return self._api.call("create_hit", repeatable=False, UniqueRequestToken=token, **hit)["HIT"]["HITId"]

    def _extend(self, hit: str, places: int, token: str) -> str:
        self._api.call(
            "create_additional_assignments_for_hit",
            repeatable=False,
            HITId=hit,
            NumberOfAdditionalAssignments=places,
            UniqueRequestToken=token,
        )
        return hit

    def _approve(self, submission: Submission, token: str) -> None:
        self._api.call("approve_assignment", repeatable=False, AssignmentId=submission.attempt)

    def _send_bonus(self, payout: Payout, reason: str, token: str) -> None:
        self._api.call(
            "send_bonus",
            repeatable=False,
            WorkerId=payout.submission.person,
            AssignmentId=payout.submission.attempt,
            BonusAmount=decimal_text(payout.amount),
            Reason=reason,
            UniqueRequestToken=token,
        )

    @cached_property
    def _api(self) -> MTurkApi:
        return MTurkApi(self.service)

    @cached_property
    def _annotation(self) -> str:
        return f"{self.tag}-{self.admission.code(json.dumps(self._terms), length=6)}"

    @cached_property
    def _terms(self) -> dict[str, Any]:
        settings = self.settings
        device = "Needs a desktop or laptop computer." if settings.desktop_only else ""
        parts = (settings.description, settings.content_warning, device, "You can take part once.")
        return {
            "Title": settings.title,
            "Description": " ".join(filter(None, parts)),
            "Keywords": "photos, rating, perception, research",
            "Reward": decimal_text(self.reward),
            "LifetimeInSeconds": int(self._lifetime.total_seconds()),
            "AssignmentDurationInSeconds": 60 * max(60, 3 * settings.minutes),
            "AutoApprovalDelayInSeconds": int(AUTO_APPROVAL.total_seconds()),
            "QualificationRequirements": self._qualifications(),
            "Question": f'<ExternalQuestion xmlns="{NAMESPACE}"><ExternalURL>{escape(self.admission.entry_url())}'
            f"</ExternalURL><FrameHeight>{FRAME_HEIGHT}</FrameHeight></ExternalQuestion>",
        }

    def _qualifications(self) -> list[dict[str, Any]]:
        mturk = self.settings.mturk
        countries = [{"Country": country} for country in mturk.countries]
        candidates: list[tuple[object, str, str, dict[str, Any]]] = [
            (
                mturk.min_approval_percent,
                APPROVAL_PERCENT,
                "GreaterThanOrEqualTo",
                {"IntegerValues": [mturk.min_approval_percent]},
            ),
            (
                mturk.min_approved_hits,
                APPROVED_HITS,
                "GreaterThanOrEqualTo",
                {"IntegerValues": [mturk.min_approved_hits]},
            ),
            (countries, LOCALE, "In", {"LocaleValues": countries}),
            (mturk.adult_content, ADULT, "EqualTo", {"IntegerValues": [1], "ActionsGuarded": "PreviewAndAccept"}),
            (mturk.masters, SANDBOX_MASTERS if mturk.sandbox else MASTERS, "Exists", {}),
        ]
        return [
            {"QualificationTypeId": qualification, "Comparator": comparator, **values}
            for is_wanted, qualification, comparator, values in candidates
            if is_wanted
        ]


def _with_fee(amount: int) -> int:
    return amount + max(1, percent_of(amount, FEE_PERCENT))
