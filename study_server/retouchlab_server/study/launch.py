"""What is checked and planned before a study is served."""

from dataclasses import replace

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.allocation.places import plan_places
from retouchlab_server.allocation.schedule import across_range
from retouchlab_server.settings.file import read_settings
from retouchlab_server.settings.tables import Protocol, Settings
from retouchlab_server.storage.models import Action, Event, Pair, Participation, Place, Status, StudyRecord
from retouchlab_server.study.opening import SETTINGS_FILE, Study
from retouchlab_server.study.photos import check_images
from retouchlab_server.study.summaries import has_ratings
from retouchlab_server.study.texts import Texts


def prepare(study: Study, *, preview_only: bool = False) -> None:
    """Take up changes to the settings, or refuse those that would spoil the ratings already stored."""
    texts = Texts.read(study.folder)
    if not (study.simulated or preview_only) and texts.placeholders():
        raise InputError(
            f"The study cannot open while its texts say [FILL IN ...]: {'; '.join(texts.placeholders())}. Replace each "
            "with your own words. To look at the study first, run `retouchlab serve` with --preview."
        )
    with study.database.read() as db:
        check_images(db, study.folder)
    with study.database.write() as db:
        _take_up_settings(db, study)


def with_current_settings(study: Study) -> Study:
    """The same open study, with study.toml as it is now."""
    return replace(study, settings=read_settings(study.folder / SETTINGS_FILE))


def awaits_restart(study: Study) -> bool:
    """Whether study.toml asks for other places than those that are planned."""
    quota_differs = study.record().planned_quota != study.settings.enrolment.ratings_per_pair
    return quota_differs or study.launch_settings.protocol != study.settings.protocol


def places_wanted(study: Study) -> int:
    """The places still to complete once study.toml is served. This changes nothing."""
    completed = select(Participation.held_place_id).filter_by(status=Status.COMPLETED)
    with study.database.write() as db:
        _take_up_settings(db, study)
        wanted = len(set(db.scalars(select(Place.id))).difference(db.scalars(completed)))
        db.rollback()
    return wanted


def recordable(settings: Settings) -> dict:
    """The settings without the database's address, which may hold a password."""
    return settings.model_dump(mode="json", exclude={"database_url"})


def choose_calibration(db: Session, protocol: Protocol) -> None:
    """Mark the researcher's own calibration pairs, or else ones from the least change to the most."""
    pairs = db.scalars(select(Pair).order_by(Pair.id)).all()
    by_name = {pair.item.casefold(): pair for pair in pairs}
    if unknown := [item for item in protocol.calibration_items if item.casefold() not in by_name]:
        raise InputError(
            f"The calibration list names {listed(unknown)}, but the study's pairs are called "
            f"{listed(pair.item for pair in pairs)}. Correct protocol.calibration_items."
        )
    own = [by_name[item.casefold()] for item in protocol.calibration_items]
    in_use = [pair for pair in pairs if pair.retired_at is None]
    chosen = {pair.id for pair in own or across_range(in_use, protocol.calibration_pairs)}
    for pair in pairs:
        pair.calibrates = pair.id in chosen


def _take_up_settings(db: Session, study: Study) -> None:
    record = db.get_one(StudyRecord, 1)
    launched = Settings.model_validate(record.launch_settings).protocol
    if has_ratings(db):
        _refuse_changes(study, launched)
    else:
        if launched != study.settings.protocol:
            _start_afresh(db, study.settings)
        record.launch_settings = recordable(study.settings)
    if record.planned_quota != study.settings.enrolment.ratings_per_pair:
        db.add(Event(action=Action.SET_QUOTA, detail=str(study.settings.enrolment.ratings_per_pair)))
        plan_places(db, study.settings)


def _start_afresh(db: Session, settings: Settings) -> None:
    """Nobody has rated anything, so sessions begun under the old protocol can simply begin again."""
    db.execute(delete(Participation).where((Participation.status == Status.ACTIVE) | Participation.preview))
    db.execute(update(Participation).values(held_place_id=None))
    choose_calibration(db, settings.protocol)
    plan_places(db, settings)


def _refuse_changes(study: Study, launched: Protocol) -> None:
    then, now = launched.model_dump(mode="json"), study.settings.protocol.model_dump(mode="json")
    if changes := [
        f"protocol.{key} was {then[key]!r} and is now {now[key]!r}" for key in then if then[key] != now[key]
    ]:
        raise InputError(
            f"{study.folder / SETTINGS_FILE}: {'; '.join(changes)}. The study already has ratings, and later ones "
            "would not be comparable. Change it back, or start a new study from this one with "
            "`retouchlab init NEW --from THIS`."
        )
