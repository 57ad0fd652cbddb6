"""Everything known about one person: their session, their submissions and their payments."""

from collections import Counter
from dataclasses import dataclass, field

from retouchlab_server.recruiting.platforms.base import Platform, Submission, SubmissionStatus
from retouchlab_server.recruiting.tables import IN_DOUBT, SENDABLE, LedgerEntry, PaymentKind, PaymentState
from retouchlab_server.study.summaries import SessionSummary

GAVE_UP = (SubmissionStatus.RETURNED, SubmissionStatus.TIMED_OUT)


@dataclass
class Account:
    """One person. Their id is None once it is erased, unless the platform's records bring it back."""

    payee: str
    person: str | None = None
    session: SessionSummary | None = None
    completed: bool = False
    submissions: list[Submission] = field(default_factory=list)
    entries: list[LedgerEntry] = field(default_factory=list)

    @property
    def name(self) -> str:
        """What to call them in a list."""
        return self.person or f"erased-{self.payee[:8]}"

    @property
    def submission(self) -> Submission | None:
        """The attempt that speaks for them, when they made several."""
        return min(self.submissions, key=lambda each: list(SubmissionStatus).index(each.status), default=None)

    @property
    def status(self) -> SubmissionStatus | None:
        """The status of that attempt."""
        return self.submission.status if self.submission else None

    @property
    def reward(self) -> LedgerEntry | None:
        """The ledger's entry for their reward."""
        return next((entry for entry in self.entries if entry.kind == PaymentKind.REWARD), None)

    @property
    def is_in_doubt(self) -> bool:
        """Whether a payment to them has an unknown outcome."""
        return any(entry.state in IN_DOUBT for entry in self.entries)

    def entry(self, key: str) -> LedgerEntry | None:
        """Their entry with this key."""
        return next((entry for entry in self.entries if entry.key == key), None)

    def sent(self, kind: PaymentKind) -> int:
        """The sum of their payments of one kind that did, or may have, gone out."""
        return sum(entry.amount for entry in self.entries if entry.kind == kind and entry.state not in SENDABLE)

    def unexplained_bonuses(self, platform: Platform, explained_by: tuple[PaymentState, ...]) -> Counter[int]:
        """The amounts of bonuses on the platform's record, less those of our entries in the given states."""
        on_record = Counter(amount for each in self.submissions for amount in platform.bonuses_paid(each))
        return on_record - Counter(each.amount for each in self.entries if each.as_bonus and each.state in explained_by)
