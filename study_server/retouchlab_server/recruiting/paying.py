"""Turn dues into a priced plan, and carry the plan out through the ledger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.dues import Due
from retouchlab_server.recruiting.money import apportion
from retouchlab_server.recruiting.platforms.base import Payout, Status, Transfer
from retouchlab_server.recruiting.platforms.calls import NotDelivered, OutcomeUnknown, PlatformError
from retouchlab_server.recruiting.tables import DONE, SENDABLE, Entry, Kind, State

OnProgress = Callable[[int, int], None]

MOST_FAULTS_IN_A_ROW = 3
HELD = "held: the platform shows a bonus that the ledger does not. See `recruit ledger`"


@dataclass(frozen=True)
class PaymentPlan:
    """What would be sent. Making a plan moves no money."""

    steps: list[tuple[Transfer, list[Due]]]
    blocked: list[Due]
    already_paid: list[Due]

    @property
    def dues(self) -> list[Due]:
        """The payments that would be sent."""
        return [due for _, dues in self.steps for due in dues]

    @property
    def amount(self) -> int:
        """What participants would receive."""
        return sum(due.entry.amount for due in self.dues)

    @property
    def cost(self) -> int:
        """The same with fees."""
        return sum(transfer.cost for transfer, _ in self.steps)

    def still_holds(self, books: Books) -> bool:
        """Whether everyone to be paid has the same submissions in these later records."""
        now = set(books.submissions)
        return all(now.issuperset(due.account.submissions) for due in self.dues)


@dataclass
class PaymentResult:
    """What happened to each due. The obstacle of an unpaid or unknown one says why."""

    paid: list[Due] = field(default_factory=list)
    unpaid: list[Due] = field(default_factory=list)
    unknown: list[Due] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @property
    def cost(self) -> int:
        """What the payments that were made cost, fees included."""
        return sum(due.entry.cost for due in self.paid)


def plan_payments(books: Books, dues: Sequence[Due], on_progress: OnProgress | None = None) -> PaymentPlan:
    """Price the dues that can be sent, all of one kind and reason, and set the others aside."""
    ready, blocked, already_paid = [], [], []
    for done, due in enumerate(dues, start=1):
        earlier = due.account.entry(due.entry.key)
        if earlier and earlier.state in DONE:
            already_paid.append(Due(due.account, earlier))
        elif due.obstacle:
            blocked.append(due)
        elif _is_ours_to_decide(due) and _hold_if_doubtful(books, due, earlier):
            blocked.append(Due(due.account, due.entry, HELD))
        else:
            ready.append(due)
        if on_progress:
            on_progress(done, len(dues))

    by_payout = {Payout(due.account.submission, due.entry.amount): due for due in ready if due.account.submission}
    transfers = books.platform.approvals([payout for payout, due in by_payout.items() if not due.entry.as_bonus])
    if bonuses := [payout for payout, due in by_payout.items() if due.entry.as_bonus]:
        transfers += books.platform.bonuses(bonuses, by_payout[bonuses[0]].entry.label)
    steps = [(transfer, [by_payout[payout] for payout in transfer.payouts]) for transfer in transfers]
    return PaymentPlan(steps, blocked, already_paid)


def pay(books: Books, plan: PaymentPlan, on_progress: OnProgress | None = None) -> PaymentResult:
    """Send each payment once. Gives up on a platform that keeps failing, so that doubts do not pile up."""
    result = PaymentResult(unpaid=list(plan.blocked))
    # Entered first, so that whoever a crash or an outage leaves out is still listed as unpaid.
    books.ledger.amend([(due.entry, State.PLANNED) for due in plan.dues if due.kind is not Kind.REWARD], "")
    faults = 0
    for done, (transfer, dues) in enumerate(plan.steps, start=1):
        if faults >= MOST_FAULTS_IN_A_ROW:
            result.unpaid += _because(dues, f"not sent, as {books.platform.name} kept failing: try again later")
            continue
        try:
            receipt = _send(books, transfer, dues)
        except OutcomeUnknown as error:
            result.unknown += _because(dues, str(error))
            faults += 1
        except PlatformError as error:
            result.unpaid += _because(dues, str(error))
            faults += isinstance(error, NotDelivered)
        else:
            result.paid += dues
            result.files += [receipt] if isinstance(receipt, Path) else []
            faults = 0
        if on_progress:
            on_progress(done, len(plan.steps))
    return result


def _send(books: Books, transfer: Transfer, dues: list[Due]) -> object:
    entries = [due.entry for due in dues]
    known = {entry.key for due in dues for entry in due.account.entries if entry.state not in SENDABLE}
    for entry, cost in zip(entries, apportion(transfer.cost, [entry.amount for entry in entries]), strict=True):
        entry.cost = cost
    needs_proof = entries[0].as_bonus and books.platform.keeps_records
    return books.ledger.spend(entries, transfer.send, State.ACCEPTED if needs_proof else State.PAID, known)


def _is_ours_to_decide(due: Due) -> bool:
    """False for work that awaits review, which the platform will pay whatever we do."""
    return due.entry.as_bonus or due.account.status is not Status.SUBMITTED


def _hold_if_doubtful(books: Books, due: Due, earlier: Entry | None) -> bool:
    """A bonus that the ledger cannot explain may be this very one, paid before a backup was restored."""
    unexplained = due.account.unexplained_bonuses(books.platform, explained_by=DONE)
    due.entry.baseline = unexplained[due.entry.amount]
    if not unexplained or (earlier and earlier.state == State.CLEARED):
        return False
    books.ledger.amend([(earlier or due.entry, State.HELD)], "The platform shows a bonus that the ledger does not.")
    return True


def _because(dues: list[Due], obstacle: str) -> list[Due]:
    return [Due(due.account, due.entry, obstacle) for due in dues]
