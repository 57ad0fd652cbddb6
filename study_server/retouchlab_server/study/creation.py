"""Making a study's folder, and adding pairs to it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.files import copy_folder, new_folder
from retouchlab_inputs.options import refuse_options
from retouchlab_server.allocation.description import describe_design
from retouchlab_server.allocation.items import choose_calibration
from retouchlab_server.allocation.places import IS_CALIBRATION
from retouchlab_server.allocation.planning import check_added_items, fit_design, plan_places
from retouchlab_server.settings.design import Design
from retouchlab_server.settings.file import format_settings, override_settings, translate_settings, with_full_keys
from retouchlab_server.settings.tables import Protocol, Settings
from retouchlab_server.storage.models import Action, Barred, Event, Pair, StudyRecord
from retouchlab_server.storage.opening import SQLITE_FILE, open_database
from retouchlab_server.storage.schema import new_sqlite
from retouchlab_server.study.gitignore import PRIVATE_IN_STUDY, ignore
from retouchlab_server.study.inheritance import DEFAULT_ANCHORS, Inheritance
from retouchlab_server.study.items import check_versions, describe_renaming, item_noun
from retouchlab_server.study.keys import Keys
from retouchlab_server.study.launch import recordable
from retouchlab_server.study.opening import SETTINGS_FILE, Study
from retouchlab_server.study.photos import ImageStore, NewPair
from retouchlab_server.study.summaries import has_ratings
from retouchlab_server.study.texts import TEXTS, draft_arm_instructions
from retouchlab_server.study.wording import describe_language, write_default_texts

__all__ = ["NewPair", "add_pairs", "create_study"]


def create_study(
    folder: Path,
    pairs: Iterable[NewPair],
    *,
    simulated: bool = False,
    calibration: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    inherit_from: Path | None = None,
    anchors: int | None = None,
    keep_out: bool = False,
    max_side: int | None = None,
    regions: str | None = None,
    preface: str = "",
) -> tuple[Study, list[str]]:
    """Make a study, whole or not at all, and return it with notes for the researcher.

    `settings` overrides the defaults, by nested, dotted or bare keys. `calibration` names the pairs to show first.
    A study made with `inherit_from` takes that one's settings, texts and calibration, and `anchors` of its pairs, or
    all of them if `pairs` is empty. With `keep_out`, it refuses everyone who took part there. `max_side` and
    `regions` are kept on record, for preparing later pairs. `preface` is a comment to head study.toml.
    """
    if not inherit_from:
        refuse_options("no earlier study is named with --from", anchors=anchors, keep_out=keep_out)
    if anchors is not None and anchors < 0:
        raise InputError(f"--anchors counts pairs, so it cannot be {anchors}.")
    if with_full_keys(settings or {}).keys() & {"protocol.calibration_items", "protocol.calibration_pairs"}:
        refuse_options("the settings choose the calibration too", calibration=calibration)
    with ExitStack() as stack:
        earlier = Inheritance(stack.enter_context(Study.open(inherit_from))) if inherit_from else None
        wanted = override_settings(earlier.settings() if earlier else Settings(), settings or {})
        wanted = translate_settings(wanted, earlier.study.folder if earlier else None)
        if calibration is not None:
            wanted = override_settings(wanted, {"calibration_items": list(calibration)})
        barred = earlier.participants() if earlier and keep_out else []
        draft = stack.enter_context(new_folder(folder))
        store = stack.enter_context(ImageStore(draft))
        notes: list[str] = []
        for pair in pairs:
            store.add(pair)
        if earlier:
            wanted, notes = earlier.hand_down_pairs(store, wanted, DEFAULT_ANCHORS if anchors is None else anchors)
        if keep_out:
            notes.append(f"It keeps out {counted(len(barred), 'earlier participant')}.")
        if not any(pair.rated for pair in store.pairs):
            raise InputError("A study needs at least one pair of photos.")
        keys = Keys(identity=earlier.study.keys.identity) if earlier and keep_out else Keys()
        with closing(new_sqlite(draft / SQLITE_FILE)) as database, database.write() as db:
            store.record(db)
            fitted = fit_design(db, wanted)
            record = StudyRecord(fingerprint=keys.fingerprint, simulated=simulated, planned_quota=0)
            record.launch_settings, record.requested_protocol = recordable(fitted), recordable(wanted)["protocol"]
            record.max_side, record.regions = max_side, regions
            db.add(record)
            if barred:
                db.execute(insert(Barred), [{"person_key": key} for key in barred])
            check_versions(db, fitted.design)
            notes += describe_renaming(store.pairs, fitted.protocol)
            plan_places(db, fitted)
            notes += [
                *_describe_shrinking(wanted.protocol, fitted.protocol, fitted.design),
                *describe_design(db, fitted),
            ]
        _write_files(draft, fitted, preface, keys, earlier.study.folder / TEXTS if earlier else None)
        notes += describe_language(fitted.language)
        if drafts := [f"{TEXTS}/{path.name}" for path in draft_arm_instructions(draft, fitted.design.arms)]:
            notes.append(f"Write the arms' own instructions in {listed(drafts)}.")
        # Still in the draft, because a bad URL must leave no study behind.
        open_database(draft, fitted.database_url, keys.fingerprint, move=True).close()
    # Not the environment's URL, which may well be the earlier study's.
    database = open_database(folder.resolve(), fitted.database_url, keys.fingerprint)
    return Study(folder.resolve(), fitted, keys, database), notes


def add_pairs(study: Study, pairs: Iterable[NewPair]) -> list[str]:
    """Add pairs to a study, running or not, and return notes. Sessions under way are not affected.

    Pairs that it has already are passed over, but their originals are restored if they are damaged.
    """
    settings = study.served_settings()
    with ImageStore(study.folder) as store:
        offered = [store.add(pair) for pair in pairs]
        with study.database.write() as db:
            restored = store.record(db)
            repeats = listed(pair.item for pair in offered if pair.id is None)
            if not (store.pairs or store.extended or restored):
                raise InputError(f"The study has these pairs already: {repeats}. Nothing was added.")
            notes = [f"Added {counted(len(store.pairs), item_noun(settings))}."]
            if repeats:
                notes.append(f"In the study already: {repeats}.")
            if restored:
                notes.append(f"Restored {counted(len(restored), 'original')} that had been lost or damaged.")
            if store.extended:
                notes.append(f"Added further columns to {len(store.extended):,} of them.")
            check_versions(db, settings.design)
            notes += describe_renaming([*store.pairs, *store.extended], settings.protocol)
            if store.pairs:
                db.add(Event(action=Action.ADD_PAIRS, detail=listed((pair.item for pair in store.pairs), most=50)))
                notes += [] if has_ratings(db) else _renew_calibration(db, settings.protocol)
                check_added_items(db, settings)
                plan_places(db, settings)
            return [*notes, *describe_design(db, settings)]


def _renew_calibration(db: Session, protocol: Protocol) -> list[str]:
    query = select(Pair.item).where(IS_CALIBRATION)
    old = set(db.scalars(query))
    choose_calibration(db, protocol)
    new = set(db.scalars(query))
    if new == old:
        return []
    gained, lost = (listed(sorted(items)) or "none" for items in (new - old, old - new))
    return [f"Nobody has rated yet, so the calibration set was chosen afresh. Now in it: {gained}. No longer: {lost}."]


def _write_files(folder: Path, settings: Settings, preface: str, keys: Keys, texts: Path | None) -> None:
    if settings.database_url:
        (folder / SETTINGS_FILE).touch(mode=0o600)
    (folder / SETTINGS_FILE).write_text(f"{preface}\n{format_settings(settings)}".lstrip(), encoding="utf-8")
    ignore(folder, PRIVATE_IN_STUDY)
    if texts:
        copy_folder(texts, folder / TEXTS)
    write_default_texts(folder, settings, is_new=True)
    keys.write(folder)


def _describe_shrinking(wanted: Protocol, fitted: Protocol, design: Design) -> list[str]:
    notes = []
    if fitted.trials != wanted.trials:
        repeats = f", with {counted(fitted.repeated_pairs, 'item')} shown {fitted.showings} times"
        cause = "There are too few items for" if design.is_plain else "These items and this design do not allow"
        notes.append(
            f"{cause} {wanted.distinct_pairs} different trials in a session, so it has "
            f"{counted(fitted.trials, 'trial')} in place of {wanted.trials}{repeats if fitted.repeated_pairs else ''}."
        )
    if fitted.calibration_pairs != wanted.calibration_pairs and not fitted.calibration_items:
        shown = counted(fitted.calibration_pairs, "pair")
        notes.append(f"Calibration shows all {shown}, in place of {wanted.calibration_pairs}.")
    return notes
