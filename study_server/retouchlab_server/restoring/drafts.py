"""A checked and migrated copy of a backup."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.copies import BACKUPS, backups_in, damage_in
from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Base, Pair, Participation, Response
from retouchlab_server.storage.opening import SQLITE_FILE, owner_of
from retouchlab_server.storage.schema import migrate
from retouchlab_server.study.summaries import retired_items


class Unusable(InputError):
    """A database that is damaged, or holds no study."""


@dataclass(frozen=True)
class Contents:
    """How much a database holds, previews aside."""

    sessions: int
    answers: int
    pairs: int
    retired: list[str]


def contents_of(database: Database) -> Contents:
    """Count every table, which fails if one is missing."""
    real = ~Participation.preview
    with database.read() as db:
        counts = {
            table.name: db.scalar(select(func.count()).select_from(table)) for table in Base.metadata.sorted_tables
        }
        sessions = db.scalar(select(func.count()).where(real))
        answers = db.scalar(
            select(func.count()).join_from(Response, Participation, Response.session_id == Participation.id).where(real)
        )
        return Contents(sessions or 0, answers or 0, counts[Pair.__tablename__] or 0, list(retired_items(db)))


def make_draft(source: Path, draft: Path, fingerprint: str) -> Contents:
    """Copy an SQLite file that nobody has open, check the copy, and bring it up to date. The file is not changed."""
    for end in ("", "-wal", "-shm", "-journal"):
        Path(f"{draft}{end}").unlink(missing_ok=True)
    for end in ("", "-wal", "-journal"):
        if Path(f"{source}{end}").exists():
            Path(f"{draft}{end}").touch(mode=0o600)
            shutil.copyfile(f"{source}{end}", f"{draft}{end}")
    if not draft.stat().st_size:
        raise Unusable("it is empty")
    try:
        with closing(Database(draft)) as database:
            with database.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=DELETE")  # This folds the log into the file.
            if damage := damage_in(draft):
                raise Unusable(damage)
            if (owner := owner_of(database)) is None:
                raise Unusable("it holds no study")
            if owner != fingerprint:
                raise InputError(f"{source} belongs to another study.")
            migrate(database)
            return contents_of(database)
    except DBAPIError as error:
        raise Unusable(str(error.orig)) from error
    except InputError as error:
        raise type(error)(str(error).replace(str(draft), str(source))) from error


def draft_named(folder: Path, named: Path, draft: Path, fingerprint: str) -> tuple[Path, Contents]:
    """The draft of a backup that is given by its path, its name in the backups folder, or a whole copy's folder."""
    path = named if named.exists() else folder / BACKUPS / named
    path = path / SQLITE_FILE if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"There is no backup {named}. Name a file in {folder / BACKUPS}, or a copy of the study.")
    if path.resolve() == folder / SQLITE_FILE:
        raise InputError(f"{named} is the study itself. Name a backup, or name none to get the newest.")
    try:
        return path, make_draft(path, draft, fingerprint)
    except Unusable as error:
        raise InputError(f"{path} cannot be restored: {error}. Name no backup to get the newest good one.") from error


def draft_newest(folder: Path, draft: Path, fingerprint: str, passed_over: list[str]) -> tuple[Path, Contents]:
    """The draft of the newest good backup. What is wrong with each newer one is added to `passed_over`."""
    for backup in backups_in(folder):
        try:
            return backup.path, make_draft(backup.path, draft, fingerprint)
        except Unusable as error:
            passed_over.append(f"{backup.path.name} is damaged: {error}.")
    raise InputError(
        " ".join([f"{folder / BACKUPS} holds no good backup.", *passed_over, "If you have one elsewhere, name it."])
    )
