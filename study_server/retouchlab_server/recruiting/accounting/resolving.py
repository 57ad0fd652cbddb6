"""Payments that only the researcher can settle."""

import math

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_server.recruiting.accounting.accounts import Account
from retouchlab_server.recruiting.accounting.reconciling import BONUS_DELAY_SECONDS, reward_entry
from retouchlab_server.recruiting.accounting.records import Records
from retouchlab_server.recruiting.tables import MAYBE_SENT, LedgerEntry, PaymentState

SHORTEST_KEY = 6


def doubtful_entries(records: Records, keys: list[str]) -> list[LedgerEntry]:
    """The entries, named by the start of their keys, that the researcher may resolve."""
    open_entries = [entry for entry in records.entries if entry.state != PaymentState.PAID]
    found = {key: [entry for entry in open_entries if entry.key.startswith(key.lower())] for key in keys}
    if wrong := [key for key, entries in found.items() if len(entries) != 1 or len(key) < SHORTEST_KEY]:
        raise InputError(f"No open payment has the key {listed(wrong)}. `recruit ledger` lists the keys and states.")
    return [entries[0] for entries in found.values()]


def check_nothing_is_on_its_way(records: Records, entries: list[LedgerEntry]) -> None:
    """Refuse to give a bonus up while it may yet show on the platform: sending it again would pay twice."""
    sent = [entry for entry in entries if entry.as_bonus and entry.state in MAYBE_SENT]
    wait = max((entry.updated_at + BONUS_DELAY_SECONDS - records.read_at for entry in sent), default=0)
    if wait > 0 and records.platform.keeps_records:
        raise InputError(
            f"A bonus can take a while to show on {records.platform.name}, and sending it again would pay twice. "
            f"Nothing was changed. If `recruit sync` has not found it in {counted(math.ceil(wait / 60), 'minute')}, "
            "run this again."
        )


def paid_another_way(records: Records, accounts: list[Account]) -> list[LedgerEntry]:
    """The entries for rewards that the researcher has paid without us, and so at no cost on the platform."""
    entries = []
    for account in accounts:
        if not (balance := records.balance(account)).is_settled:
            entry = reward_entry(records, account)
            if entry.state not in MAYBE_SENT:
                entry.amount, entry.as_bonus, entry.cost = entry.amount or balance.outstanding, False, 0
            entries.append(entry)
    return entries
