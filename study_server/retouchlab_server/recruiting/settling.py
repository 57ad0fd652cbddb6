"""Bring our records into line with what the platform's records prove."""

import math
from collections.abc import Callable, Iterator

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_server.recruiting.accounts import Account
from retouchlab_server.recruiting.books import Books, open_platform, read_books, reread_own_side
from retouchlab_server.recruiting.platforms.base import Platform, Status
from retouchlab_server.recruiting.session_updates import set_previews_aside, withdraw_returned
from retouchlab_server.recruiting.tables import IN_DOUBT, SENDABLE, Entry, Kind, State
from retouchlab_server.study import Study

LONGEST_CALL_SECONDS = 600
BONUS_DELAY_SECONDS = 3600
SHORTEST_KEY = 6
MAYBE_SENT = (State.ACCEPTED, State.UNKNOWN, State.SENDING)

Change = tuple[Entry, State]


def settled_books(study: Study, tell: Callable[[str], None], platform: Platform | None = None) -> Books:
    """Read both sides' records, and bring ours into line with the platform's. Moves no money."""
    books = read_books(study, platform or open_platform(study))
    if not books.platform.keeps_records:
        return books
    changes = list(_settle_orders(books))
    for account in books.accounts.values():
        changes += [*_settle_approval(books, account), *_settle_bonuses(books, account)]
    if changes:
        books.ledger.amend(changes, f"According to {books.platform.name}'s records.")
        books = reread_own_side(books)
    news = withdraw_returned(books) + set_previews_aside(books)
    for line in news:
        tell(line)
    return reread_own_side(books) if news else books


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


def paid_another_way(books: Books, accounts: list[Account]) -> list[Entry]:
    """The entries for rewards that the researcher has paid without us, and so at no cost on the platform."""
    entries = []
    for account in accounts:
        if not (balance := books.balance(account)).is_settled:
            entry = _reward_entry(books, account)
            if entry.state not in MAYBE_SENT:
                entry.amount, entry.as_bonus, entry.cost = entry.amount or balance.outstanding, False, 0
            entries.append(entry)
    return entries


def _reward_entry(books: Books, account: Account) -> Entry:
    return account.reward or books.ledger.draw_up(Kind.REWARD, account.payee)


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
    entry = _reward_entry(books, account)
    if entry.state == State.PAID or (entry.as_bonus and entry.state not in (*SENDABLE, State.HELD)):
        return
    if account.status is Status.APPROVED:
        entry.as_bonus, entry.amount = False, books.balance(account).reward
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
