"""Writing an export for the researcher, or an archive for everybody."""

import io
import json
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from sqlalchemy import select

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.files import check_unused, new_folder
from retouchlab_inputs.options import refuse_options
from retouchlab_server.exporting.reading import FORMAT
from retouchlab_server.exporting.tables import tables
from retouchlab_server.storage.models import Action, Event, Pair
from retouchlab_server.study import Study
from retouchlab_server.study.gitignore import PRIVATE_IN_EXPORT, ignore
from retouchlab_server.study.removal.files import DESCRIPTION_FILE
from retouchlab_server.study.removal.record import editing_record
from retouchlab_server.study.removal.sweeping import DOWNLOADED
from retouchlab_server.study.removal.tables import IDS_FILE

ARCHIVE_README = """\
# {title}

{kind} ratings of photos, collected with retouchlab. `codebook.csv` explains every column, and
`study.json` holds the protocol and the screening thresholds. To reproduce the analysis, run this in this folder:

    retouchlab analyze .
"""


def export_study(study: Study, folder: Path, *, with_ids: bool = False) -> list[Path]:
    """Write every table from one moment of the database, replacing an earlier export of this study."""
    if study.record().ids_destroyed_at:
        refuse_options("this study's ids were destroyed", ids=with_ids)
    with study.database.read() as db:
        names = [DESCRIPTION_FILE, *(table.name for table in tables(db, study.served_settings(), with_ids=with_ids))]
    if _is_export_of(folder, study):
        (folder / IDS_FILE).unlink(missing_ok=True)
    elif taken := [name for name in names if (folder / name).exists()]:
        raise InputError(
            f"{folder} has its own {listed(taken)}, which an export would overwrite. Choose another --out."
        )
    folder.mkdir(parents=True, exist_ok=True)
    ignore(folder, PRIVATE_IN_EXPORT)
    with study.copying(folder, Action.EXPORT), tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
        _write(study, Path(draft), with_ids=with_ids)
        return [(Path(draft) / name).replace(folder / name) for name in names]


def export_for_download(study: Study) -> Iterator[bytes]:
    """The files of an export as a zip file, piece by piece. It needs no disk, so it works on a full one."""
    with suppress(OSError), study.database.write() as db:
        db.add(Event(action=Action.EXPORT, detail=DOWNLOADED))
    with suppress(OSError), editing_record(study.folder) as record:
        record.downloads += 1
    ignored = (".gitignore", [f"{pattern}\n".encode() for pattern in PRIVATE_IN_EXPORT])
    pipe, now = _Pipe(), time.localtime()[:6]
    with zipfile.ZipFile(pipe, "w") as packed:
        for name, chunks in chain(_files(study), [ignored]):
            member = zipfile.ZipInfo(name, now)
            member.compress_type = zipfile.ZIP_DEFLATED
            with packed.open(member, "w") as file:
                for chunk in chunks:
                    file.write(chunk)
                    yield from pipe.drain()
    yield from pipe.drain()


def archive_study(study: Study, target: Path, *, with_photos: bool = False) -> None:
    """Write a folder, or a .zip file, that holds no secret, platform id, free text or clock time."""
    check_unused(target)
    with study.copying(target, Action.EXPORT):
        if target.suffix.lower() == ".zip":
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as draft:
                folder = Path(draft) / target.stem
                _write_archive(study, folder, with_photos)
                Path(shutil.make_archive(str(folder), "zip", draft, target.stem)).replace(target)
        else:
            _write_archive(study, target, with_photos)


class _Pipe(io.RawIOBase):
    """Holds what was written until it is sent."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(piece)

    def drain(self) -> Iterator[bytes]:
        pieces, self._pieces = self._pieces, []
        return filter(None, pieces)


def _write_archive(study: Study, folder: Path, with_photos: bool) -> None:
    with new_folder(folder) as draft:
        _write(study, draft, shareable=True)
        readme = ARCHIVE_README.format(title=study.settings.title, kind="Simulated" if study.simulated else "Human")
        (draft / "README.md").write_text(readme, encoding="utf-8")
        if with_photos:
            _copy_photos(study, draft)


def _write(study: Study, folder: Path, **options: bool) -> None:
    for name, chunks in _files(study, **options):
        (folder / name).touch(mode=0o600 if name == IDS_FILE else 0o666)
        with (folder / name).open("wb") as file:
            file.writelines(chunks)


def _files(study: Study, **options: bool) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each file's name and content, from one moment of the database."""
    served = study.served_settings()
    description: dict[str, object] = {"format": FORMAT, "study": study.fingerprint, "simulated": study.simulated}
    for key, settings in (("settings", served), ("launch_settings", study.launch_settings)):
        # The recruiting table holds completion codes and return addresses, which are as good as money.
        description[key] = settings.model_dump(mode="json", exclude={"database_url", "recruiting"})
    with study.database.read() as db:
        chosen = tables(db, served, **options)
        description["numbers"] = [name for table in chosen for name in table.numbers]
        yield DESCRIPTION_FILE, [f"{json.dumps(description, indent=2)}\n".encode()]
        yield from ((table.name, table.csv_chunks()) for table in chosen)


def _copy_photos(study: Study, folder: Path) -> None:
    columns = (Pair.before, Pair.after, Pair.mask, Pair.before_stimulus, Pair.after_stimulus)
    with study.database.read() as db:
        paths = {path for row in db.execute(select(*columns).where(Pair.retired_at.is_(None))) for path in row if path}
    for path in paths:
        (folder / path).parent.mkdir(exist_ok=True)
        shutil.copyfile(study.folder / path, folder / path)


def _is_export_of(folder: Path, study: Study) -> bool:
    """An archive, which has no comments, must not pass for one: it may be about to be published."""
    description = folder / DESCRIPTION_FILE
    is_export = description.is_file() and (folder / "comments.csv").is_file()
    return is_export and study.fingerprint.encode() in description.read_bytes()
