"""Checks on files that are read, and all-or-nothing writing."""

import hashlib
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from retouchlab_inputs.disks import disk_trouble
from retouchlab_inputs.errors import InputError

_MARK_WITHIN = 100_000


def check_file(path: Path, max_bytes: int) -> None:
    """Refuse a path that is missing, a folder, empty or larger than `max_bytes`."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check its name and folder.")
    if path.is_dir():
        raise InputError(f"{path} is a folder, but a file is needed here.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path} is empty (0 bytes). Save or copy it again.")
    if size > max_bytes:
        raise InputError(f"{path} holds more than {max_bytes / 1e6:,.0f} MB, which is the limit for such a file.")


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's content, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that an interrupt leaves either the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_beside(path)
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # A failed write names no file, and the user knows nothing of the draft.
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def flush_to_disk(path: Path) -> None:
    """Return once a file's content, or a folder's list of files, would outlast a power cut."""
    if sys.platform == "win32" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def copy_folder(source: Path, target: Path, leaving_out: Iterable[str] = ()) -> None:
    """Copy all but the names that match these patterns. The copy is writable, even if the source is not."""
    try:
        shutil.copytree(source, target, ignore=shutil.ignore_patterns(*leaving_out), dirs_exist_ok=True)
    finally:
        for path in (target, *target.rglob("*")) if target.exists() else ():
            path.chmod(path.stat().st_mode | stat.S_IWUSR)


def check_replaceable(path: Path, mark: str) -> None:
    """Refuse to write a result over anything but an earlier one, which is known by a `mark` among its first bytes."""
    if path.is_file():
        with path.open("rb") as file:
            is_ours = mark.encode() in file.read(_MARK_WITHIN)
    else:
        is_ours = not path.exists()
    if not is_ours:
        raise InputError(f"{path} exists, and is no earlier result of this command. Move it, or choose another --out.")
    if (above := next(folder for folder in path.absolute().parents if folder.exists())).is_file():
        raise InputError(f"{above} is a file, but the results need a folder there. Choose another --out.")


def check_unused(folder: Path) -> None:
    """Refuse a path that is a file, or a folder with something in it."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists and is not an empty folder. Choose another name, or move it away.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `folder` if the block succeeds, and vanishes if it does not."""
    check_unused(folder)
    folder = folder.resolve()
    draft = _draft_beside(folder)
    draft.mkdir(parents=True)
    try:
        yield draft
        check_unused(folder)  # Another run may have made it meanwhile.
        if folder.exists():  # It may be the user's working directory, so fill it and do not replace it.
            for entry in draft.iterdir():
                entry.rename(folder / entry.name)
        else:
            draft.rename(folder)
    except OSError as error:
        if disk_trouble(error):
            error.filename = error.filename or str(folder)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
