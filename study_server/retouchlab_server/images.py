"""Copying a pair's images into a study, and proving later that they have not changed."""

import hashlib
import mimetypes
import secrets
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import insert, or_, select, union
from sqlalchemy.orm import Session

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.files import file_digest
from retouchlab_server.models import File, Pair

PHOTOS = "photos"
STIMULI = "stimuli"
mimetypes.add_type("image/webp", ".webp")


@dataclass(frozen=True)
class NewPair:
    """A pair to add: its originals, the two images to show, and a rough size of the change, if it is known."""

    item: str
    before: Path
    after: Path
    before_stimulus: bytes = field(repr=False)
    after_stimulus: bytes = field(repr=False)
    media_type: str
    width: int
    height: int
    change: float | None
    group: str | None = None
    mask: Path | None = None
    person: int | None = None
    subject_notes: str | None = None


class ImageStore:
    """Writes pairs' files into a study's folder first, and their rows afterwards, in one short transaction."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pairs: list[Pair] = []
        self._digests: dict[str, str] = {}
        self._created: list[Path] = []
        for name in (PHOTOS, STIMULI):
            (folder / name).mkdir(exist_ok=True)

    def add(self, new: NewPair) -> Pair:
        """Write one pair's files. A stimulus gets a random name, which says nothing of what it shows."""
        suffix = mimetypes.guess_extension(new.media_type)
        pair = Pair(
            item=new.item,
            group=new.group if isinstance(new.group, str) else None,
            before=self._copy(new.before),
            after=self._copy(new.after),
            mask=self._copy(new.mask) if new.mask else None,
            person=new.person,
            subject_notes=new.subject_notes,
            before_stimulus=self._write(new.before_stimulus, f"{STIMULI}/{secrets.token_hex(12)}{suffix}"),
            after_stimulus=self._write(new.after_stimulus, f"{STIMULI}/{secrets.token_hex(12)}{suffix}"),
            width=int(new.width),
            height=int(new.height),
            change=None if new.change is None else float(new.change),
            rated=True,
        )
        self.pairs.append(pair)
        return pair

    def record(self, db: Session) -> None:
        """Add the rows. Two pairs with one name are refused."""
        names = {item.casefold() for item in db.scalars(select(Pair.item))}
        for pair in self.pairs:
            if pair.item.casefold() in names:
                raise InputError(f"The study would have two pairs called {pair.item}. Give the new one another name.")
            names.add(pair.item.casefold())
        known = set(db.scalars(select(File.path)))
        stats = {path: (self.folder / path).stat() for path in self._digests if path not in known}
        rows = [
            {"path": path, "sha256": self._digests[path], "size": stat.st_size, "modified_ns": stat.st_mtime_ns}
            for path, stat in stats.items()
        ]
        if rows:
            db.execute(insert(File), rows)
        db.add_all(self.pairs)
        db.flush()

    def discard(self) -> None:
        """Delete the files that were written."""
        for path in self._created:
            path.unlink(missing_ok=True)

    def _copy(self, source: Path) -> str:
        path = original_path(source)
        self._digests[path] = Path(path).stem
        if not (self.folder / path).exists():
            self._created.append(self.folder / path)
            shutil.copyfile(source, self.folder / path)
        return path

    def _write(self, content: bytes, path: str) -> str:
        self._created.append(self.folder / path)
        (self.folder / path).write_bytes(content)
        self._digests[path] = hashlib.sha256(content).hexdigest()
        return path


def original_path(source: Path) -> str:
    """Where a study keeps this photo. Named by content, one that several pairs share is stored once."""
    return f"{PHOTOS}/{file_digest(Path(source))}{Path(source).suffix.lower()}"


def check_images(db: Session, folder: Path, *, originals_only: bool = False) -> None:
    """Refuse if an image of a pair in use is missing or altered. Only files that look touched are read."""
    columns = [Pair.before, Pair.after, Pair.mask]
    if not originals_only:
        columns += [Pair.before_stimulus, Pair.after_stimulus]
    in_use = union(*(select(column).where(Pair.retired_at.is_(None)) for column in columns))
    changed = [file.path for file in db.scalars(select(File).where(File.path.in_(in_use))) if _differs(file, folder)]
    if changed:
        items = db.scalars(select(Pair.item).where(or_(*(column.in_(changed[:1000]) for column in columns))))
        raise InputError(
            f"Images in {folder} are missing or were changed: {listed(changed, 3)}. Ratings must belong to the images "
            f"that were shown. Put the files back; or retire the pairs ({listed(items)}) with `retouchlab retire`, "
            "and add the new versions under new names with `retouchlab init --add`."
        )


def _differs(file: File, folder: Path) -> bool:
    path = folder / file.path
    if not path.is_file():
        return True
    stat = path.stat()
    return (stat.st_size, stat.st_mtime_ns) != (file.size, file.modified_ns) and file_digest(path) != file.sha256
