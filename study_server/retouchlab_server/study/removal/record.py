"""The record of what must be gone. It lies beside the database, so restoring a backup does not undo it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from retouchlab_inputs.errors import InputError
from retouchlab_server.study.service_files import state_folder

REMOVALS = "removals"
RECORD_FILE = "record.json"


def digest(text: str) -> str:
    """What stands for an observer code in the record, so that the code itself can go."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class Removals(BaseModel):
    """Who is to be gone from every copy. Nothing ties a member of one set to a member of another."""

    withdrawn: set[str] = set()  # Digests of observer codes.
    erased: set[str] = set()
    erased_people: set[str] = set()  # Keyed hashes, by which a repeated `erase` knows the id.
    unpaid: set[str] = set()  # Payees who were erased, but whose id is needed until they are paid.
    ids_destroyed_at: float | None = None

    def covers(self, other: "Removals") -> bool:
        """Whether everything that `other` removes is removed here too."""
        has_ids = bool(self.ids_destroyed_at) or not other.ids_destroyed_at
        return has_ids and other.withdrawn <= self.withdrawn and other.erased <= self.erased

    def add(self, other: "Removals") -> None:
        """Take over what `other` removes."""
        self.withdrawn |= other.withdrawn
        self.erased |= other.erased
        self.erased_people |= other.erased_people
        self.unpaid |= other.unpaid
        self.ids_destroyed_at = self.ids_destroyed_at or other.ids_destroyed_at


class Record(BaseModel):
    """The removals, how far they have been carried out, and where copies were written."""

    format: int = 1
    removals: Removals = Removals()
    ids_to_strike: set[str] = set()  # Kept only until a sweep has struck them from every text.
    # Each request counts `asked` up. The other two say which request the files and the database have caught up with.
    asked: int = 0
    files_done: int = 0
    database_done: int = 0
    places: set[str] = set()  # Where copies, exports and analyses were written.
    downloads: int = 0  # From the dashboard. The database logs them too, but a restore would undo that.
    still_holding: dict[str, int] = {}  # Files that are not ours to change, and when each was last modified.
    copy_name: str = ""  # In a whole copy, the random name by which its original knows it.
    copy_names: dict[str, float] = {}  # Those of this study's own copies, and when each was made.

    @property
    def is_done(self) -> bool:
        """Whether nothing is left to sweep."""
        return self.asked == self.files_done == self.database_done


class Notice(BaseModel):
    """Removals as they are kept in the user's state folder, for a whole copy that is opened or restored later."""

    format: int = 1
    removals: Removals = Removals()
    copied_at: float | None = None


def read_record(folder: Path) -> Record:
    """A study's record, which is empty until it is first needed."""
    path = folder / REMOVALS / RECORD_FILE
    try:
        return Record.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Record()
    except ValidationError:
        raise InputError(f"{path} is damaged. Delete it, and repeat any `retouchlab erase` that failed.") from None


@contextmanager
def editing_record(folder: Path) -> Iterator[Record]:
    """Change the record, in one process at a time. It is on the disk when the block ends."""
    with _lock(folder, "record"):
        record = read_record(folder)
        yield record
        _write(folder / REMOVALS / RECORD_FILE, record)


def copying_lock(folder: Path) -> FileLock:
    """Held while a copy is made and during a sweep, so that no copy of old data appears behind the sweep."""
    return _lock(folder, "copying")


def read_notice(fingerprint: str, addressee: str) -> Notice:
    """What this computer holds for the study at a path, or for the copy with a name."""
    try:
        return Notice.model_validate_json(_notice_path(fingerprint, addressee).read_bytes())
    except (OSError, ValidationError):
        return Notice()


def write_notice(fingerprint: str, addressee: str, notice: Notice) -> None:
    """Leave a notice. A service's account may have no state folder, and that must not stop a removal."""
    with suppress(OSError):
        _write(_notice_path(fingerprint, addressee), notice)


def _notice_path(fingerprint: str, addressee: str) -> Path:
    return state_folder(fingerprint) / REMOVALS / fingerprint / f"{digest(addressee)}.json"


def _lock(folder: Path, name: str) -> FileLock:
    (folder / REMOVALS).mkdir(mode=0o700, exist_ok=True)
    if not (ignore := folder / REMOVALS / ".gitignore").exists():
        ignore.write_text("*\n", encoding="utf-8")
    return FileLock(folder / REMOVALS / f"{name}.lock")


def _write(path: Path, content: BaseModel) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".new")  # Always the same name, so that the next write replaces what a kill left.
    with draft.open("w", encoding="utf-8") as file:
        file.write(content.model_dump_json(indent=1))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
