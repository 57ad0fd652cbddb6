"""Removals in one database: the study's own, or a backup.

A backup keeps its revision, so only columns that every revision has are named here.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import column, delete, func, insert, inspect, select, table, true, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session, load_only

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.places import release_place
from retouchlab_server.questionnaires.columns import with_free_text_changed
from retouchlab_server.storage.database import LOCK_SECONDS, Database
from retouchlab_server.storage.models import (
    Action,
    Barred,
    Event,
    Pair,
    Participation,
    State,
    Status,
    Step,
    StudyRecord,
)
from retouchlab_server.study.keys import Keys
from retouchlab_server.study.removal.record import Removals, digest
from retouchlab_server.study.removal.texts import OBSERVER_CODE, strike

# Recruiting builds on the study, so its tables are named here and not imported.
COMPLETIONS = table("recruit_completions", column("payee"), column("person"))
LEDGER = table("recruit_ledger", column("payee"), column("label"), column("note"))
FREE_TEXTS = (
    (Participation.__table__.c.comment, true()),
    (Pair.__table__.c.retired_reason, true()),
    (Event.__table__.c.detail, Event.action.in_([Action.RETIRE_PAIR, Action.REOPEN_PLACE])),
    (LEDGER.c.label, LEDGER.c.payee != ""),
    (LEDGER.c.note, true()),
)
NO_IDS = dict.fromkeys(["person", "person_key", "attempt", "batch", "browser_key"])
READER_MILLISECONDS = 50  # Saves queue behind a rewrite that waits for a reader, so each try is short.
QUICK_SESSIONS = 1000
QUIET_SECONDS = 120


@dataclass(frozen=True)
class Remaining:
    """What a database still holds of the removals. `ids` are the ids and observer codes that go with it."""

    to_withdraw: list[str]
    to_erase: list[str]
    has_ids: bool
    ids: set[str]

    def __bool__(self) -> bool:
        return bool(self.to_withdraw or self.to_erase or self.has_ids)


def removals_made(db: Session) -> Removals:
    """What a database itself tells of removals, which another host or an earlier release may have made."""
    withdrawn = db.scalars(select(Participation.observer).filter_by(status=Status.WITHDRAWN))
    erased = db.scalars(select(Event.detail).filter_by(action=Action.ERASE))
    return Removals(
        withdrawn=set(map(digest, withdrawn)),
        erased={digest(each) if OBSERVER_CODE.fullmatch(each) else each for each in erased},
        ids_destroyed_at=db.scalar(select(StudyRecord.ids_destroyed_at)),
    )


def find_remaining(db: Session, removals: Removals) -> Remaining:
    """Compare a database with the removals."""
    has_ids = bool(removals.ids_destroyed_at) and not db.scalar(select(StudyRecord.ids_destroyed_at))
    to_withdraw, to_erase, ids = [], [], set()
    if removals.withdrawn or removals.erased or has_ids:
        query = select(Participation.observer, Participation.status, Participation.person, Participation.attempt)
        for observer, status, person, attempt in db.execute(query):
            name = digest(observer)
            if name in removals.erased:
                to_erase.append(observer)
                ids |= {observer, person, attempt}
            elif name in removals.withdrawn and status != Status.WITHDRAWN:
                to_withdraw.append(observer)
            if has_ids:
                ids |= {person, attempt}
    if has_ids:
        ids |= set(kept_for_payment(db).values())
    return Remaining(to_withdraw, to_erase, has_ids, {each for each in ids if each})


def kept_for_payment(db: Session) -> dict[str, str]:
    """The ids of erased people who are still to be paid, by payee."""
    if not _has_table(db, COMPLETIONS.name):
        return {}
    return {payee: person for payee, person in db.execute(select(COMPLETIONS)) if person}


def remove_rows(db: Session, remaining: Remaining, removals: Removals, keys: Keys) -> None:
    """Delete what remains. Proof of completed work stays, so nobody's pay changes."""
    losing_id = true() if remaining.has_ids else Participation.observer.in_(remaining.to_erase)
    for person, completed_at in db.execute(select(Participation.person, Participation.completed_at).where(losing_id)):
        if person and (completed_at or keys.payee(person) in removals.unpaid):
            _keep_completion(db, keys.payee(person), person if keys.payee(person) in removals.unpaid else None)
    query = select(Participation).options(load_only(Participation.observer, Participation.held_place_id))
    for session in db.scalars(
        query.where(Participation.observer.in_(remaining.to_withdraw + remaining.to_erase))
    ).all():
        release_place(db, session)
        if session.observer in remaining.to_erase:
            db.execute(delete(Participation).filter_by(id=session.id))
            db.execute(insert(Event).values(action=Action.ERASE, detail=digest(session.observer)))
        else:
            blank: dict = {"status": Status.WITHDRAWN, "answers": {}, "answers_before": None, "comment": ""}
            present = {each["name"] for each in inspect(db.connection()).get_columns("sessions")}  # Backups may be old.
            blank = {name: value for name, value in blank.items() if name in present}
            db.execute(update(Participation).filter_by(id=session.id).values(blank))
            db.execute(delete(Step).filter_by(session_id=session.id))
    if remaining.has_ids:
        db.execute(update(Participation).values(NO_IDS))
        db.execute(delete(Barred))
        db.execute(update(StudyRecord).values(state=State.CLOSED, ids_destroyed_at=removals.ids_destroyed_at))
        db.execute(insert(Event).values(action=Action.DESTROY_IDS))


