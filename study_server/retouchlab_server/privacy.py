"""Erasing one participant, and destroying everyone's platform ids."""

import dataclasses
import time
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, counted
from retouchlab_server.administration import find_session
from retouchlab_server.exporting.writing import IDS_FILE
from retouchlab_server.keys import new_secret
from retouchlab_server.models import Action, Barred, Event, Participation, State, StudyRecord
from retouchlab_server.places import count_in_progress, release_place
from retouchlab_server.recruiting import hooks
from retouchlab_server.storage.copies import BACKUPS, back_up
from retouchlab_server.study import Study


@dataclass(frozen=True)
class Erasure:
    """What was erased, the files and folders that still hold it, and what that means for payment."""

    observer: str
    backups: list[Path]
    copies: list[Path]
    notes: list[str]


def erase_participant(study: Study, who: str) -> Erasure:
    """Delete a person's session, answers and ids from the database and its files, and offer their place again."""
    with study.database.read() as db:
        session = find_session(db, study, who)
        copies = _written_elsewhere(db, [Action.COPY, Action.EXPORT], since=session.started_at)
    notes = hooks.before_erasing(study, session.person) if session.person else []
    with study.database.write() as db:
        release_place(db, db.get_one(Participation, session.id))
        db.execute(delete(Participation).where(Participation.id == session.id))
        db.add(Event(action=Action.ERASE, detail=session.observer))
    study.database.scrub()
    backups = [path for path in _backups(study) if session.observer.encode() in path.read_bytes()]
    return Erasure(session.observer, backups, copies, notes)


def destroy_ids(study: Study) -> list[Path]:
    """Close the study and destroy every platform id, and its hash. Returns what outside the folder still holds ids.

    The study's own backups hold them too, so one new backup takes their place.
    """
    with study.database.read() as db:
        if at_work := count_in_progress(db, study.settings.enrolment):
            raise InputError(
                f"The ids are still needed for {counted(at_work, 'session')} under way. "
                "Close the study, and wait: a session ends when it is finished, or after "
                f"{study.settings.enrolment.idle_minutes:g} minutes without an answer."
            )
    hooks.before_destroying_ids(study)
    with study.database.write() as db:
        db.execute(
            update(Participation).values(person=None, person_key=None, attempt=None, batch=None, browser_key=None)
        )
        db.execute(delete(Barred))
        db.execute(update(StudyRecord).values(state=State.CLOSED, ids_destroyed_at=time.time()))
        db.add(Event(action=Action.DESTROY_IDS))
        copies = _written_elsewhere(db, [Action.COPY])
        id_files = [folder / IDS_FILE for folder in _written_elsewhere(db, [Action.EXPORT])]
    dataclasses.replace(study.keys, identity=new_secret()).write(study.folder)
    if outdated := _backups(study):
        back_up(study.database, study.folder, "without-ids")
    for path in outdated:
        path.unlink()
    study.database.scrub()
    return copies + [path for path in id_files if path.is_file()]


def _backups(study: Study) -> list[Path]:
    return sorted(path for path in (study.folder / BACKUPS).glob("*") if path.is_file())


def _written_elsewhere(db: Session, actions: list[Action], since: float = 0) -> list[Path]:
    places = db.scalars(select(Event.detail).where(Event.action.in_(actions), Event.at >= since).distinct())
    return sorted(map(Path, places))
