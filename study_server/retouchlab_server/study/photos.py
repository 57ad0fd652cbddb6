"""Copying a pair's images into a study, and proving later that they have not changed."""

import hashlib
import mimetypes
import secrets
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sqlalchemy import or_, select, union
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.files import file_digest, flush_to_disk, write_atomically
from retouchlab_inputs.names import name_key
from retouchlab_server.storage.models import File, Pair

PHOTOS = "photos"
STIMULI = "stimuli"
SCRATCH = ".adding-"
ABANDONED_SECONDS = 24 * 3600  # A scratch folder this old was left by a run that was killed.
mimetypes.add_type("image/webp", ".webp")


@dataclass(frozen=True)
class NewPair:
    """An item to add: its originals, the images to show, and a rough size of the change, if it is known.

    A single image has no `before` or `before_stimulus`.
    """

    item: str
    before: Path | None
    after: Path
    before_stimulus: bytes | None = field(repr=False)
    after_stimulus: bytes = field(repr=False)
    media_type: str
    width: int
    height: int
    change: float | None
    group: str | None = None
    mask: Path | None = None
    person: int | None = None
    subject_notes: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)


class ImageStore:
    """Adds pairs to a study. Use it in a `with` block.

    Their files are gathered in a scratch folder, and move into place only when they are whole and about to get their
    rows. Nothing that is in place is ever deleted, since another run may have come to rely on it.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pairs: list[Pair] = []
        self.extended: list[Pair] = []  # The study's own, which gained columns from being listed again.
        self._digests: dict[str, str] = {}
        self._scratch = folder / f"{SCRATCH}{secrets.token_hex(4)}"

    def __enter__(self) -> Self:
        for abandoned in self.folder.glob(f"{SCRATCH}*"):
            with suppress(FileNotFoundError):
                if abandoned.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    shutil.rmtree(abandoned)
        for name in (PHOTOS, STIMULI):
            (self.folder / name).mkdir(exist_ok=True)
            (self._scratch / name).mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def add(self, new: NewPair) -> Pair:
        """Write one pair's files. A stimulus gets a random name, which says nothing of what it shows."""
        suffix = mimetypes.guess_extension(new.media_type)
        before_stimulus, after_stimulus = (
            content and self._write(content, f"{STIMULI}/{secrets.token_hex(12)}{suffix}")
            for content in (new.before_stimulus, new.after_stimulus)
        )
        pair = Pair(
            item=new.item,
            group=new.group if isinstance(new.group, str) else None,
            columns=dict(new.columns),
            before=self._copy(new.before) if new.before else None,
            after=self._copy(new.after),
            mask=self._copy(new.mask) if new.mask else None,
            person=new.person,
            subject_notes=new.subject_notes,
            before_stimulus=before_stimulus,
            after_stimulus=after_stimulus,
            width=int(new.width),
            height=int(new.height),
            change=None if new.change is None else float(new.change),
            rated=True,
        )
        self.pairs.append(pair)
        return pair

    def record(self, db: Session) -> list[str]:
        """Put the files in place and add the rows. Return the study's own photos that were damaged, and are restored.

        A pair that the study has already is dropped from `pairs`. Any other with a name that is taken is refused.
        """
        self._drop_repeats(db)
        files = {file.path: file for file in db.scalars(select(File))}
        restored = []
        for path, digest in self._digests.items():
            if (self._scratch / path).exists():
                if path in files and _differs(files[path], self.folder):
                    restored.append(path)
                (self._scratch / path).replace(self.folder / path)
            file, stat = files.get(path) or File(path=path, sha256=digest), (self.folder / path).stat()
            file.size, file.modified_ns = stat.st_size, stat.st_mtime_ns
            db.add(file)
        for name in (PHOTOS, STIMULI):
            flush_to_disk(self.folder / name)
        db.flush()
        db.add_all(self.pairs)
        db.flush()
        return restored

    def _drop_repeats(self, db: Session) -> None:
        earlier = {pair.item.casefold(): pair for pair in db.scalars(select(Pair))}
        _spell_columns_alike([*earlier.values(), *self.pairs])
        names, new = set(), []
        for pair in self.pairs:
            name = pair.item.casefold()
            if name in names or (name in earlier and _content(earlier[name]) != _content(pair)):
                raise InputError(f"The study would have two pairs called {pair.item}. Give the new one another name.")
            names.add(name)
            if name in earlier:
                for path in filter(None, (pair.before_stimulus, pair.after_stimulus)):
                    del self._digests[path]
                self._extend(earlier[name], pair.columns)
            else:
                new.append(pair)
        self.pairs = new

    def _extend(self, pair: Pair, columns: dict[str, str]) -> None:
        for name, text in columns.items():
            if text and pair.columns.get(name) not in (None, "", text):
                raise InputError(
                    f"The {name} of {pair.item} is {pair.columns[name]!r} in the study, and {text!r} in the table. "
                    "It cannot be changed: correct the table, or retire the item and add it under another name."
                )
        if gained := {name: text for name, text in columns.items() if text and not pair.columns.get(name)}:
            pair.columns = pair.columns | gained
            self.extended.append(pair)

    def _copy(self, source: Path) -> str:
        """A photo is named by its content, so one that several pairs share is stored once."""
        content = Path(source).read_bytes()
        path = f"{PHOTOS}/{hashlib.sha256(content).hexdigest()}{Path(source).suffix.lower()}"
        stored = self.folder / path
        if path not in self._digests and not (stored.is_file() and stored.read_bytes() == content):
            self._write(content, path)
        self._digests[path] = stored.stem
        return path

    def _write(self, content: bytes, path: str) -> str:
        write_atomically(self._scratch / path, content)
        flush_to_disk(self._scratch / path)
        self._digests[path] = hashlib.sha256(content).hexdigest()
        return path


def _spell_columns_alike(pairs: Iterable[Pair]) -> None:
    """A later table's `Tool` is the first one's `tool`."""
    spellings: dict[str, str] = {}
    for pair in pairs:
        names = [spellings.setdefault(name_key(name), name) for name in pair.columns]
        if len(set(names)) == len(names):
            pair.columns = dict(zip(names, pair.columns.values(), strict=True))


def _content(pair: Pair) -> tuple[object, ...]:
    return pair.before, pair.after, pair.mask, pair.group, pair.person, pair.rated, pair.retired_at


def check_images(db: Session, folder: Path, *, originals_only: bool = False) -> None:
    """Refuse if an image of a pair in use is missing or altered. Only files that look touched are read."""
    columns: list = [Pair.before, Pair.after, Pair.mask]
    if not originals_only:
        columns += [Pair.before_stimulus, Pair.after_stimulus]
    in_use = union(*(select(column).where(Pair.retired_at.is_(None)) for column in columns))
    changed = [file.path for file in db.scalars(select(File).where(File.path.in_(in_use))) if _differs(file, folder)]
    if changed:
        items = db.scalars(select(Pair.item).where(or_(*(column.in_(changed[:1000]) for column in columns))))
        raise InputError(
            f"Images in {folder} are missing or were changed: {listed(changed, 3)}. Ratings must belong to the images "
            f"that were shown. Put the files back: `retouchlab init --add` with the same pairs ({listed(items)}) "
            "restores their originals. Or `retouchlab retire` them, and add the new versions under new names."
        )


def _differs(file: File, folder: Path) -> bool:
    path = folder / file.path
    if not path.is_file():
        return True
    stat = path.stat()
    return (stat.st_size, stat.st_mtime_ns) != (file.size, file.modified_ns) and file_digest(path) != file.sha256
