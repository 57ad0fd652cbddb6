"""Bring the ledger into line with what the platform's records prove."""

import math
from collections.abc import Iterator
from dataclasses import replace

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_server.recruiting.accounts import Account
from retouchlab_server.recruiting.books import Books, open_platform, read_books
from retouchlab_server.recruiting.platforms.base import Platform, Status
from retouchlab_server.recruiting.tables import IN_DOUBT, SENDABLE, Entry, Kind, State
from retouchlab_server.study import Study

LONGEST_CALL_SECONDS = 600
BONUS_DELAY_SECONDS = 3600
SHORTEST_KEY = 6
MAYBE_SENT = (State.ACCEPTED, State.UNKNOWN, State.SENDING)

Change = tuple[Entry, State]


def settled_books(study: Study, platform: Platform | None = None) -> Books:
    """Read both sides' records, and settle every entry that the platform's side decides. Moves no money."""
    books = read_books(study, platform or open_platform(study))
    if not books.platform.keeps_records:
        return books
    changes = list(_settle_orders(books))
    for account in books.accounts.values():
        changes += [*_settle_approval(books, account), *_settle_bonuses(books, account)]
    if not changes:
        return books
    books.ledger.amend(changes, f"According to {books.platform.name}'s records.")
    return _with_fresh_ledger(books)


def _with_fresh_ledger(books: Books) -> Books:
    """The same books after the ledger has changed, without asking the platform again."""
    entries = books.ledger.entries()
    accounts = {payee: replace(account, entries=[]) for payee, account in books.accounts.items()}
    for entry in entries:
        if entry.payee:
            accounts.setdefault(entry.payee, Account(entry.payee)).entries.append(entry)
    return replace(books, accounts=accounts, entries=entries)


def doubtful_entries(books: Books, keys: list[str]) -> list[Entry]:
    """The entries, named by the start of their keys, that the researcher may resolve."""
    open_entries = [entry for entry in books.entries if entry.state != State.PAID]
    found = {key: [entry for entry in open_entries if entry.key.startswith(key.lower())] for key in keys}
    if wrong := [key for key, entries in found.items() if len(entries) != 1 or len(key) < SHORTEST_KEY]:
        raise InputError(f"No open payment has the key {listed(wrong)}. `recruit ledger` lists the keys and states.")
    return [entries[0] for entries in found.values()]


def check_nothing_is_on_its_way(books: Books, entries: list[Entry]) -> None:
    """Refuse to give a bonus up while it may yet show on the platform: sending it again would pay twice."""
    sent = [entry for entry in entries if entry.as_bonus and entry.state in MAYBE_SENT]
    wait = max((entry.updated_at + BONUS_DELAY_SECONDS - books.read_at for entry in sent), default=0)
    if wait > 0 and books.platform.keeps_records:
        raise InputError(
            f"A bonus can take a while to show on {books.platform.name}, and sending it again would pay twice. "
            f"Nothing was changed. If `recruit sync` has not found it in {counted(math.ceil(wait / 60), 'minute')}, "
            "run this again."
        )


def reward_entry(books: Books, account: Account) -> Entry:
    """The entry for a person's reward: the ledger's, or else a new one."""
    return account.reward or books.ledger.draw_up(Kind.REWARD, account.payee, amount=books.reward_for(account))


def _settle_orders(books: Books) -> Iterator[Change]:
    for entry in books.entries:
        if entry.kind != Kind.PLACES or entry.label != books.platform.service:
            continue
        if books.places_bought > entry.baseline:
            if entry.state in IN_DOUBT:
                yield entry, State.PAID
        elif entry.state == State.PAID and entry.updated_at < books.read_at - LONGEST_CALL_SECONDS:
            yield entry, State.UNKNOWN  # The platform said yes, and has no places to show for it.


def _settle_approval(books: Books, account: Account) -> Iterator[Change]:
    entry = reward_entry(books, account)
    if entry.state == State.PAID or (entry.as_bonus and entry.state not in (*SENDABLE, State.HELD)):
        return
    if account.status is Status.APPROVED:
        entry.as_bonus, entry.amount = False, books.reward_for(account)
        entry.cost = books.platform.cost(entry.amount, 1)
        yield entry, State.PAID
    elif account.status is not None and _is_over(entry, books.read_at):
        # An approval shows at once, and a submission cannot be paid twice, so its absence settles it too.
        yield entry, State.FAILED


def _is_over(entry: Entry, now: float) -> bool:
    """Whether a call ended, or its command died, without a known outcome."""
    return entry.state == State.UNKNOWN or (
        entry.state == State.SENDING and entry.updated_at < now - LONGEST_CALL_SECONDS
    )


def _settle_bonuses(books: Books, account: Account) -> Iterator[Change]:
    """A bonus can take minutes to show, so only its presence settles it. Accepted ones are matched first."""
    waiting = [entry for state in MAYBE_SENT for entry in account.entries if entry.as_bonus and entry.state == state]
    if not waiting:
        return
    unexplained = account.unexplained_bonuses(books.platform, explained_by=(State.PAID,))
    for entry in waiting:
        if unexplained[entry.amount] > entry.baseline:
            unexplained[entry.amount] -= 1
            yield entry, State.PAID
