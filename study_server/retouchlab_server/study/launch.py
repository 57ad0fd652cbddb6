"""What is checked and planned before a study is served."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError
from retouchlab_server.settings.file import read_settings
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.models import Action, Event, Participation, Place, Status, StudyRecord
from retouchlab_server.study.items import check_versions
from retouchlab_server.study.opening import SETTINGS_FILE, Study
from retouchlab_server.study.photos import check_images
from retouchlab_server.study.summaries import has_ratings
from retouchlab_server.study.texts import Texts
from retouchlab_server.study.wording import check_wording

FIXED_TABLES = ("protocol", "design")


def prepare(study: Study, *, preview_only: bool = False) -> None:
    """Take up changes to the settings, or refuse those that would spoil the ratings already stored."""
    with study.database.read() as db:
        has_begun = has_ratings(db)
    check_wording(study.folder, study.settings, has_begun=has_begun, is_rehearsal=study.simulated or preview_only)
    texts = Texts.read(study.folder, study.settings.design.arms)
    if not (study.simulated or preview_only):
        refuse_placeholders(texts)
    with study.database.read() as db:
        check_images(db, study.folder)
    with study.database.write() as db:
        _take_up_settings(db, study)


def refuse_placeholders(texts: Texts) -> None:
    if texts.placeholders():
        raise InputError(
            f"The study cannot open while its texts say [FILL IN ...]: {'; '.join(texts.placeholders())}. Replace each "
            "with your own words. To look at the study first, run `retouchlab serve` with --preview."
        )


def what_is_served(study: Study) -> dict[str, object]:
    """What a server reads only when it starts: each setting by its full name, and the hash of each text."""
    texts = Texts.read(study.folder, study.settings.design.arms)
    hashes = {text.path.name: text.sha256 for text in (texts.consent, texts.instructions, texts.debrief)}
    hashes |= {text.path.name: text.sha256 for text in texts.arms.values()}
    hashes["the translation"] = hashlib.sha256(repr(sorted(study.language.messages.items())).encode()).hexdigest()
    return dict(_flattened(recordable(study.settings))) | hashes


def _flattened(table: dict, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def with_current_settings(study: Study) -> Study:
    """The same open study, with study.toml as it is now."""
    return replace(study, settings=read_settings(study.folder / SETTINGS_FILE))


def awaits_restart(study: Study) -> bool:
    """Whether study.toml asks for other places than those that are planned."""
    quota_differs = study.record().planned_quota != study.settings.enrolment.ratings_per_pair
    return quota_differs or fixed_tables(study.launch_settings) != fixed_tables(study.settings)


def places_wanted(study: Study) -> int:
    """The places still to complete once study.toml is served. This changes nothing."""
    completed = select(Participation.held_place_id).filter_by(status=Status.COMPLETED)
    with study.database.write() as db:
        _take_up_settings(db, study)
        wanted = len(set(db.scalars(select(Place.id))).difference(db.scalars(completed)))
        db.rollback()
    return wanted


def fixed_tables(settings: Settings) -> dict[str, dict]:
    """The settings that cannot change once there are ratings."""
    return settings.model_dump(mode="json", include=set(FIXED_TABLES))


def recordable(settings: Settings) -> dict:
    """The settings without the database's address, which may hold a password."""
    return settings.model_dump(mode="json", exclude={"database_url"})


def _take_up_settings(db: Session, study: Study) -> None:
    # Imported here, so that a server process never loads NumPy.
    from retouchlab_server.allocation.planning import check_changed_design, plan_places

    record = db.get_one(StudyRecord, 1)
    launched = fixed_tables(Settings.model_validate(record.launch_settings))
    if has_ratings(db):
        _refuse_changes(study, launched)
    else:
        if launched != fixed_tables(study.settings):
            _end_sessions(db)
            check_changed_design(db, study.settings)
            check_versions(db, study.settings.design)
            plan_places(db, study.settings)
        record.launch_settings = recordable(study.settings)
    if record.planned_quota != study.settings.enrolment.ratings_per_pair:
        db.add(Event(action=Action.SET_QUOTA, detail=str(study.settings.enrolment.ratings_per_pair)))
        plan_places(db, study.settings)


def _end_sessions(db: Session) -> None:
    """Nobody has rated anything, so sessions begun under the old protocol can simply begin again."""
    db.execute(delete(Participation).where((Participation.status == Status.ACTIVE) | Participation.preview))
    db.execute(update(Participation).values(held_place_id=None))


def _refuse_changes(study: Study, launched: dict[str, dict]) -> None:
    now = fixed_tables(study.settings)
    if changes := [
        f"{table}.{key} was {value!r} and is now {now[table][key]!r}"
        for table, then in launched.items()
        for key, value in then.items()
        if value != now[table][key]
    ]:
        raise InputError(
            f"{study.folder / SETTINGS_FILE}: {'; '.join(changes)}. The study already has ratings, and later ones "
            "would not be comparable. Change it back, or start a new study from this one with "
            "`retouchlab init NEW --from THIS`."
        )
