"""Withdrawing sessions: their answers go, and what payment needs stays."""

from collections.abc import Iterable

from sqlalchemy import delete, select

from retouchlab_server.models import Participation, Status, Step
from retouchlab_server.places import release_place
from retouchlab_server.study import Study


def withdraw_sessions(study: Study, observers: Iterable[str], *, in_background: bool = False) -> list[str]:
    """Delete these sessions' answers and free their places. Returns the observers who had not withdrawn before."""
    theirs = (Participation.observer.in_(list(observers)), Participation.status != Status.WITHDRAWN)
    with study.database.write() as db:
        sessions = db.scalars(select(Participation).where(*theirs)).all()
        for session in sessions:
            release_place(db, session)
            session.status, session.answers, session.comment = Status.WITHDRAWN, {}, ""
            db.execute(delete(Step).where(Step.session_id == session.id))
        return [session.observer for session in sessions]
