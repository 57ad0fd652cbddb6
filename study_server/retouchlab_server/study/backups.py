"""Backing a study up while it is served."""

import secrets
import time
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_unused, copy_folder, new_folder
from retouchlab_server.settings.file import format_settings
from retouchlab_server.storage.copies import BACKUPS, back_up, snapshot
from retouchlab_server.storage.models import Action
from retouchlab_server.storage.opening import SQLITE_FILE
from retouchlab_server.study.opening import SETTINGS_FILE, Study
from retouchlab_server.study.photos import SCRATCH
from retouchlab_server.study.removal.record import REMOVALS, Notice, editing_record, read_record, write_notice


def back_up_database(study: Study) -> Path:
    """Copy the database into the study's own backups folder."""
    with study.copying(study.folder / BACKUPS):
        return back_up(study.database, study.folder, "backup")


def copy_study(study: Study, target: Path) -> None:
    """Make a whole, working copy of a study. It is on SQLite, so that it never writes to the original's database."""
    if target.resolve().is_relative_to(study.folder):
        raise InputError(f"{target} is inside the study. Choose a place outside it, best on another disk.")
    check_unused(target)
    with study.copying(target, Action.COPY), new_folder(target) as draft:
        # The database first: images are written before their rows, so every one that it names will be copied.
        snapshot(study.database, draft / SQLITE_FILE)
        copy_folder(study.folder, draft, leaving_out=(f"{SQLITE_FILE}*", BACKUPS, REMOVALS, f"{SCRATCH}*"))
        if study.settings.database_url:
            settings = study.settings.model_copy(update={"database_url": ""})
            (draft / SETTINGS_FILE).write_text(format_settings(settings), encoding="utf-8")
        _hand_down_record(study, draft)
        write_notice(study.fingerprint, str(target.resolve()), Notice())  # It was meant for an earlier copy there.


def _hand_down_record(study: Study, folder: Path) -> None:
    """Give a copy the removals so far, and the name under which it will learn of later ones."""
    name = secrets.token_hex(16)
    if not study.database.read_only:
        with editing_record(study.folder) as ours:
            ours.copy_names[name] = time.time()
    ours = read_record(study.folder)
    with editing_record(folder) as theirs:
        theirs.copy_name, theirs.removals, theirs.places = name, ours.removals, ours.places
        theirs.asked = 0 if ours.is_done else 1
