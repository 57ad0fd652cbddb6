"""A session after it has begun: where it stands, and the ways in which it ends."""

import time

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation.places import fill_place, release_place
from retouchlab_server.participants.messages import Refusal
from retouchlab_server.storage.models import Participation, Response, Status
from retouchlab_server.study import Study
from retouchlab_server.study.withdrawal import withdraw_sessions

SESSION = select(Participation).where(Participation.observer == bindparam("observer"))
SAVED = select(Response.position).where(Response.session_id == bindparam("id")).order_by(Response.position)


def load_session(db: Session, observer: str) -> Participation:
    """The session that a token stands for."""
    session = db.scalar(SESSION, {"observer": observer})
    if session is None:
        raise Refusal("no_session")
    return session


def saved_positions(db: Session, session: Participation) -> list[int]:
    """The steps whose answers are stored."""
    return list(db.scalars(SAVED, {"id": session.id}))


def finish(study: Study, observer: str) -> Participation:
    """Complete a session, if every step is stored. Doing so again changes nothing."""
    with study.database.write() as db:
        session = load_session(db, observer)
        if session.status == Status.ACTIVE:
            if not _is_whole(db, session):
                raise Refusal("incomplete")
            _complete(db, session)
        return session


def quit_session(study: Study, observer: str, *, withdraw: bool) -> Participation:
    """Leave the study. Withdrawing, which can also follow completion, deletes everything that was answered."""
    with study.database.write() as db:
        session = load_session(db, observer)
        if session.status == Status.ACTIVE and _is_whole(db, session):
            _complete(db, session)
        if session.status == Status.ACTIVE and not withdraw:
            release_place(db, session)
            session.status = Status.QUIT
    if withdraw:
        withdraw_sessions(study, [observer], in_background=True)
    with study.database.read() as db:
        return load_session(db, observer)


def discard_preview(study: Study, observer: str) -> None:
    """Delete a session with its steps and answers, if it is a preview."""
    with study.database.write() as db:
        db.execute(delete(Participation).filter_by(observer=observer, preview=True))


def _is_whole(db: Session, session: Participation) -> bool:
    return 0 < session.n_steps == len(saved_positions(db, session))


def _complete(db: Session, session: Participation) -> None:
    session.status, session.completed_at = Status.COMPLETED, time.time()
    fill_place(db, session)
