"""What a restore must not undo: payments, pay that is owed, removals, and a pause."""

from contextlib import closing
from pathlib import Path

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from retouchlab_server.recruiting.tables import (
    DONE,
    Completion,
    ExplainedReturn,
    Incident,
    LedgerEntry,
    PaymentKind,
)
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Participation, StudyRecord
from retouchlab_server.study.keys import Keys
from retouchlab_server.study.removal.files import DatabaseCopy
from retouchlab_server.study.removal.record import editing_record, read_record
from retouchlab_server.study.removal.rows import find_remaining, kept_for_payment, removals_made
from retouchlab_server.study.removal.tables import TableCleaner


def carry_over(replaced: Path, draft: Path, folder: Path, keys: Keys, *, needs_ids: bool) -> None:
    """Give the draft what only the replaced database knows. `needs_ids` says that no platform can name a payee."""
    with closing(Database(replaced)) as old, closing(Database(draft)) as new, old.read() as then, new.write() as now:
        for table in (LedgerEntry, Completion, ExplainedReturn, Incident):
            for row in then.scalars(select(table)):
                # A backup that is newer than the database may know of a payment that the database only planned.
                if not (isinstance(row, LedgerEntry) and _is_superseded(row, now)):
                    now.merge(row)
        paid = set(
            now.scalars(select(LedgerEntry.payee).filter_by(kind=PaymentKind.REWARD).where(LedgerEntry.state.in_(DONE)))
        )
        for person in _finishers(then) - _finishers(now):
            payee = keys.payee(person)
            now.merge(Completion(payee=payee, person=person if needs_ids else None))
        now.execute(update(Completion).where(Completion.payee.in_(paid)).values(person=None))
        if not now.scalar(select(StudyRecord.ids_destroyed_at)):
            now.execute(update(StudyRecord).values(state=then.scalar(select(StudyRecord.state))))
        made = removals_made(then)
    if not read_record(folder).removals.covers(made):
        with editing_record(folder) as record:
            record.removals.add(made)
            record.asked += 1


def remove_the_removed(draft: Path, folder: Path, keys: Keys) -> None:
    """Take out of the draft everyone who has withdrawn or been erased. No sweep reaches a backup kept elsewhere."""
    removals = read_record(folder).removals
    with closing(Database(draft)) as database, database.read() as db:
        kept, remaining = kept_for_payment(db), find_remaining(db, removals)
    # An id is also kept for someone whose session a restore has undone. It goes only if they were erased.
    removals.unpaid |= {payee for payee in kept if keys.erased_name(kept[payee]) not in removals.erased_people}
    needless = {kept[payee] for payee in kept.keys() - removals.unpaid}
    if remaining or needless:
        DatabaseCopy(draft, keys, TableCleaner(removals, remaining.ids | needless)).clear()


def _is_superseded(entry: LedgerEntry, db: Session) -> bool:
    later = db.get(LedgerEntry, entry.key)
    return later is not None and later.updated_at > entry.updated_at


def _finishers(db: Session) -> set[str]:
    query = select(Participation.person).where(Participation.completed_at.is_not(None), ~Participation.preview)
    return set(filter(None, db.scalars(query)))
