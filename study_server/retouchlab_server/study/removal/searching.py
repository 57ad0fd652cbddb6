"""Looking for a study's data: among the files in its folder, and at the places elsewhere that it was written to."""

import mimetypes
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from retouchlab_server.storage.copies import BACKUPS
from retouchlab_server.study.keys import Keys
from retouchlab_server.study.removal.files import (
    DAMAGED,
    OBSERVER_TABLES,
    PAYOUTS,
    is_export_of,
    is_folder_of,
    is_leftover,
    recognise,
)
from retouchlab_server.study.removal.record import REMOVALS, digest
from retouchlab_server.study.removal.tables import COMMENTS_FILE, HEADINGS, IDS_FILE, TableCleaner
from retouchlab_server.study.removal.texts import OBSERVER_CODE, strike

LARGEST_SEARCHED_BYTES = 100_000_000
SHORTEST_SEARCHED_ID = 5  # Shorter ones are in every file by chance.


def files_in(folder: Path, database: Path | None) -> Iterator[Path]:
    """Every file in a study's folder that could hold its data, and every leftover draft, in order of name.

    The database in use is left out: closing any handle on its files would drop this process's locks on them.
    """
    in_use = {Path(f"{database.resolve()}{end}") for end in ("", "-wal", "-shm")} if database else set()
    linked = (folder / name for name in (BACKUPS, PAYOUTS, "analysis") if (folder / name).is_symlink())
    for root in (folder, *linked):
        for parent, folders, names in os.walk(root):
            drafts = [name for name in folders if is_leftover(Path(parent, name))]
            yield from (Path(parent, name) for name in drafts)
            folders[:] = sorted({*folders} - {*drafts, ".git"})
            for name in sorted(names):
                path = Path(parent, name)
                is_media = (mimetypes.guess_type(name)[0] or "").startswith(("image/", "video/"))
                if is_media or path.is_symlink() or not path.is_file() or path.parent == folder / REMOVALS:
                    continue
                if path.resolve() not in in_use:
                    yield path


def mentions(path: Path, cleaner: TableCleaner) -> bool:
    """Whether a file of unknown kind names someone, or holds an id, that is to be gone."""
    ids = [each for each in cleaner.ids if len(each) >= SHORTEST_SEARCHED_ID]
    gone = cleaner.removals.withdrawn | cleaner.removals.erased
    with suppress(OSError, *DAMAGED):
        for content in _contents(path):
            text = content.decode(errors="replace")
            if strike(text, ids) != text or not gone.isdisjoint(map(digest, set(OBSERVER_CODE.findall(text)))):
                return True
    return False


def locate(place: Path, folder: Path, keys: Keys) -> list[Path]:
    """Where something that was written to `place` is now. It may have moved together with the study."""
    if place.exists():
        return [place]
    tails = [Path(*place.parts[start:]) for start in range(1, len(place.parts))]
    guesses = {above / tail for above in (folder, *folder.parents) for tail in tails} - {folder}
    return sorted(path for path in guesses if _is_ours(path, keys))


def holding_at(place: Path, keys: Keys, cleaner: TableCleaner) -> list[Path]:
    """What at a place outside the study holds anything that is to be gone. Nothing there is changed."""
    is_whole = is_folder_of(place, keys)
    names = ["study.sqlite"] if is_whole else {*HEADINGS, *OBSERVER_TABLES}
    holding = []
    for path in [place] if place.is_file() else [place / name for name in names if (place / name).is_file()]:
        try:
            if (kind := recognise(path, keys)) and kind(path, keys, cleaner).holds_any():
                holding.append(path)
        except (OSError, *DAMAGED):  # What cannot be read cannot be vouched for.
            holding.append(path)
    return holding if all(path.name in (IDS_FILE, COMMENTS_FILE) for path in holding) else [place]


def drafts_near(places: Iterable[Path], folder: Path, keys: Keys) -> set[Path]:
    """What killed commands left at these places or beside the study."""
    drafts: set[Path] = set()
    for place in places:
        drafts.update(place.glob(".draft-*"))
        drafts.update(path for path in place.parent.glob(".*.draft") if path.name.startswith(f".{place.name}."))
    for above in {folder.parent, *(place.parent for place in places)}:
        for draft in (*above.glob(".*.draft"), *above.glob(".draft-*"), *above.glob("*/.draft-*")):
            with suppress(OSError):
                described = (path for path in draft.rglob("study.*") if path.is_file())
                if any(keys.fingerprint.encode() in path.read_bytes() for path in described):
                    drafts.add(draft)
    return {draft for draft in drafts if is_leftover(draft) and not draft.is_relative_to(folder)}


def _is_ours(path: Path, keys: Keys) -> bool:
    with suppress(OSError):
        return bool(recognise(path, keys)) if path.is_file() else is_export_of(path, keys) or is_folder_of(path, keys)
    return False


def _contents(path: Path) -> Iterator[bytes]:
    if zipfile.is_zipfile(path):  # Spreadsheets are zip files too.
        with zipfile.ZipFile(path) as packed:
            yield from (packed.read(each) for each in packed.infolist() if each.file_size <= LARGEST_SEARCHED_BYTES)
    elif path.stat().st_size <= LARGEST_SEARCHED_BYTES:
        yield path.read_bytes()