def strike_ids(db: Session, ids: Collection[str], removals: Removals) -> None:
    """Take ids out of whatever people typed, and out of the records that no payment needs any more."""
    for text, condition in FREE_TEXTS:
        if ids and _has_table(db, text.table.name):
            for old in db.scalars(select(text).where(condition, text != "").distinct()).all():
                if (new := strike(old, ids)) != old:
                    db.execute(update(text.table).where(condition, text == old).values({text.name: new}))
    if ids:
        _strike_from_answers(db, ids)
    for code in db.scalars(select(Event.detail).filter_by(action=Action.ERASE)).all():
        if OBSERVER_CODE.fullmatch(code):
            db.execute(update(Event).filter_by(action=Action.ERASE, detail=code).values(detail=digest(code)))
    for payee in kept_for_payment(db):
        if removals.ids_destroyed_at or payee not in removals.unpaid:
            db.execute(update(COMPLETIONS).filter_by(payee=payee).values(person=None))


def _strike_from_answers(db: Session, ids: Collection[str]) -> None:
    present = {each["name"] for each in inspect(db.connection()).get_columns("sessions")}  # Backups may be old.
    for name in present & {"answers", "answers_before"}:
        for number, old in db.execute(select(Participation.id, getattr(Participation, name))).all():
            if old and (new := with_free_text_changed(old, lambda text: strike(text, ids))) != old:
                db.execute(update(Participation).filter_by(id=number).values({name: new}))


def would_hold_up_saves(database: Database) -> bool:
    """Whether people are at work in a database so large that they would notice its rewriting."""
    with database.read() as db:
        count, last_seen = db.execute(select(func.count(), func.max(Participation.last_seen_at))).one()
    return count > QUICK_SESSIONS and last_seen > time.time() - QUIET_SECONDS


def rewrite_files(database: Database, patience: float) -> None:
    """Rewrite a database's files, where deleted rows linger. Readers are waited for up to `patience` seconds."""
    deadline = time.monotonic() + patience
    while not _try_rewriting(database):
        if time.monotonic() > deadline:
            raise InputError(f"another program is reading {database}, so traces stay in its files")
        time.sleep(0.25)


def _try_rewriting(database: Database) -> bool:
    with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        run, quote = connection.exec_driver_sql, connection.dialect.identifier_preparer.quote
        if not database.path:
            run(f"SET lock_timeout = {READER_MILLISECONDS}")
            try:
                # Named, or the catalogues that all the server's databases share would be locked too.
                run(f"VACUUM (FULL, ANALYZE) {', '.join(map(quote, inspect(connection).get_table_names()))}")
                run("VACUUM FULL pg_statistic")  # It keeps samples of each column.
            except DBAPIError as error:
                if getattr(error.orig, "sqlstate", "") != "55P03":  # The lock was not to be had.
                    raise
                return False
            finally:
                run("RESET lock_timeout")
            return True

        def empty_the_log() -> bool:
            run(f"PRAGMA busy_timeout = {READER_MILLISECONDS}")
            try:
                return not run("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                run(f"PRAGMA busy_timeout = {1000 * LOCK_SECONDS}")

        if not empty_the_log():  # Tried first, or every vain attempt would add the whole database to the log.
            return False
        run("VACUUM")
        return empty_the_log()


def _keep_completion(db: Session, payee: str, person: str | None) -> None:
    if _has_table(db, COMPLETIONS.name) and not db.scalar(select(COMPLETIONS.c.payee).filter_by(payee=payee)):
        db.execute(insert(COMPLETIONS).values(payee=payee, person=person))


def _has_table(db: Session, name: str) -> bool:
    return inspect(db.connection()).has_table(name)
