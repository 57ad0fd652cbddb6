"""Turn what is owed into a priced plan, and carry the plan out through the ledger."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.clients.calls import NotDelivered, OutcomeUnknown, PlatformError
from retouchlab_server.recruiting.money import apportion
from retouchlab_server.recruiting.payments.owed import Payment
from retouchlab_server.recruiting.platforms.base import Payout, SubmissionStatus, Transfer
from retouchlab_server.recruiting.tables import DONE, SENDABLE, LedgerEntry, PaymentKind, PaymentState

OnProgress = Callable[[int, int], None]

MOST_FAULTS_IN_A_ROW = 3
HELD = "held: the platform shows a bonus that the ledger does not. See `recruit ledger`"


@dataclass(frozen=True)
class PaymentPlan:
    """What would be sent. Making a plan moves no money."""

    steps: list[tuple[Transfer, list[Payment]]]
    blocked: list[Payment]
    already_paid: list[Payment]

    @property
    def payments(self) -> list[Payment]:
        """The payments that would be sent."""
        return [payment for _, payments in self.steps for payment in payments]

    @property
    def amount(self) -> int:
        """What participants would receive."""
        return sum(payment.entry.amount for payment in self.payments)

    @property
    def cost(self) -> int:
        """The same with fees."""
        return sum(transfer.cost for transfer, _ in self.steps)

    def still_holds(self, records: Records) -> bool:
        """Whether everyone to be paid has the same submissions in these later records."""
        now = set(records.submissions)
        return all(now.issuperset(payment.account.submissions) for payment in self.payments)


@dataclass
class PaymentResult:
    """What happened to each payment. The obstacle of an unpaid or unknown one says why."""

    paid: list[Payment] = field(default_factory=list)
    unpaid: list[Payment] = field(default_factory=list)
    unknown: list[Payment] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @property
    def cost(self) -> int:
        """What the payments that were made cost, fees included."""
        return sum(payment.entry.cost for payment in self.paid)


def plan_payments(records: Records, payments: Sequence[Payment], on_progress: OnProgress | None = None) -> PaymentPlan:
    """Price the payments that can be sent, all of one kind and reason, and set the others aside."""
    ready, blocked, already_paid = [], [], []
    for done, payment in enumerate(payments, start=1):
        earlier = payment.account.entry(payment.entry.key)
        if earlier and earlier.state in DONE:
            already_paid.append(Payment(payment.account, earlier))
        elif payment.obstacle:
            blocked.append(payment)
        elif _is_ours_to_decide(payment) and _hold_if_doubtful(records, payment, earlier):
            blocked.append(Payment(payment.account, payment.entry, HELD))
        else:
            ready.append(payment)
        if on_progress:
            on_progress(done, len(payments))

    by_payout = {
        Payout(payment.account.submission, payment.entry.amount): payment
        for payment in ready
        if payment.account.submission
    }
    transfers = records.platform.approvals(
        [payout for payout, payment in by_payout.items() if not payment.entry.as_bonus]
    )
    if bonuses := [payout for payout, payment in by_payout.items() if payment.entry.as_bonus]:
        reason = records.study.language.gettext(by_payout[bonuses[0]].entry.label)
        transfers += records.platform.bonuses(bonuses, reason)
    steps = [(transfer, [by_payout[payout] for payout in transfer.payouts]) for transfer in transfers]
    return PaymentPlan(steps, blocked, already_paid)


def pay(records: Records, plan: PaymentPlan, on_progress: OnProgress | None = None) -> PaymentResult:
    """Send each payment once. Gives up on a platform that keeps failing, so that doubts do not pile up."""
    result = PaymentResult(unpaid=list(plan.blocked))
    # Entered first, so that whoever a crash or an outage leaves out is still listed as unpaid.
    records.ledger.amend(
        [(payment.entry, PaymentState.PLANNED) for payment in plan.payments if payment.kind is not PaymentKind.REWARD],
        "",
    )
    faults = 0
    for done, (transfer, payments) in enumerate(plan.steps, start=1):
        if faults >= MOST_FAULTS_IN_A_ROW:
            result.unpaid += _because(payments, f"not sent, as {records.platform.name} kept failing: try again later")
            continue
        try:
            receipt = _send(records, transfer, payments)
        except OutcomeUnknown as error:
            result.unknown += _because(payments, str(error))
            faults += 1
        except PlatformError as error:
            result.unpaid += _because(payments, str(error))
            faults += isinstance(error, NotDelivered)
        else:
            result.paid += payments
            result.files += [receipt] if isinstance(receipt, Path) else []
            faults = 0
        if on_progress:
            on_progress(done, len(plan.steps))
    return result


def _send(records: Records, transfer: Transfer, payments: list[Payment]) -> object:
    entries = [payment.entry for payment in payments]
    known = {entry.key for payment in payments for entry in payment.account.entries if entry.state not in SENDABLE}
    for entry, cost in zip(entries, apportion(transfer.cost, [entry.amount for entry in entries]), strict=True):
        entry.cost = cost
    needs_proof = entries[0].as_bonus and records.platform.keeps_records
    return records.ledger.spend(
        entries, transfer.send, PaymentState.ACCEPTED if needs_proof else PaymentState.PAID, known
    )


def _is_ours_to_decide(payment: Payment) -> bool:
    """False for work that awaits review, which the platform will pay whatever we do."""
    return payment.entry.as_bonus or payment.account.status is not SubmissionStatus.SUBMITTED


def _hold_if_doubtful(records: Records, payment: Payment, earlier: LedgerEntry | None) -> bool:
    """A bonus that the ledger cannot explain may be this very one, paid before a backup was restored."""
    unexplained = payment.account.unexplained_bonuses(records.platform, explained_by=DONE)
    payment.entry.baseline = unexplained[payment.entry.amount]
    if not unexplained or (earlier and earlier.state == PaymentState.CLEARED):
        return False
    records.ledger.amend(
        [(earlier or payment.entry, PaymentState.HELD)], "The platform shows a bonus that the ledger does not."
    )
    return True


def _because(payments: list[Payment], obstacle: str) -> list[Payment]:
    return [Payment(payment.account, payment.entry, obstacle) for payment in payments]
