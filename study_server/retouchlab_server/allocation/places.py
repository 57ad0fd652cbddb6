"""Leasing places to sessions. Every function here runs inside `Database.write`, so no two overlap.

A unique column, `Participation.held_place_id`, says who holds a place. A lease expires only when a newcomer needs the
place, so a slow participant keeps theirs for as long as possible.
"""

import time

from sqlalchemy import ColumnElement, Select, and_, exists, func, or_, select, update
from sqlalchemy.orm import Session

from retouchlab_server.settings.tables import Enrolment
from retouchlab_server.storage.models import Pair, Participation, Place, Status

UNSTARTED_MINUTES = 10
IS_RATED = and_(Pair.rated, Pair.retired_at.is_(None))
IS_CALIBRATION = and_(Pair.calibrates, Pair.retired_at.is_(None))
IS_FREE = ~exists().where(Participation.held_place_id == Place.id)
# Built once: every newcomer runs these, and building a query takes longer than running it.
NEXT_FREE = select(Place).where(IS_FREE).order_by(Place.id).limit(1)


def is_expired(limits: Enrolment) -> ColumnElement[bool]:
    """Whether a session has been abandoned. One without a single answer expires soonest."""
    now = time.time()
    return and_(
        Participation.status == Status.ACTIVE,
        or_(
            Participation.last_seen_at < now - 60 * limits.idle_minutes,
            Participation.started_at < now - 60 * limits.max_minutes,
            and_(
                Participation.last_seen_at == Participation.started_at,
                Participation.started_at < now - 60 * UNSTARTED_MINUTES,
            ),
        ),
    )


def has_vacancy(db: Session, limits: Enrolment) -> bool:
    """Whether a newcomer would get a place. This needs only a reading session."""
    return db.scalar(NEXT_FREE) is not None or db.scalar(_longest_expired(limits)) is not None


def quietest_holders(db: Session, count: int) -> dict[str, str]:
    """The observers, by platform attempt, who hold an unfinished place and have been silent longest."""
    holds = (Participation.status == Status.ACTIVE, Participation.held_place_id.is_not(None), Participation.verified)
    query = select(Participation.attempt, Participation.observer).where(*holds).order_by(Participation.last_seen_at)
    return {attempt: observer for attempt, observer in db.execute(query.limit(count)) if attempt}


def vacate_place(db: Session, limits: Enrolment) -> Place | None:
    """A place that nobody holds: an unused one, or else that of the longest-gone dropout."""
    if place := db.scalar(NEXT_FREE):
        return place
    dropout = db.scalar(_longest_expired(limits))
    if dropout is None:
        return None
    dropout.held_place_id = None
    db.flush()
    return db.get(Place, dropout.place_id)


def move_to_arm(db: Session, session: Participation, own: Place, arm: str | None, limits: Enrolment) -> Place:
    """Exchange a session's place for one in an arm that has a vacancy: a free one, if possible."""
    if own.arm == arm:
        return own
    session.held_place_id = None
    place = db.scalar(NEXT_FREE.where(Place.arm == arm))
    if place is None:
        in_arm = Participation.held_place_id.in_(select(Place.id).filter_by(arm=arm))
        waiting = db.scalar(select(Participation).where(in_arm, Participation.arm.is_(None)).limit(1))
        holder = waiting or db.scalars(_longest_expired(limits).where(in_arm)).one()
        place = db.get_one(Place, holder.held_place_id)
        holder.held_place_id = None
        if waiting:
            waiting.place_id = waiting.held_place_id = own.id
        db.flush()
    session.held_place_id = place.id
    return place


def fill_place(db: Session, finisher: Participation) -> None:
    """Give a finisher their place for good, taking it back if it had been offered to someone still at work."""
    if finisher.place_id in (None, finisher.held_place_id):
        return
    holder = db.scalar(select(Participation).where(Participation.held_place_id == finisher.place_id))
    if holder is not None:
        if holder.status == Status.COMPLETED:
            return
        holder.held_place_id = None
        db.flush()
    finisher.held_place_id = finisher.place_id


def release_place(db: Session, session: Participation) -> bool:
    """Free a session's place, unless someone else completed it too, and say whether one became free."""
    place_id, session.held_place_id = session.held_place_id, None
    db.flush()
    if place_id is None:
        return False
    others = select(Participation.id).where(
        Participation.place_id == place_id,
        Participation.id != session.id,
        Participation.status == Status.COMPLETED,
        ~Participation.replaced,
    )
    if heir := db.scalar(others.limit(1)):
        db.execute(update(Participation).filter_by(id=heir).values(held_place_id=place_id))
    return heir is None


def count_in_progress(db: Session, limits: Enrolment, *conditions: ColumnElement[bool]) -> int:
    """Real sessions that are under way."""
    under_way = (Participation.status == Status.ACTIVE, ~Participation.preview, ~is_expired(limits), *conditions)
    return db.scalar(select(func.count()).select_from(Participation).where(*under_way)) or 0


def _longest_expired(limits: Enrolment) -> Select:
    holders = select(Participation).where(is_expired(limits), Participation.held_place_id.is_not(None))
    return holders.order_by(Participation.last_seen_at).limit(1)
