"""Keeping a study's stored places in step with its items and settings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import delete, exists, insert, select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.catalogue import Item
from retouchlab_server.allocation.dividing import largest_size, plan_arm
from retouchlab_server.allocation.feasibility import check_items, check_size, fit_protocol, spare_keys
from retouchlab_server.allocation.items import catalogue_of, check_names, choose_calibration, read_catalogue
from retouchlab_server.allocation.places import IS_FREE
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Action, Event, Place, StudyRecord


def fit_design(db: Session, settings: Settings) -> Settings:
    """Choose the calibration and refuse what cannot be met. Return the settings, shortened if the items are few."""
    choose_calibration(db, settings.protocol)
    return settings.model_copy(update={"protocol": fit_protocol(read_catalogue(db, settings), settings.protocol)})


def check_changed_design(db: Session, settings: Settings) -> None:
    """Like `fit_design`, for a study.toml that exists: a design is served as it is written there, or not at all."""
    fit_design(db, settings)
    if not settings.design.is_plain:
        check_size(read_catalogue(db, settings), settings.protocol)


def check_table(items: Sequence[Item], settings: Settings) -> None:
    """Refuse at once what `fit_design` would refuse after all the photos had been prepared."""
    check_names([item.name for item in items], settings.protocol)
    rated = [item for item in catalogue_of(items, settings).items.values() if item.rated]
    # Only the number of calibration items matters here.
    marked = {item.id for item in rated[: settings.protocol.calibration_pairs]}
    items = [replace(item, calibrates=item.id in marked) for item in items]
    fit_protocol(catalogue_of(items, settings), settings.protocol)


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
