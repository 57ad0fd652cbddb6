"""Withdrawing sessions: their answers go, and what payment needs stays."""

from collections.abc import Iterable

from sqlalchemy import select

from retouchlab_server.storage.models import Participation, Status
from retouchlab_server.study.opening import Study
from retouchlab_server.study.removal.record import Removals, digest

REPLY_SECONDS = 0.5


def withdraw_sessions(study: Study, observers: Iterable[str], *, in_background: bool = False) -> list[str]:
    """Delete these sessions' answers and free their places. Returns the observers who had not withdrawn before.

    The copies in the study's folder are cleared too. What cannot be cleared now is logged, and is tried again when the
    study is next opened. With `in_background`, a participant waits only a moment for that, and a thread goes on trying.
    """
    theirs = (Participation.observer.in_(list(observers)), Participation.status != Status.WITHDRAWN)
    with study.database.read() as db:
        leaving = list(db.scalars(select(Participation.observer).where(*theirs)))
    if leaving:
        study.sweeper.remove(Removals(withdrawn=set(map(digest, leaving))))
        if in_background:
            study.sweeper.sweep_in_background().join(REPLY_SECONDS)
        else:
            study.sweeper.sweep_politely()
    return leaving
