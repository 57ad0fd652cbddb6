"""A study's folder, opened."""

import atexit
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlalchemy import select

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.places import IS_CALIBRATION
from retouchlab_server.locales import Language
from retouchlab_server.locales.catalogues import usable_language
from retouchlab_server.settings.file import read_settings
from retouchlab_server.settings.tables import Settings
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.folder_lock import FolderLock
from retouchlab_server.storage.models import Action, Event, Pair, State, StudyRecord
from retouchlab_server.storage.opening import URL_VARIABLE, explaining_failures, open_database
from retouchlab_server.study.gitignore import upgrade_gitignore
from retouchlab_server.study.keys import Keys
from retouchlab_server.study.removal.record import copying_lock, editing_record
from retouchlab_server.study.removal.sweeping import Sweeper
from retouchlab_server.study.service_files import hand_back
from retouchlab_server.study.summaries import SessionSummary, summarise_sessions

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)
SETTINGS_FILE = "study.toml"


def is_study(folder: Path | str) -> bool:
    """Whether a path is a study's folder."""
    return (Path(folder) / SETTINGS_FILE).is_file()


def read_folder(folder: Path | str) -> tuple[Path, Settings, Keys]:
    """A study's whole path, settings and secrets, which need no database."""
    if not is_study(folder):
        raise InputError(f"{folder} is not a study: it has no {SETTINGS_FILE}. Make one with `retouchlab init`.")
    folder = Path(folder).resolve()
    settings, keys = read_settings(folder / SETTINGS_FILE), Keys.read(folder)
    _hand_back_at_exit(folder, keys.fingerprint)
    return folder, settings, keys


def database_url(settings: Settings) -> str:
    """The address of the study's PostgreSQL database. It is empty for SQLite."""
    return os.environ.get(URL_VARIABLE) or settings.database_url


@cache
def _hand_back_at_exit(folder: Path, fingerprint: str) -> None:
    """Commands go on writing into the folder after they have closed the study, or have failed to open it."""
    atexit.register(hand_back, folder, fingerprint)


@dataclass(frozen=True)
class Study:
    """A study's settings, secrets and database. Use it in a `with` block to close the database afterwards.

    The methods that return tables import pandas when called, which keeps the server's processes small.
    """

    folder: Path
    settings: Settings
    keys: Keys
    database: Database

    @classmethod
    def open(cls, folder: Path | str, *, move: bool = False) -> Self:
        """Open a study, and bring its database up to date. Only with `move` does it go to an empty PostgreSQL one."""
        folder, settings, keys = read_folder(folder)
        with ExitStack() as opened:
            lock = FolderLock(folder)
            opened.callback(lock.release)
            database = open_database(folder, database_url(settings), keys.fingerprint, move=move)
            opened.callback(database.close)
            upgrade_gitignore(folder)
            with explaining_failures(folder, database_url(settings)):
                Sweeper(folder, database).catch_up()
            opened.pop_all()
        database.on_close.callback(lock.release)
        hand_back(folder, keys.fingerprint)
        return cls(folder, settings, Keys.read(folder), database)  # Catching up may have destroyed a key.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @property
    def secret(self) -> str:
        """The secret behind completion codes and personal links."""
        return self.keys.derive("recruiting")

    @property
    def fingerprint(self) -> str:
        """A public name, by which a running server can be recognised as this study's."""
        return self.keys.fingerprint

    @property
    def sweeper(self) -> Sweeper:
        """What removes people's data from the study and its copies."""
        return Sweeper(self.folder, self.database)

    @contextmanager
    def copying(self, target: Path, action: Action | None = None) -> Iterator[None]:
        """Read data and write them to `target` inside this block, so that a removal will reach or name the copy."""
        target = target.resolve()
        if self.database.read_only:
            log.warning("%s cannot be written to, so a later erasure will not know of %s.", self.folder, target)
            yield
            return
        with copying_lock(self.folder):
            if not target.is_relative_to(self.folder):
                with editing_record(self.folder) as record:  # Noted first: a kill leaves a draft there.
                    record.places.add(str(target))
            yield
        if action:
            with self.database.write() as db:
                db.add(Event(action=action, detail=str(target)))

    @cached_property
    def simulated(self) -> bool:
        """Whether the study was made for simulated observers. This never changes."""
        return self.record().simulated

    @cached_property
    def language(self) -> Language:
        """For what participants read on their platform."""
        return usable_language(self.settings.language, self.folder)

    @property
    def launch_settings(self) -> Settings:
        """The settings that were being served when the first rating was stored."""
        return Settings.model_validate(self.record().launch_settings)

    def served_settings(self) -> Settings:
        """Today's settings with the protocol and design in force, which an edit changes only when the server starts."""
        launched = self.launch_settings
        return self.settings.model_copy(update={"protocol": launched.protocol, "design": launched.design})

    def record(self) -> StudyRecord:
        """The study's own row, as it is now."""
        with self.database.read() as db:
            return db.get_one(StudyRecord, 1)

    def state(self) -> State:
        """Open, paused or closed."""
        return State(self.record().state)

    def sessions(self) -> list[SessionSummary]:
        """Every session but previews, oldest first, with its platform ids."""
        with self.database.read() as db:
            return summarise_sessions(db, self.settings.enrolment)

    def pairs(self) -> "pd.DataFrame":
        """The items being rated, with the further columns of their table.

        Ours are `item`, `group`, `person`, and the originals' paths (`before`, `after`, `mask`). A single image is an
        `after` with no `before`.
        """
        from retouchlab_server.study.data_frames import pairs_frame

        return pairs_frame(self.database, self.folder, self.served_settings())

    def ratings(self) -> "pd.DataFrame":
        """One row per trial and question of each completed session.

        In the paper's design: `observer, item, trial, rating, toggles, response_ms, question`, then the items' further
        columns. Other designs have `arm`, or `first`, `second` and `chosen`, as ratings.csv does.
        """
        from retouchlab_server.study.data_frames import ratings_frame

        return ratings_frame(self.database, self.served_settings())

    def observers(self) -> "pd.DataFrame":
        """One row per session, indexed by observer, without platform ids, comments or other free text."""
        from retouchlab_server.study.data_frames import observers_frame

        return observers_frame(self.sessions(), self.served_settings())

    def stimulus_items(self) -> dict[str, str]:
        """The item behind each image address, as the participant interface gives it (`stimuli/NAME.jpg`)."""
        with self.database.read() as db:
            rows = db.execute(select(Pair.item, Pair.before_stimulus, Pair.after_stimulus))
            return {address: item for item, *addresses in rows for address in addresses if address}

    def calibration_items(self) -> list[str]:
        """The pairs that every participant views first."""
        with self.database.read() as db:
            return list(db.scalars(select(Pair.item).where(IS_CALIBRATION).order_by(Pair.change)))
