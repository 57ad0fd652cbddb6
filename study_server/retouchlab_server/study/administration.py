"""What a researcher does to a running study. Each change is logged in the study's events."""

import time
from collections.abc import Iterable

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.allocation.places import IS_RATED, release_place
from retouchlab_server.storage.models import Action, Event, Kind, Pair, Participation, State, Status, Step, StudyRecord
from retouchlab_server.study.opening import Study
from retouchlab_server.study.summaries import IS_COMPLETED


def set_state(study: Study, state: State | str) -> None:
    """Open, pause or close the study to newcomers. Those who have begun can still finish."""
    with study.database.write() as db:
        record = db.get_one(StudyRecord, 1)
        if record.ids_destroyed_at and state != State.CLOSED:
            raise InputError(
                "This study's ids were destroyed, so it could not tell who has taken part already. "
                "Start a follow-up with `retouchlab init NEW --from THIS`."
            )
        if record.state != state:
            record.state = State(state)
            db.add(Event(action=Action.SET_STATE, detail=state))


def release_lease(study: Study, observer: str) -> bool:
    """Offer an unfinished session's place to others at once, and say whether it held one. It can still finish."""
    with study.database.write() as db:
        session = db.scalar(select(Participation).filter_by(observer=observer, status=Status.ACTIVE))
        if session is None or session.held_place_id is None:
            return False
        release_place(db, session)
        return True


def reopen_places(study: Study, observers: Iterable[str]) -> list[str]:
    """Offer these observers' completed places again, and return those whose place became free. Their ratings stay."""
    with study.database.write() as db:
        query = select(Participation).where(IS_COMPLETED, ~Participation.replaced)
        sessions = db.scalars(query.where(Participation.observer.in_(list(observers)))).all()
        freed = []
        for session in sessions:
            session.replaced = True
            if release_place(db, session):
                freed.append(session.observer)
            db.add(Event(action=Action.REOPEN_PLACE, detail=session.observer))
        return freed


def retire_pairs(study: Study, items: Iterable[str], reason: str) -> None:
    """Stop giving out these pairs, and leave their ratings out of the analysis. Nothing is deleted."""
    # Imported here, so that a server process never loads NumPy.
    from retouchlab_server.allocation.planning import plan_places

    if not reason.strip():
        raise InputError("Give the reason for retiring a pair: it is kept in the study's log.")
    settings = study.served_settings()
    with study.database.write() as db:
        for pair in find_pairs(db, items):
            if pair.retired_at is None:
                pair.retired_at, pair.retired_reason = time.time(), reason.strip()
                db.add(Event(action=Action.RETIRE_PAIR, detail=f"{pair.item}: {pair.retired_reason}"))
        if not db.scalar(select(func.count()).select_from(Pair).where(IS_RATED)):
            raise InputError("That would leave no pair to rate. To end the study, use `retouchlab close`.")
        plan_places(db, settings)


def find_pairs(db: Session, items: Iterable[str]) -> list[Pair]:
    """The items with these names, in any letter case."""
    known = dict(db.execute(select(Pair.item, Pair.id).order_by(Pair.id)).all())
    folded, pairs = {name.casefold(): number for name, number in known.items()}, []
    for item in items:
        if (number := known.get(item) or folded.get(item.strip().casefold())) is None:
            raise InputError(f"The study has no pair called {item}. Its pairs are {listed(known)}.")
        pairs.append(db.get_one(Pair, number))
    return pairs


def count_ratings(db: Session, pair: Pair) -> int:
    """The first ratings that completed sessions gave an item, alone or beside another."""
    shows_it = or_(Step.pair_id == pair.id, Step.second_pair_id == pair.id)
    query = select(func.count()).select_from(Step).join(Participation)
    return db.scalar(query.where(IS_COMPLETED, Step.kind == Kind.RATING, shows_it)) or 0


def find_session(db: Session, study: Study, who: str) -> Participation:
    """The session of an observer code or a platform id."""
    is_theirs = or_(Participation.observer == who.strip(), Participation.person_key == study.keys.person_key(who))
    session = db.scalar(select(Participation).where(is_theirs))
    if session is None:
        raise InputError(
            f"No session belongs to {who}. Give a platform id, or an observer code such as obs-1a2b3c4d5e6f."
        )
    return session
