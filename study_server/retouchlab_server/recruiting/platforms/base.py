"""What every platform offers the researcher, in words that belong to none of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.admission.base import Admission
from retouchlab_server.recruiting.money import to_minor


class SubmissionStatus(StrEnum):
    """Where a submission stands. Of a person's several attempts, the earliest in this list speaks for them."""

    APPROVED = "approved"
    SUBMITTED = "awaiting review"
    ACTIVE = "active"
    OTHER = "other"
    REJECTED = "rejected"
    TIMED_OUT = "timed out"
    RETURNED = "returned"


class ListingState(StrEnum):
    """Whether a listing takes new people. It has ended when it is full or was stopped."""

    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    ENDED = "ended"


@dataclass(frozen=True)
class Submission:
    """One attempt by one person, as the platform has it."""

    person: str
    attempt: str
    listing: str
    status: SubmissionStatus
    reward: int
    started_at: datetime | None = None
    completed_at: datetime | None = None
    return_requested: bool = False


@dataclass(frozen=True)
class Listing:
    """A Prolific study or a HIT. It is current if it was made with today's settings."""

    id: str
    state: ListingState
    places: int
    reward: int
    is_current: bool


@dataclass(frozen=True)
class Payout:
    """An amount for one submission."""

    submission: Submission
    amount: int


@dataclass(frozen=True)
class Transfer:
    """One call that pays one or more people, with its cost in all.

    `send` takes an idempotency token. Where payment is by hand, it returns the path of the payout file.
    """

    payouts: Sequence[Payout]
    cost: int
    send: Callable[[str], object]


@dataclass(frozen=True)
class Order:
    """One call that buys places. `send` takes an idempotency token and returns the listing's id."""

    places: int
    cost: int
    send: Callable[[str], str]


class Platform(ABC):
    """A source of participants. Amounts are minor units. Nothing that spends is sent except through a `send`."""

    name: str
    service = ""  # The API's address, which tells a sandbox from the live service.
    notice = ""  # What a researcher should know before counting on this platform.
    uses_up_place: tuple[SubmissionStatus, ...] = (
        SubmissionStatus.SUBMITTED,
        SubmissionStatus.APPROVED,
        SubmissionStatus.OTHER,
    )
    asks_for_returns = False

    def __init__(self, admission: Admission) -> None:
        self.admission = admission
        self.settings = admission.settings
        self.keeps_records = self.settings.keeps_records
        self.reward = to_minor(self.settings.reward)
        self.tag = f"retouchlab-{admission.code('listing', length=12)}"

    @property
    def currency(self) -> str:
        """The currency that is really spent: the platform's own, if it tells."""
        return self.settings.currency

    @property
    def hourly_floor(self) -> int:
        """The least hourly pay that is allowed."""
        return 0

    @abstractmethod
    def cost(self, reward: int, places: int) -> int:
        """What so many places cost, fees included."""

    @abstractmethod
    def approvals(self, payouts: Sequence[Payout]) -> list[Transfer]:
        """Prepare to pay the reward for these submissions."""

    def bonuses(self, payouts: Sequence[Payout], reason: str) -> list[Transfer]:
        """Prepare to pay these amounts apart from the reward."""
        raise self.unsupported("pay bonuses")

    def bonuses_paid(self, submission: Submission) -> list[int]:
        """The amounts of the bonuses that the platform has on record for a submission."""
        return []

    def listings(self, known_ids: Collection[str]) -> list[Listing]:
        """This study's listings: those known, and any that carry its tag, in case a reply or a record was lost."""
        return []

    def submissions(self, listing: Listing) -> list[Submission]:
        """Every submission to a listing."""
        return []

    def never_issued(self, attempt: str) -> bool:
        """Whether the platform says that it has no submission with this id."""
        return False

    def funds(self) -> int | None:
        """The money available, if the platform tells."""
        return None

    def clock(self) -> float | None:
        """The time now, in seconds since 1970, if the platform tells."""
        return None

    def differences(self, listing: Listing) -> dict[str, bool]:
        """The terms in which a listing differs from the settings, each with whether entry or pay depends on it."""
        return {} if listing.is_current else {"terms": False}

    def draft(self, listings: Sequence[Listing], places: int) -> str:
        """Make or update a listing that is not yet on offer, and return its id."""
        raise self.unsupported("keep drafts")

    def orders(self, listings: Sequence[Listing], extensible: Sequence[Listing], places: int) -> list[Order]:
        """Prepare to offer more places, in the extensible listings as far as they allow."""
        raise self.unsupported(
            "take orders for places. `recruit link` gives the address to post, and `reopen` replaces observers"
        )

    def move(self, listing: Listing, state: ListingState) -> None:
        """Pause, resume or stop a listing."""
        raise self.unsupported("pause or stop a study")

    def request_return(self, submission: Submission, reason: str) -> None:
        """Ask a participant to give up their submission, which does not count against them."""
        raise self.unsupported("ask for returns")

    def unsupported(self, action: str) -> InputError:
        """The error for something that this platform cannot do."""
        return InputError(f"This study recruits through {self.name}, which does not {action}.")
