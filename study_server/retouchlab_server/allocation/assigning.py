"""Giving a session its arm, its place there and its steps. All of it runs inside `Database.write`."""

from random import Random

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from retouchlab_server.allocation.blocks import draw_arm
from retouchlab_server.allocation.catalogue import Catalogue, Trial
from retouchlab_server.allocation.items import EDITION, read_catalogue
from retouchlab_server.allocation.places import is_expired, move_to_arm, vacate_place
from retouchlab_server.allocation.schedule import schedule
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Kind, Participation, Place, Step, StudyRecord

PLACES_BY_ARM = select(Place.arm, func.count()).group_by(Place.arm)


class Assigner:
    """`secret` conceals the lengths of the random blocks."""

    def __init__(self, db: Session, settings: Settings, secret: str) -> None:
        self._settings, self._secret, self._rng = settings, secret, Random()
        self._edition, self._catalogue = db.execute(EDITION).one(), read_catalogue(db, settings)

    def assign(self, db: Session, session: Participation) -> None:
        """Decide what a session is to see, and store it. Any place that it holds so far has only kept room for it."""
        if (edition := db.execute(EDITION).one()) != self._edition:
            self._edition, self._catalogue = edition, read_catalogue(db, self._settings)
        own = None if session.preview else self._own_place(db, session)
        session.arm, trials = own or self._copy_of_any_place(db, self._catalogue)
        steps = schedule(self._settings.protocol, self._catalogue, session.arm, trials, self._rng)
        session.n_calibration = sum(step.kind in (Kind.CALIBRATION, Kind.PRACTICE) for step in steps)
        session.n_steps = len(steps)
        db.add(session)
        db.flush()
        rows = [step.row(session.id, position) for position, step in enumerate(steps, 1)]
        db.connection().execute(insert(Step), rows)

    def _own_place(self, db: Session, session: Participation) -> tuple[str | None, list[Trial]] | None:
        """None for someone who was so slow to start that the study has filled."""
        limits = self._settings.enrolment
        while place := db.get(Place, session.held_place_id) if session.held_place_id else vacate_place(db, limits):
            session.held_place_id = place.id
            if self._settings.design.arms:
                place = move_to_arm(db, session, place, self._draw_arm(db), limits)
            session.place_id = place.id
            trials = self._catalogue.mended(place.arm, place.trials, self._rng)
            if len(trials) == len(place.trials):
                return place.arm, trials
            session.place_id = session.held_place_id = None
            self._plan_again(db)
        session.place_id = None
        return None

    def _draw_arm(self, db: Session) -> str | None:
        is_at_work = (Participation.held_place_id.is_not(None), Participation.arm.is_not(None))
        query = select(Participation.arm, func.count()).where(*is_at_work, ~is_expired(self._settings.enrolment))
        places = dict(db.execute(PLACES_BY_ARM).all())
        filled = dict.fromkeys(places, 0) | dict(db.execute(query.group_by(Participation.arm)).all())
        return draw_arm(places, filled, self._secret, self._rng)

    def _plan_again(self, db: Session) -> None:
        """For a dropout's place that lost an item, when the design allows no stand-in."""
        # Imported here, because nothing else in a server process needs NumPy.
        from retouchlab_server.allocation.planning import plan_places

        db.flush()
        plan_places(db, self._settings, db.get_one(StudyRecord, 1).planned_quota)
        # SQLite gives the new places the ids of the deleted ones.
        db.expire_all()

    def _copy_of_any_place(self, db: Session, catalogue: Catalogue) -> tuple[str | None, list[Trial]]:
        arm = self._rng.choice([arm for arm, pool in catalogue.pools.items() if pool])
        place = db.get_one(Place, self._rng.choice(db.scalars(select(Place.id).filter_by(arm=arm)).all()))
        return arm, catalogue.mended(arm, place.trials, self._rng)
