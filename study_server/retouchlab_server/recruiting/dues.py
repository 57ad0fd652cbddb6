"""Who is owed what. Payment follows our own record of completion; screening has no say."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select

from retouchlab_inputs.errors import InputError
from retouchlab_server.recruiting.accounts import GAVE_UP, Account
from retouchlab_server.recruiting.balances import rewards_are_owed
from retouchlab_server.recruiting.books import Books
from retouchlab_server.recruiting.money import pay_for_time, pro_rata
from retouchlab_server.recruiting.platforms.base import Status
from retouchlab_server.recruiting.tables import DONE, SENDABLE, TOWARD_REWARD, Entry, Incident, Kind

OUTAGE_MARGIN_SECONDS = 300  # Somebody who is reading or rating was last seen a little before the server went down.
IN_DOUBT = "an earlier payment has an unknown outcome: see `recruit ledger`"


@dataclass(frozen=True)
class Due:
    """A payment that a person should get, with what stands in its way, if anything."""

    account: Account
    entry: Entry
    obstacle: str = ""

    @property
    def name(self) -> str:
        """Who is to be paid."""
        return self.account.name

    @property
    def kind(self) -> Kind:
        """What for."""
        return Kind(self.entry.kind)

    @property
    def why(self) -> str:
        """Why they are not paid yet."""
        return self.obstacle or "ready to be paid"


def rewards(books: Books, accounts: Iterable[Account] | None = None) -> list[Due]:
    """The rewards not known to be paid: of these people, or else of everyone who completed."""
    if not rewards_are_owed(books.platform.settings):
        return []
    accounts = books.completed if accounts is None else accounts
    return [_reward(books, each) for each in accounts if not books.balance(each).is_settled]


def unpaid(books: Books) -> list[Due]:
    """Every reward that is owed, and every other payment that was tried and is not known to have arrived."""
    return rewards(books) + [
        Due(account, entry, _describe_attempt(entry))
        for account in books.accounts.values()
        for entry in account.entries
        if entry.state not in DONE
        if not (entry.kind in TOWARD_REWARD and (account.completed or books.balance(account).is_settled))
    ]


def bonuses(books: Books, amounts: Iterable[tuple[Account, int]], reason: str) -> list[Due]:
    """A bonus for each of these people. Each person gets one for the same reason, however often it is asked for."""
    occasion = " ".join(reason.casefold().split()).rstrip(".!")
    if not occasion:
        raise InputError("Give the bonus a --reason. It also tells one bonus from another.")
    return [_extra(books, account, Kind.BONUS, occasion, amount, reason) for account, amount in amounts]


def stranded(books: Books, accounts: Iterable[Account]) -> list[Due]:
    """A share of the reward for the trials done, for people who could not finish."""
    dues = []
    for account in accounts:
        balance = books.balance(account)
        if account.session is None or not _is_unfinished_and_unpaid(books, account):
            raise InputError(
                f"{account.name} has no unfinished, unpaid session. See `recruit approve` and `recruit bonus`."
            )
        # Consent, instructions and calibration came before the first trial, so they count as one.
        amount = pro_rata(balance.reward, account.session.trials_done + 1, account.session.trials_total + 1)
        due = _extra(books, account, Kind.STRANDED, "", amount, "For your time, as our server failed. We are sorry.")
        if not due.obstacle and (balance.still_payable or account.status is Status.ACTIVE):
            cure = "use `recruit ask-return`" if books.platform.asks_for_returns else "wait"
            due = Due(account, due.entry, f"could still be paid in full: {cure}, or `approve` them, by --participant")
        dues.append(due)
    return dues


def caught_in_outages(books: Books, window: tuple[float, float] | None = None) -> list[Account]:
    """The unfinished who were last seen in this window, or else around an outage that a watching sync recorded."""
    with books.study.database.read() as db:
        outages = db.execute(select(Incident.started_at, Incident.ended_at).where(Incident.is_outage)).all()
    windows = [window] if window else [(start - OUTAGE_MARGIN_SECONDS, end) for start, end in outages]
    if not windows:
        raise InputError(
            "No outage is on record. Say when it was with --since and --until, or name each --participant."
        )
    return [
        account
        for account in books.accounts.values()
        if account.session and account.session.status == "active" and _is_unfinished_and_unpaid(books, account)
        if any(start <= account.session.last_seen_at <= end for start, end in windows)
    ]


def floor_top_ups(books: Books, hourly: int) -> list[Due]:
    """What lifts everyone who completed to an hourly rate at the median time, less earlier top-ups."""
    if (minutes := median_minutes(books)) is None:
        return []
    dues = []
    for account in books.accounts.values():
        before, balance = account.sent(Kind.FLOOR), books.balance(account)
        shortfall = pay_for_time(hourly, minutes) - max(balance.reward, balance.received) - before
        if account.completed and shortfall > 0:
            dues.append(
                _extra(books, account, Kind.FLOOR, str(before), shortfall, "The study took longer than we said.")
            )
    return dues


def session_minutes(books: Books) -> list[float]:
    """How long each completed session took: by the platform's clock if it has one, as it judges pay by that."""
    minutes = []
    for account in books.accounts.values():
        submission, session = account.submission, account.session
        if account.completed and submission and submission.started_at and submission.completed_at:
            minutes.append((submission.completed_at - submission.started_at).total_seconds() / 60)
        elif session and session.completed_at:
            minutes.append((session.completed_at - session.started_at) / 60)
    return minutes


def median_minutes(books: Books) -> float | None:
    """The median of those times."""
    minutes = session_minutes(books)
    return statistics.median(minutes) if minutes else None


def _describe_attempt(entry: Entry) -> str:
    cure = "repeat the command to send it" if entry.state in SENDABLE else "see `recruit ledger`"
    return f"“{entry.label}”, key {entry.key[:8]}, is {entry.state}: {cure}"


def _is_unfinished_and_unpaid(books: Books, account: Account) -> bool:
    """Compensation does not count here, so that a repeated command can say that they have had it."""
    is_rewarded = account.reward is not None and account.reward.state in DONE
    return not (account.completed or is_rewarded or books.balance(account).approved)


def _reward(books: Books, account: Account) -> Due:
    balance, platform = books.balance(account), books.platform
    as_bonus = platform.keeps_records and bool(account.submissions) and not balance.still_payable
    entry = books.ledger.draw_up(
        Kind.REWARD, account.payee, amount=balance.outstanding, as_bonus=as_bonus, label="Completed the study"
    )
    if balance.is_in_doubt or (as_bonus and account.is_in_doubt):
        return Due(account, entry, IN_DOUBT)
    if balance.would_overpay:
        return Due(account, entry, "has had part of the reward, and approval pays all of it: use `recruit ask-return`")
    if account.status is Status.SUBMITTED or account.status in GAVE_UP:
        return Due(account, entry)
    if account.status in (None, Status.ACTIVE):
        return Due(account, entry, f"has not submitted on {platform.name}")
    return Due(account, entry, f"is {account.status} on {platform.name}: settle it there")


def _extra(books: Books, account: Account, kind: Kind, occasion: str, amount: int, reason: str) -> Due:
    entry = books.ledger.draw_up(kind, account.payee, occasion, amount=amount, as_bonus=True, label=reason)
    if account.is_in_doubt:
        return Due(account, entry, IN_DOUBT)
    return Due(account, entry, "" if account.submission else f"has no submission on {books.platform.name}")
