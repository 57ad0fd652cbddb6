"""Making a study's folder, and adding pairs to it."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.files import new_folder
from retouchlab_server.images import ImageStore, NewPair
from retouchlab_server.inheritance import DEFAULT_ANCHORS, Inheritance
from retouchlab_server.keys import Keys
from retouchlab_server.launch import choose_calibration, recordable
from retouchlab_server.models import Action, Barred, Event, Place, StudyRecord
from retouchlab_server.places import plan_places
from retouchlab_server.settings import Protocol, Settings
from retouchlab_server.settings_file import format_settings, override_settings
from retouchlab_server.storage.opening import SQLITE_FILE, open_database
from retouchlab_server.storage.schema import new_sqlite
from retouchlab_server.study import SETTINGS_FILE, Study
from retouchlab_server.summaries import has_ratings
from retouchlab_server.texts import DEFAULT_TEXTS, TEXTS

__all__ = ["NewPair", "add_pairs", "create_study"]

PRIVATE_FILES = (
    *("secrets.json", "*.sqlite*", "ids.csv", "comments.csv", "backups/", "payouts/", "removals/"),
    *("*.partial", ".*.draft", ".draft-*/"),
)


def create_study(
    folder: Path,
    pairs: Iterable[NewPair],
    *,
    simulated: bool = False,
    calibration: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    inherit_from: Path | None = None,
    anchors: int = DEFAULT_ANCHORS,
    keep_out: bool = False,
) -> tuple[Study, list[str]]:
    """Make a study, whole or not at all, and return it with notes for the researcher.

    `settings` overrides the defaults, by nested, dotted or bare keys. `calibration` names the pairs to show first.
    A study made with `inherit_from` takes that one's settings, texts and calibration, and `anchors` of its pairs, or
    all of them if `pairs` is empty. With `keep_out`, it refuses everyone who took part there.
    """
    if keep_out and not inherit_from:
        raise InputError("Keeping earlier participants out needs the earlier study: name it with --from.")
    with ExitStack() as stack:
        earlier = Inheritance(stack.enter_context(Study.open(inherit_from))) if inherit_from else None
        wanted = override_settings(earlier.settings() if earlier else Settings(), settings or {})
        if calibration is not None:
            wanted = override_settings(wanted, {"calibration_items": list(calibration)})
        barred = earlier.participants() if earlier and keep_out else []
        draft = stack.enter_context(new_folder(folder))
        store = ImageStore(draft)
        notes: list[str] = []
        for pair in pairs:
            store.add(pair)
        if earlier:
            wanted, notes = earlier.hand_down_pairs(store, wanted, anchors)
        if keep_out:
            notes.append(f"It keeps out {counted(len(barred), 'earlier participant')}.")
        fitted = _fit(wanted, store)
        keys = Keys(identity=earlier.study.keys.identity) if earlier and keep_out else Keys()
        _write_files(draft, fitted, keys, earlier.study.folder / TEXTS if earlier else DEFAULT_TEXTS)
        with closing(new_sqlite(draft / SQLITE_FILE)) as database, database.write() as db:
            record = StudyRecord(fingerprint=keys.fingerprint, simulated=simulated, planned_quota=0)
            record.launch_settings, record.requested_protocol = recordable(fitted), recordable(wanted)["protocol"]
            db.add(record)
            if barred:
                db.execute(insert(Barred), [{"person_key": key} for key in barred])
            store.record(db)
            choose_calibration(db, fitted.protocol)
            plan_places(db, fitted)
            notes += [*_describe_shrinking(wanted.protocol, fitted.protocol), _describe_places(db, fitted)]
        open_database(draft, fitted.database_url, keys.fingerprint).close()  # A bad URL must leave no study behind.
    # Not the environment's URL, which may well be the earlier study's.
    database = open_database(folder.resolve(), fitted.database_url, keys.fingerprint)
    return Study(folder.resolve(), fitted, keys, database), notes


def add_pairs(study: Study, pairs: Iterable[NewPair]) -> list[str]:
    """Add pairs to a study, running or not, and return notes. Sessions under way are not affected."""
    store = ImageStore(study.folder)
    settings = study.served_settings()
    try:
        for pair in pairs:
            store.add(pair)
        with study.database.write() as db:
            store.record(db)
            db.add(Event(action=Action.ADD_PAIRS, detail=listed((pair.item for pair in store.pairs), most=50)))
            if not has_ratings(db):
                choose_calibration(db, settings.protocol)
            plan_places(db, settings)
            return [f"Added {counted(len(store.pairs), 'pair')}.", _describe_places(db, settings)]
    except BaseException:
        store.discard()
        raise


def _fit(settings: Settings, store: ImageStore) -> Settings:
    n_rated = sum(pair.rated for pair in store.pairs)
    if not n_rated:
        raise InputError("A study needs at least one pair of photos.")
    protocol = settings.protocol.fitted_to(n_rated)
    calibration_pairs = len(set(protocol.calibration_items)) or min(protocol.calibration_pairs, len(store.pairs))
    return settings.model_copy(
        update={"protocol": protocol.model_copy(update={"calibration_pairs": calibration_pairs})}
    )


def _write_files(folder: Path, settings: Settings, keys: Keys, texts: Path) -> None:
    if settings.database_url:
        (folder / SETTINGS_FILE).touch(mode=0o600)
    (folder / SETTINGS_FILE).write_text(format_settings(settings), encoding="utf-8")
    (folder / ".gitignore").write_text("\n".join(PRIVATE_FILES) + "\n", encoding="utf-8")
    shutil.copytree(texts, folder / TEXTS, copy_function=shutil.copyfile)
    keys.write(folder)


def _describe_shrinking(wanted: Protocol, fitted: Protocol) -> list[str]:
    notes = []
    if fitted.trials != wanted.trials:
        notes.append(
            f"There are too few pairs for {wanted.distinct_pairs} different ones in a session, so it has "
            f"{counted(fitted.trials, 'trial')} in place of {wanted.trials}: {counted(fitted.distinct_pairs, 'pair')}, "
            f"{fitted.repeated_pairs} of them shown {fitted.showings} times."
        )
    if fitted.calibration_pairs != wanted.calibration_pairs and not fitted.calibration_items:
        shown = counted(fitted.calibration_pairs, "pair")
        notes.append(f"Calibration shows all {shown}, in place of {wanted.calibration_pairs}.")
    return notes


def _describe_places(db: Session, settings: Settings) -> str:
    places = db.scalar(select(func.count()).select_from(Place)) or 0
    quota = counted(settings.enrolment.ratings_per_pair, "rating")
    return f"The study needs {counted(places, 'observer')} in all, for {quota} of each pair."
