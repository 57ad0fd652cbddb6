"""A folder or zip with a file for each participant, read as one table."""

import tempfile
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.names import name_key
from retouchlab_inputs.tables.formats import TABLE_SUFFIXES
from retouchlab_inputs.tables.headers import NamedColumns, NoRows, Request, read_named
from retouchlab_inputs.tables.sheets import TEXT, check_size, check_unpacked

FILE_COLUMN = "source file"
LINES_PER_FILE = 10**9  # A joined row's number is its file's place times this, plus its line.


def is_folder(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and path.suffix.lower() == ".zip")


def read_folder(path: Path, request: Request) -> NamedColumns:
    """The like tables in a folder or zip, one below another, with each row's file in `FILE_COLUMN`."""
    if path.is_dir():
        return _joined(path, _table_files(path, path), request)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as packed:
                members = [each for each in packed.infolist() if each.filename.lower().endswith(TABLE_SUFFIXES)]
                check_unpacked(path, sum(member.file_size for member in members))
                packed.extractall(scratch, members)
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise InputError(f"{path} cannot be read as a zip ({error}). Copy it again, or unpack it.") from error
        try:
            return _joined(Path(scratch), _table_files(Path(scratch), path), request)
        except InputError as error:
            raise InputError(str(error).replace(scratch, str(path))) from None


def _table_files(folder: Path, called: Path) -> list[Path]:
    """The files of the commonest type. Tools save logs and copies in other types beside them."""
    files = [
        file.relative_to(folder)
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in TABLE_SUFFIXES and file.is_file()
    ]
    files = [file for file in files if not any(part.startswith((".", "__", "~$")) for part in file.parts)]
    if not files:
        raise InputError(f"{called} holds no table. Give a study, a table, or a folder with a table for each person.")
    counts = Counter(file.suffix.lower() for file in files)
    commonest = max(TABLE_SUFFIXES, key=counts.__getitem__)
    return [file for file in files if file.suffix.lower() == commonest]


def _joined(folder: Path, files: list[Path], request: Request) -> NamedColumns:
    tables, rows = {}, 0
    depths = Counter(len(file.parts) for file in files)
    deepest = min(depths) if depths[min(depths)] > 1 else max(depths)  # Subfolders then hold pilots and copies.
    for file in (file for file in files if len(file.parts) <= deepest):
        with suppress(NoRows):
            if (folder / file).stat().st_size:
                tables[file] = table = read_named(folder / file, request)
                check_size(folder, rows := rows + len(table.lines), len(table.columns))
    if not tables:
        raise InputError(f"{folder} holds only empty tables.")
    alike = _alike(folder, tables, request)
    first, notes = next(iter(alike.values())), []
    if passed := [file for file in files if file not in alike]:
        notes.append(
            f"Passed over {counted(len(passed), 'file')}, as empty, of other columns or in a subfolder: "
            f"{listed(passed, 4)}."
        )
    if len(alike) == 1:
        name = str(*alike)
        return replace(first, notes=(*first.notes, f"The table is in {name}.", *notes), files=(name,))

    names = dict.fromkeys(name for table in alike.values() for name in table.columns if name != FILE_COLUMN)
    sizes = [len(table.lines) for table in alike.values()]
    check_size(folder, sum(sizes), len(names))
    empty = pa.array([""] * max(sizes), TEXT)
    columns = {
        name: pa.concat_arrays([table.columns.get(name, empty[: len(table.lines)]) for table in alike.values()])
        for name in names
    }
    places = np.repeat(np.arange(len(sizes)), sizes)
    columns[FILE_COLUMN] = pa.array([file.with_suffix("").as_posix() for file in alike], TEXT).take(places)
    lines = places * LINES_PER_FILE + np.concatenate([table.lines for table in alike.values()])
    remarks = [f"{file}: {note}" for file, table in alike.items() for note in table.notes[1:]]
    notes += remarks[:3] + [f"{len(remarks) - 3:,} more such remarks on files."] * (len(remarks) > 3)
    joined = f"{first.notes[0]} Joined {counted(len(alike), 'file')}, whose names are in '{FILE_COLUMN}'."
    return replace(first, columns=columns, lines=lines, notes=(joined, *notes), files=tuple(map(str, alike)))


def _alike(folder: Path, tables: dict[Path, NamedColumns], request: Request) -> dict[Path, NamedColumns]:
    """The tables like the usual one. A session that ended early has fewer columns, and a later version more."""
    headers = Counter(frozenset(table.columns) for table in tables.values())
    usual = max(headers, key=lambda names: (len(request.known & set(map(name_key, names))), headers[names], len(names)))
    telling = {name for name in usual if name_key(name) in request.known}
    alike = {
        file: table
        for file, table in tables.items()
        if 2 * len(usual & {*table.columns}) > min(len(usual), len(table.columns))
        or (len(telling) > 1 and telling <= {*table.columns})
    }
    if 2 * len(alike) < len(tables):
        raise InputError(
            f"{folder} holds tables of different kinds: {listed(tables)}. Give one of them, or a folder that holds "
            "just a table for each person. Unpack a study's export before you give it."
        )
    return alike
