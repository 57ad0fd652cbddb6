"""Erasing one participant, and destroying everyone's platform ids."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from sqlalchemy import or_, select

from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.spreadsheets import unguard
from retouchlab_server.allocation.places import count_in_progress
from retouchlab_server.recruiting.erasure import before_destroying_ids, before_erasing, pay_after_erasing
from retouchlab_server.recruiting.pausing import change_state
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Participation, State
from retouchlab_server.study import Study
from retouchlab_server.study.removal.files import PAYOUTS, DatabaseCopy, TableCopy, recognise
from retouchlab_server.study.removal.record import Removals, digest, read_record
from retouchlab_server.study.removal.rows import kept_for_payment
from retouchlab_server.study.removal.searching import files_in
from retouchlab_server.study.removal.sweeping import Beyond
from retouchlab_server.study.removal.tables import read_rows
from retouchlab_server.study.summaries import summarise_sessions


@dataclass(frozen=True)
class Person:
    """Someone to erase. One who was erased before is known only by what was typed."""

    observer: str | None
    platform_id: str | None


def find_person(study: Study, who: str) -> Person:
    """The person with this platform id or observer code: in the study, in a newer backup, or erased before."""
    who = who.strip()
    is_theirs = or_(Participation.observer == who.lower(), Participation.person_key == study.keys.person_key(who))
    query = select(Participation.observer, Participation.person).where(is_theirs)
    with study.database.read() as db:
        if session := db.execute(query).first():
            return Person(*session)
        is_kept = study.keys.payee(who) in kept_for_payment(db)
    removals = read_record(study.folder).removals
    if digest(who.lower()) in removals.erased:
        return Person(who.lower(), None)
    for path in files_in(study.folder, study.database.path):
        if path.suffix == ".sqlite" and path.is_file() and recognise(path, study.keys) is DatabaseCopy:
            with closing(Database(path)) as backup, backup.read() as db:
                if session := db.execute(query).first():
                    return Person(*session)
    if is_kept or study.keys.erased_name(who) in removals.erased_people:
        return Person(None, who)
    raise InputError(f"No session belongs to {who}. Give a platform id, or an observer code such as obs-1a2b3c4d5e6f.")


def effects_of_erasing(study: Study, person: Person) -> list[str]:
    """What to weigh before erasing someone. This changes nothing, and names no platform id."""
    with study.database.read() as db:
        sessions = summarise_sessions(db, study.settings.enrolment, Participation.observer == person.observer)
    lines = []
    for session in sessions:
        if session.outcome == "in progress":
            lines.append(
                "They are taking part right now. Their session will stop, and nothing will show that they began."
            )
        if session.holds_place:
            lines.append("Their place will be offered to somebody new.")
    if not sessions:
        lines.append("Their session is no longer in the study. Erasing clears whatever is left of them in its folder.")
    if person.platform_id:
        lines += pay_after_erasing(study, person.platform_id) + _payouts_to(study, person.platform_id)
    return lines


def _payouts_to(study: Study, platform_id: str) -> list[str]:
    """A line for each payout that erasing would leave without its id. Only the researcher knows if it was paid."""
    lines = []
    for path in sorted((study.folder / PAYOUTS).glob("*.csv")):
        if recognise(path, study.keys) is TableCopy:
            with path.open("rb") as file:
                lines += [
                    f"{path.name} lists {row['amount']} {row['currency']} for them. Erasing strikes "
                    "the id from that file, so pay them now if you have not yet."
                    for row in read_rows(file)
                    if unguard(row["participant"]).casefold() == platform_id.casefold()
                ]
    return lines


def erase_participant(study: Study, person: Person) -> tuple[Beyond, list[str]]:
    """Delete a person's session, answers and ids, and offer their place again. Also returns notes about their pay."""
    removals, notes = Removals(erased={digest(person.observer)} if person.observer else set()), []
    if person.platform_id:
        notes = before_erasing(study, person.platform_id)
        removals.erased_people = {study.keys.erased_name(person.platform_id)}
        with study.database.read() as db:
            removals.unpaid = set(kept_for_payment(db))
        if study.keys.payee(person.platform_id) in removals.unpaid:
            notes.append("When they are paid, erase their id again: it will be in the payout file.")
    study.sweeper.remove(removals, filter(None, (person.observer, person.platform_id)))
    return study.sweeper.sweep(), notes


def describe_beyond(study: Study, beyond: Beyond) -> list[str]:
    """What a removal could not reach, and the researcher must see to."""
    lines = []
    if beyond.downloads:
        times = counted(beyond.downloads, "time")
        lines.append(f"The data were downloaded from the dashboard {times}. Delete those zip files, and download anew.")
    if not study.database.path:
        lines.append("The PostgreSQL server's own backups and write-ahead log are its administrator's to clear.")
    lines += [f"Still held in {path}" for path in beyond.holding]
    lost = "Perhaps still held in the copy that was written to {}, which cannot be found from here."
    return lines + [lost.format(path) for path in beyond.not_found]


def destroy_ids(study: Study, tell: Callable[[str], None]) -> Beyond:
    """Close the study, here and on its platform, and destroy every platform id, its hash and the key of the hashes."""
    with study.database.read() as db:
        at_work, kept = count_in_progress(db, study.settings.enrolment), kept_for_payment(db)
    if study.record().ids_destroyed_at:
        return _sweep_ids(study, kept)
    if at_work:
        raise InputError(
            f"The ids are still needed for {counted(at_work, 'session')} under way. "
            "Close the study, and wait: a session ends when it is finished, or after "
            f"{study.settings.enrolment.idle_minutes:g} minutes without an answer."
        )
    before_destroying_ids(study)
    if study.state() != State.CLOSED:
        try:
            notes = change_state(study, State.CLOSED)
        except InputError as error:
            notes = [str(error)]
        for note in notes:
            tell(note)
    return _sweep_ids(study, kept)


def _sweep_ids(study: Study, kept: dict[str, str]) -> Beyond:
    study.sweeper.remove(Removals(ids_destroyed_at=time.time()), kept.values())
    return study.sweeper.sweep()
