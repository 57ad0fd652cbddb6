"""Keeping a study's stored places in step with its items and settings."""

import numpy as np
from sqlalchemy import delete, exists, insert, select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.dividing import largest_size, plan_arm
from retouchlab_server.allocation.feasibility import check_items, check_size, spare_keys
from retouchlab_server.allocation.items import choose_calibration, read_catalogue
from retouchlab_server.allocation.places import IS_FREE
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Action, Event, Kind, Place, StudyRecord


def fit_design(db: Session, settings: Settings) -> Settings:
    """Choose the calibration and refuse what cannot be met. Return the settings, shortened if the items are few.

    A number of trials that was chosen for a design is never changed: it is met, or refused.
    """
    choose_calibration(db, settings.protocol)
    catalogue, protocol = read_catalogue(db, settings), settings.protocol
    check_items(catalogue, protocol)
    n_trials = min(map(len, catalogue.pools.values()))
    if settings.design.is_plain or protocol.trials == Protocol().trials:
        shortened = protocol.fitted_to(n_trials)
        if largest_size(catalogue, protocol.distinct_pairs, spare_keys(catalogue, protocol)) == n_trials:
            protocol = shortened
    check_size(catalogue, protocol)
    shown = len(catalogue.named[Kind.CALIBRATION]) or min(len(catalogue.calibration), n_trials)
    return settings.model_copy(update={"protocol": protocol.model_copy(update={"calibration_pairs": shown})})


def check_added_items(db: Session, settings: Settings) -> None:
    """Refuse new items that break the design. Sessions that retired items have shortened may stay short."""
    catalogue = read_catalogue(db, settings)
    check_items(catalogue, settings.protocol)
    latest = db.scalars(select(Place.trials).order_by(Place.id.desc()).limit(1)).one()
    check_size(catalogue, settings.protocol, least=len(latest))


def plan_places(db: Session, settings: Settings, quota: int | None = None) -> None:
    """Replace the free places with ones that bring every trial to its quota, beside those that are held."""
    db.execute(delete(Place).where(IS_FREE), execution_options={"synchronize_session": False})
    catalogue, protocol, rng = read_catalogue(db, settings), settings.protocol, np.random.default_rng()
    size = largest_size(catalogue, protocol.distinct_pairs, spare_keys(catalogue, protocol))
    if not size:
        raise InputError(
            "That would leave too few items for even one session of this design. Retire a whole level of "
            "design.balance at once, or add items first. To end the study, use `retouchlab close`."
        )
    quota = db.get_one(StudyRecord, 1).planned_quota = quota or settings.enrolment.ratings_per_pair
    has_grown = bool(db.scalar(select(exists().where(Event.action == Action.ADD_PAIRS))))
    for arm in catalogue.pools:
        taken = db.scalars(select(Place.trials).filter_by(arm=arm)).all()
        if places := plan_arm(catalogue, arm, size, quota, taken, rng, has_grown=has_grown):
            db.execute(insert(Place), [{"arm": arm, "trials": place} for place in places])
