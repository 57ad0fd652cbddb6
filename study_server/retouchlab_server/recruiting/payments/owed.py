"""The payments to make, from each balance. Our own record of completion decides, and screening has no say."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select

from retouchlab_inputs.errors import InputError
from retouchlab_server.locales import N_
from retouchlab_server.recruiting.accounting.accounts import GAVE_UP, Account
from retouchlab_server.recruiting.accounting.balances import rewards_are_owed
from retouchlab_server.recruiting.accounting.durations import median_minutes
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.money import pay_for_time, pro_rata
from retouchlab_server.recruiting.platforms.base import SubmissionStatus
from retouchlab_server.recruiting.tables import DONE, SENDABLE, TOWARD_REWARD, Incident, LedgerEntry, PaymentKind

OUTAGE_MARGIN_SECONDS = 300  # Somebody who is reading or rating was last seen a little before the server went down.
EARLIER_IN_DOUBT = "an earlier payment has an unknown outcome: see `recruit ledger`"


@dataclass(frozen=True)
class Payment:
    """A payment that a person should get, with what stands in its way, if anything."""

    account: Account
    entry: LedgerEntry
    obstacle: str = ""

    @property
    def name(self) -> str:
        """Who is to be paid."""
        return self.account.name

    @property
    def kind(self) -> PaymentKind:
        """What for."""
        return PaymentKind(self.entry.kind)

    @property
    def why(self) -> str:
        """Why they are not paid yet."""
        return self.obstacle or "ready to be paid"


def rewards(records: Records, accounts: Iterable[Account] | None = None) -> list[Payment]:
    """The rewards not known to be paid: of these people, or else of everyone who completed."""
    if not rewards_are_owed(records.platform.settings):
        return []
    accounts = records.completed if accounts is None else accounts
    return [_reward(records, each) for each in accounts if not records.balance(each).is_settled]


def unpaid(records: Records) -> list[Payment]:
    """Every reward that is owed, and every other payment that was tried and is not known to have arrived."""
    return rewards(records) + [
        Payment(account, entry, _describe_attempt(entry))
        for account in records.accounts.values()
        for entry in account.entries
        if entry.state not in DONE
        if not (entry.kind in TOWARD_REWARD and (account.completed or records.balance(account).is_settled))
    ]


def bonuses(records: Records, amounts: Iterable[tuple[Account, int]], reason: str) -> list[Payment]:
    """A bonus for each of these people. Each person gets one for the same reason, however often it is asked for."""
    occasion = " ".join(reason.casefold().split()).rstrip(".!")
    if not occasion:
        raise InputError("Give the bonus a --reason. It also tells one bonus from another.")
    return [_extra(records, account, PaymentKind.BONUS, occasion, amount, reason) for account, amount in amounts]


def stranded(records: Records, accounts: Iterable[Account]) -> list[Payment]:
    """A share of the reward for the trials done, for people who could not finish."""
    payments, protocol = [], records.study.settings.protocol
    for account in accounts:
        balance = records.balance(account)
        if account.session is None or not _is_unfinished_and_unpaid(records, account):
            raise InputError(
                f"{account.name} has no unfinished, unpaid session. See `recruit approve` and `recruit bonus`."
            )
        # A session gets its trials only after the first questionnaire.
        total = account.session.trials_total or protocol.trials + protocol.attention_checks + len(protocol.gold_items)
        # Consent, instructions and calibration came before the first trial, so they count as one.
        amount = pro_rata(balance.reward, account.session.trials_done + 1, total + 1)
        payment = _extra(
            records, account, PaymentKind.STRANDED, "", amount, N_("For your time, as our server failed. We are sorry.")
        )
        if not payment.obstacle and (balance.may_yet_be_approved or account.status is SubmissionStatus.ACTIVE):
            cure = "use `recruit ask-return`" if records.platform.asks_for_returns else "wait"
            payment = Payment(
                account, payment.entry, f"could still be paid in full: {cure}, or `approve` them, by --participant"
            )
        payments.append(payment)
    return payments


def caught_in_outages(records: Records, window: tuple[float, float] | None = None) -> list[Account]:
    """The unfinished who were last seen in this window, or else around an outage that a watching sync recorded."""
    with records.study.database.read() as db:
        outages = db.execute(select(Incident.started_at, Incident.ended_at).where(Incident.is_outage)).all()
    windows = [window] if window else [(start - OUTAGE_MARGIN_SECONDS, end) for start, end in outages]
    if not windows:
        raise InputError(
            "No outage is on record. Say when it was with --since and --until, or name each --participant."
        )
    return [
        account
        for account in records.accounts.values()
        if account.session and account.session.status == "active" and _is_unfinished_and_unpaid(records, account)
        if any(start <= account.session.last_seen_at <= end for start, end in windows)
    ]


def floor_top_ups(records: Records, hourly: int) -> list[Payment]:
    """What lifts everyone who completed to an hourly rate at the median time, less earlier top-ups."""
    if (minutes := median_minutes(records)) is None:
        return []
    payments = []
    for account in records.accounts.values():
        before, balance = account.sent(PaymentKind.FLOOR), records.balance(account)
        shortfall = pay_for_time(hourly, minutes) - max(balance.reward, balance.received) - before
        if account.completed and shortfall > 0:
            payments.append(
                _extra(
                    records,
                    account,
                    PaymentKind.FLOOR,
                    str(before),
                    shortfall,
                    N_("The study took longer than we said."),
                )
            )
    return payments


def _describe_attempt(entry: LedgerEntry) -> str:
    cure = "repeat the command to send it" if entry.state in SENDABLE else "see `recruit ledger`"
    return f"“{entry.label}”, key {entry.key[:8]}, is {entry.state}: {cure}"


def _is_unfinished_and_unpaid(records: Records, account: Account) -> bool:
    """Compensation does not count here, so that a repeated command can say that they have had it."""
    is_rewarded = account.reward is not None and account.reward.state in DONE
    return not (account.completed or is_rewarded or records.balance(account).approved)


def _reward(records: Records, account: Account) -> Payment:
    balance, platform = records.balance(account), records.platform
    as_bonus = platform.keeps_records and bool(account.submissions) and not balance.may_yet_be_approved
    entry = records.ledger.new_entry(
        PaymentKind.REWARD, account.payee, amount=balance.outstanding, as_bonus=as_bonus, label="Completed the study"
    )
    if balance.is_in_doubt or (as_bonus and account.is_in_doubt):
        return Payment(account, entry, EARLIER_IN_DOUBT)
    if balance.would_overpay:
        return Payment(
            account, entry, "has had part of the reward, and approval pays all of it: use `recruit ask-return`"
        )
    if account.status is SubmissionStatus.SUBMITTED or account.status in GAVE_UP:
        return Payment(account, entry)
    if account.status in (None, SubmissionStatus.ACTIVE):
        return Payment(account, entry, f"has not submitted on {platform.name}")
    return Payment(account, entry, f"is {account.status} on {platform.name}: settle it there")


def _extra(records: Records, account: Account, kind: PaymentKind, occasion: str, amount: int, reason: str) -> Payment:
    entry = records.ledger.new_entry(kind, account.payee, occasion, amount=amount, as_bonus=True, label=reason)
    if account.is_in_doubt:
        return Payment(account, entry, EARLIER_IN_DOUBT)
    return Payment(account, entry, "" if account.submission else f"has no submission on {records.platform.name}")
