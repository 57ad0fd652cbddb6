"""The ledger: every spend is entered durably before it is sent, and can be entered once."""

import hmac
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from retouchlab_server.recruiting.accounting.journal import Journal
from retouchlab_server.recruiting.clients.calls import OutcomeUnknown, PlatformError
from retouchlab_server.recruiting.tables import (
    DONE,
    SENDABLE,
    TOWARD_REWARD,
    Completion,
    LedgerEntry,
    PaymentKind,
    PaymentState,
)
from retouchlab_server.study import Study
from retouchlab_server.study.launch import with_current_settings
from retouchlab_server.study.opening import SETTINGS_FILE

T = TypeVar("T")


class AlreadyClaimed(PlatformError):
    """Another command has entered one of these payments since we planned them."""

    def __init__(self) -> None:
        super().__init__("Another command has taken up this payment. Run `recruit sync` to see where things stand.")


class Ledger:
    """A study's payments. Each change is one serialised transaction, so two commands cannot both win a claim."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._journal = Journal(study.fingerprint)
        self._checked_settings: bytes | None = None

    def new_entry(self, kind: PaymentKind, payee: str, occasion: str = "", **details: Any) -> LedgerEntry:
        """An entry that is not yet entered. Two with the same kind, payee and occasion are the same payment."""
        blank = {"label": "", "as_bonus": False, "amount": 0, "cost": 0, "baseline": 0, "listing": ""}
        return LedgerEntry(key=self._hash(kind, payee, occasion), kind=kind, payee=payee, **blank | details)

    def entries(self) -> list[LedgerEntry]:
        """Every entry, after putting back those that a restored backup has lost."""
        with self._study.database.write() as db:
            for entry in self._lost(db):
                self._store(
                    db, entry, PaymentState(entry.state), "Noted on this computer, but missing from this database."
                )
            entries = list(db.scalars(select(LedgerEntry).order_by(LedgerEntry.updated_at, LedgerEntry.key)))
            db.expunge_all()
        return entries

    def peek(self) -> list[LedgerEntry]:
        """The same entries without a write, which participants' answers would have to wait for."""
        with self._study.database.read() as db:
            entries = {entry.key: entry for entry in (*db.scalars(select(LedgerEntry)), *self._lost(db))}
        return list(entries.values())

    def spend(
        self,
        entries: Sequence[LedgerEntry],
        send: Callable[[str], T],
        success: PaymentState,
        known: Collection[str] = (),
    ) -> T:
        """Claim the entries, make the one call that pays them, and record what is known of its outcome.

        The sums must rest on what holds now: today's study.toml, and no payment toward the same reward but those
        whose keys were `known` to be sent.
        """
        with self._journal.sending_lock():
            self._check_settings()
            self._claim(entries, known)
            try:
                result = send(entries[0].key)
            except BaseException as error:
                did_nothing = isinstance(error, PlatformError) and not isinstance(error, OutcomeUnknown)
                note = str(error) if isinstance(error, PlatformError) else f"Interrupted by {type(error).__name__}."
                self._conclude(entries, PaymentState.FAILED if did_nothing else PaymentState.UNKNOWN, note)
                raise
            self._conclude(entries, success, listing=result if entries[0].kind == PaymentKind.PLACES else None)
        return result

    def amend(self, changes: Sequence[tuple[LedgerEntry, PaymentState]], note: str) -> int:
        """Record what was learnt, except about entries that changed since they were read. Returns how many."""
        amended = 0
        with self._study.database.write() as db:
            for entry, state in changes:
                stored = db.get(LedgerEntry, entry.key)
                if (stored.updated_at if stored else None) == entry.updated_at:
                    self._store(db, entry, state, note)
                    amended += 1
        return amended

    def resolve(self, entries: Sequence[LedgerEntry], *, paid: bool) -> int:
        """Record the researcher's word, after any call under way has ended. What was not paid may be sent again."""
        unpaid = {
            entry.key: PaymentState.CLEARED if entry.state == PaymentState.HELD else PaymentState.FAILED
            for entry in entries
        }
        with self._journal.sending_lock():
            return self.amend(
                [(each, PaymentState.PAID if paid else unpaid[each.key]) for each in entries], "Resolved by hand."
            )

    def _check_settings(self) -> None:
        """Understanding the file takes as long as entering a payment, so that is done only when its bytes change."""
        content = (self._study.folder / SETTINGS_FILE).read_bytes()
        if content != self._checked_settings and with_current_settings(self._study).settings != self._study.settings:
            raise PlatformError("study.toml was changed meanwhile, so this was not sent. Run the command again.")
        self._checked_settings = content

    def _lost(self, db: Session) -> Iterator[LedgerEntry]:
        standing = select(LedgerEntry.key).where(LedgerEntry.state.not_in((*SENDABLE, PaymentState.HELD)))
        for entry in self._journal.entries_besides(set(db.scalars(standing))):
            entry.state = PaymentState.PAID if entry.state == PaymentState.PAID else PaymentState.UNKNOWN
            yield entry

    def _claim(self, entries: Sequence[LedgerEntry], known: Collection[str]) -> None:
        payees = [entry.payee for entry in entries if entry.kind in TOWARD_REWARD]
        rivals = LedgerEntry.payee.in_(payees), LedgerEntry.kind.in_(TOWARD_REWARD), LedgerEntry.state.not_in(SENDABLE)
        with self._study.database.write() as db:
            if any(key not in known for key in db.scalars(select(LedgerEntry.key).where(*rivals))):
                raise AlreadyClaimed
            for entry in entries:
                stored = db.get(LedgerEntry, entry.key)
                if entry.key in self._journal or (stored and stored.state not in SENDABLE):
                    raise AlreadyClaimed
            for entry in entries:
                self._store(db, entry, PaymentState.SENDING)
                self._journal.add(entry)

    def _conclude(
        self, entries: Sequence[LedgerEntry], state: PaymentState, note: str = "", listing: Any = None
    ) -> None:
        with self._study.database.write() as db:
            for entry in entries:
                stored = db.get(LedgerEntry, entry.key) or entry
                stored.listing = listing or stored.listing
                # A sync beside us may have seen the payment arrive already.
                if stored.state == PaymentState.SENDING or (state in DONE and stored.state != PaymentState.PAID):
                    self._store(db, stored, state, note)

    def _store(self, db: Session, entry: LedgerEntry, state: PaymentState, note: str = "") -> None:
        entry.state, entry.note, entry.updated_at = state, note, time.time()
        db.merge(entry)
        db.flush()
        if state in (PaymentState.FAILED, PaymentState.CLEARED):
            self._journal.remove(entry.key)
        elif state in DONE and entry.key not in self._journal:
            self._journal.add(entry)
        if state in DONE and entry.kind == PaymentKind.REWARD:  # An erased person's id was kept only for this.
            db.execute(update(Completion).filter_by(payee=entry.payee).values(person=None))

    def _hash(self, *parts: str) -> str:
        return hmac.digest(self._study.secret.encode(), "\n".join(("ledger", *parts)).encode(), "sha256").hex()[:32]
