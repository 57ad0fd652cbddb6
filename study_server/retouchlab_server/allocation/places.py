"""Leasing places to sessions. Every function here runs inside `Database.write`, so no two overlap.

A unique column, `Participation.held_place_id`, says who holds a place. A lease expires only when a newcomer needs the
place, so a slow participant keeps theirs for as long as possible.
"""

import time
from random import Random

from sqlalchemy import ColumnElement, Select, and_, delete, exists, func, insert, or_, select, update
from sqlalchemy.orm import Session

from retouchlab_server.settings.tables import Enrolment, Settings
from retouchlab_server.storage.models import Pair, Participation, Place, Status, StudyRecord

UNSTARTED_MINUTES = 10
IS_RATED = and_(Pair.rated, Pair.retired_at.is_(None))
IS_CALIBRATION = and_(Pair.calibrates, Pair.retired_at.is_(None))
IS_FREE = ~exists().where(Participation.held_place_id == Place.id)
# Built once: every newcomer runs these, and building a query takes longer than running it.
NEXT_FREE = select(Place).where(IS_FREE).order_by(Place.id).limit(1)
UNRATED_PAIRS = select(Pair.id).where(~IS_RATED)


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


def pairs_to_rate(db: Session, place: Place | None, size: int, rng: Random) -> list[int]:
    """A place's pairs, with others standing in for any that were retired. A preview has no place."""
    pairs = list({pair for (pair,) in place.trials}.difference(db.scalars(UNRATED_PAIRS))) if place else []
    if len(pairs) < size:
        others = list(db.scalars(select(Pair.id).where(Pair.id.not_in(pairs), IS_RATED)))
        pairs += rng.sample(others, min(size - len(pairs), len(others)))
    return pairs


def plan_places(db: Session, settings: Settings) -> None:
    """Replace the free places with ones that bring every pair to its quota, beside those that are held."""
    # Imported here, so that a server process never loads NumPy.
    import numpy as np

    from retouchlab_server.allocation.dividing import design_places

    db.execute(delete(Place).where(IS_FREE), execution_options={"synchronize_session": False})
    pair_ids = list(db.scalars(select(Pair.id).where(IS_RATED).order_by(Pair.id)))
    index = {pair_id: number for number, pair_id in enumerate(pair_ids)}
    taken = [[index[pair] for (pair,) in held if pair in index] for held in db.scalars(select(Place.trials))]
    size, quota = min(settings.protocol.distinct_pairs, len(pair_ids)), settings.enrolment.ratings_per_pair
    if places := design_places(len(pair_ids), size, quota, taken, np.random.default_rng()):
        db.execute(insert(Place), [{"trials": [[pair_ids[number]] for number in place]} for place in places])
    db.get_one(StudyRecord, 1).planned_quota = quota


def count_in_progress(db: Session, limits: Enrolment, *conditions: ColumnElement[bool]) -> int:
    """Real sessions that are under way."""
    under_way = (Participation.status == Status.ACTIVE, ~Participation.preview, ~is_expired(limits), *conditions)
    return db.scalar(select(func.count()).select_from(Participation).where(*under_way)) or 0


def _longest_expired(limits: Enrolment) -> Select:
    holders = select(Participation).where(is_expired(limits), Participation.held_place_id.is_not(None))
    return holders.order_by(Participation.last_seen_at).limit(1)
