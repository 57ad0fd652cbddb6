"""Bring our records into line with what the platform's records prove."""

from collections.abc import Callable, Iterator

from retouchlab_server.recruiting.accounting.accounts import Account
from retouchlab_server.recruiting.accounting.records import Records, read_records, reread_own_side
from retouchlab_server.recruiting.accounting.session_updates import set_previews_aside, withdraw_returned
from retouchlab_server.recruiting.platforms.base import Platform, SubmissionStatus
from retouchlab_server.recruiting.platforms.choosing import open_platform
from retouchlab_server.recruiting.tables import IN_DOUBT, MAYBE_SENT, SENDABLE, LedgerEntry, PaymentKind, PaymentState
from retouchlab_server.study import Study

LONGEST_CALL_SECONDS = 600
BONUS_DELAY_SECONDS = 3600

Change = tuple[LedgerEntry, PaymentState]


def reconcile(study: Study, tell: Callable[[str], None], platform: Platform | None = None) -> Records:
    """Read both sides' records, and bring ours into line with the platform's. Moves no money."""
    records = read_records(study, platform or open_platform(study))
    if not records.platform.keeps_records:
        return records
    changes = list(_settle_orders(records))
    for account in records.accounts.values():
        changes += [*_settle_approval(records, account), *_settle_bonuses(records, account)]
    if changes:
        records.ledger.amend(changes, f"According to {records.platform.name}'s records.")
        records = reread_own_side(records)
    news = withdraw_returned(records) + set_previews_aside(records)
    for line in news:
        tell(line)
    return reread_own_side(records) if news else records


def reward_entry(records: Records, account: Account) -> LedgerEntry:
    """The entry for a person's reward: the ledger's, or else a new one."""
    return account.reward or records.ledger.new_entry(PaymentKind.REWARD, account.payee)


def _settle_orders(records: Records) -> Iterator[Change]:
    for entry in records.entries:
        if entry.kind != PaymentKind.PLACES or entry.label != records.platform.service:
            continue
        if records.places_bought > entry.baseline:
            if entry.state in IN_DOUBT:
                yield entry, PaymentState.PAID
        elif entry.state == PaymentState.PAID and entry.updated_at < records.read_at - LONGEST_CALL_SECONDS:
            yield entry, PaymentState.UNKNOWN  # The platform said yes, and has no places to show for it.


def _settle_approval(records: Records, account: Account) -> Iterator[Change]:
    entry = reward_entry(records, account)
    if entry.state == PaymentState.PAID or (entry.as_bonus and entry.state not in (*SENDABLE, PaymentState.HELD)):
        return
    if account.status is SubmissionStatus.APPROVED:
        entry.as_bonus, entry.amount = False, records.balance(account).reward
        entry.cost = records.platform.cost(entry.amount, 1)
        yield entry, PaymentState.PAID
    elif account.status is not None and _is_over(entry, records.read_at):
        # An approval shows at once, and a submission cannot be paid twice, so its absence settles it too.
        yield entry, PaymentState.FAILED


def _is_over(entry: LedgerEntry, now: float) -> bool:
    """Whether a call ended, or its command died, without a known outcome."""
    return entry.state == PaymentState.UNKNOWN or (
        entry.state == PaymentState.SENDING and entry.updated_at < now - LONGEST_CALL_SECONDS
    )


def _settle_bonuses(records: Records, account: Account) -> Iterator[Change]:
    """A bonus can take minutes to show, so only its presence settles it. Accepted ones are matched first."""
    waiting = [entry for state in MAYBE_SENT for entry in account.entries if entry.as_bonus and entry.state == state]
    if not waiting:
        return
    unexplained = account.unexplained_bonuses(records.platform, explained_by=(PaymentState.PAID,))
    for entry in waiting:
        if unexplained[entry.amount] > entry.baseline:
            unexplained[entry.amount] -= 1
            yield entry, PaymentState.PAID
