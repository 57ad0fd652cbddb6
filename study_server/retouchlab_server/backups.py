"""Backing a study up while it is served."""

import shutil
from pathlib import Path

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import new_folder
from retouchlab_server.models import Action, Event
from retouchlab_server.settings_file import format_settings
from retouchlab_server.storage.copies import BACKUPS, back_up, snapshot
from retouchlab_server.storage.opening import SQLITE_FILE
from retouchlab_server.study import SETTINGS_FILE, Study


def back_up_database(study: Study) -> Path:
    """Copy the database into the study's own backups folder."""
    return back_up(study.database, study.folder, "backup")


def copy_study(study: Study, target: Path) -> None:
    """Make a whole, working copy of a study. It is on SQLite, so that it never writes to the original's database."""
    if target.resolve().is_relative_to(study.folder):
        raise InputError(f"{target} is inside the study. Choose a place outside it, best on another disk.")
    with new_folder(target) as draft:
        # The database first: images are written before their rows, so every one that it names will be copied.
        snapshot(study.database, draft / SQLITE_FILE)
        shutil.copytree(
            study.folder, draft, ignore=shutil.ignore_patterns(f"{SQLITE_FILE}*", BACKUPS), dirs_exist_ok=True
        )
        if study.settings.database_url:
            settings = study.settings.model_copy(update={"database_url": ""})
            (draft / SETTINGS_FILE).write_text(format_settings(settings), encoding="utf-8")
    with study.database.write() as db:
        db.add(Event(action=Action.COPY, detail=str(target.resolve())))
