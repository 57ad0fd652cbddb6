"""Each table format, read as numbered rows of text. `tables` makes sense of the rows."""

import csv
import io
import json
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.files import check_file
from retouchlab_inputs.text import read_text

MAX_BYTES = 300_000_000
MAX_CELLS = 50_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}  # Commas are the likeliest to be mere text.

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """The rows that hold anything, each with its line number in the file."""

    rows: list[Row]
    description: str
    name: str = ""
    separator: str = ""
    starts_with_names: bool = False


def read_sheets(path: Path) -> list[Sheet]:
    """Every sheet of a workbook, or the single one of any other table file."""
    check_file(path, MAX_BYTES)
    if path.suffix.lower() in (".zip", ".gz", ".tgz", ".7z"):
        raise InputError(f"{path} is packed. Unpack it, and give the table or the folder that it holds.")
    return _READERS.get(path.suffix.lower(), _read_delimited)(path)


def check_size(path: Path, rows: int, columns: int) -> None:
    """Refuse a table that would not fit in an ordinary computer's memory."""
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{path} has {counted(rows, 'row')} and {counted(columns, 'column')}; the limit is {MAX_CELLS:,} cells. "
            "Remove the columns that are not needed, or save a sparse table with one row per rating."
        )


def _check_unpacked(path: Path, size: int) -> None:
    """Refuse a compressed table that is small only on disk."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{path} unpacks to more than {MAX_UNPACKED_BYTES / 1e6:,.0f} MB, which is the limit. "
            "Remove the columns and sheets that are not needed."
        )


def _read_delimited(path: Path) -> list[Sheet]:
    text = read_text(path, MAX_BYTES)
    if declared := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):  # Excel's own hint.
        separator, text = declared[1], text[declared.end() - 1 :]
    else:
        candidates = [*SEPARATORS] if path.suffix.lower() == ".csv" else [*SEPARATORS, " "]
        separator = max(candidates, key=lambda candidate: _fit(text[:500_000], candidate))
    lines = text.count("\n") or 1
    check_size(path, lines, text.count(separator) // lines + 1)  # Before the cells take any memory.
    reader = _split(text, separator)
    rows, last_line = [], 0
    try:
        for cells in reader:
            if any(stripped := [sys.intern(cell.strip()) for cell in cells]):  # Ids repeat, so share them.
                rows.append((last_line + 1, stripped))
            last_line = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {last_line + 1}: a quoted cell is not closed properly ({error}). "
            "Mend its quotation marks, or copy the file again if it was cut short."
        ) from error
    _check_last_line(path, text, rows)
    return [Sheet(rows, f"{SEPARATORS.get(separator, 'space')}-separated text", separator=separator)]


def _split(text: str, separator: str) -> Any:
    # Strict, or an unclosed quotation mark would swallow the rows after it. Spaces after a closing one are harmless.
    text = re.sub(rf'(?<!")" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)


def _fit(sample: str, separator: str) -> float:
    """How many of the first rows the separator splits, plus how many it splits alike."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        rows = islice(_split(sample, separator), 100)
        # The wrong separator leaves quotation marks behind.
        widths.update(len(cells) for cells in rows if len(cells) > 1 and '"' not in "".join(cells))
    fit = widths.total() + max(widths.values(), default=0)
    return fit / 4 if separator == " " else fit  # Spaces split any prose.


def _check_last_line(path: Path, text: str, rows: list[Row]) -> None:
    """A last row that lacks both its line end and some cells is what an interrupted copy leaves."""
    if len(rows) < 2 or text.endswith("\n"):
        return
    line, cells = rows[-1]
    if len(cells) < min(len(earlier) for _, earlier in rows[-20:-1]) and not cells[0].startswith("#"):
        raise InputError(
            f"{path} ends in the middle of line {line}, so it seems to be cut short. "
            "Copy the file again, or complete or delete that line."
        )


def _read_workbook(path: Path) -> list[Sheet]:
    sheets = []
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                _check_unpacked(path, sum(member.file_size for member in packed.infolist()))
        with CalamineWorkbook.from_path(path) as workbook:
            for entry in workbook.sheets_metadata:
                if entry.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
                    check_size(path, sheet.total_height, sheet.total_width)
                    rows = _as_text(enumerate(sheet.to_python(skip_empty_area=False), start=1))
                    sheets.append(Sheet(rows, f"sheet '{entry.name}' of a workbook", name=entry.name))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Save it again, or as CSV.") from error
    return sheets


def _read_json(path: Path) -> list[Sheet]:
    text = read_text(path, MAX_BYTES)
    is_array = text.lstrip().startswith("[")
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode  # Long numeric ids keep every digit.
    records: dict[int, Any] = {}
    for line, content in enumerate([text] if is_array else text.split("\n"), start=1):
        try:
            if content.strip():
                records[line] = decode(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {line}: not valid JSON ({error}). Give one object a line.") from error
    if is_array:
        records = dict(enumerate(records[1], start=1))
    for line, record in records.items():
        if not isinstance(record, dict):
            raise InputError(f'{path}, record {line}: expected an object such as {{"item": "a", "rating": 3}}.')
    names = list({name: None for record in records.values() for name in record})
    check_size(path, len(records), len(names))
    values = ((line, [record.get(name) for name in names]) for line, record in records.items())
    return [Sheet(_as_text([(0, names), *values]), "JSON records", starts_with_names=True)]


def _read_parquet(path: Path) -> list[Sheet]:
    from pyarrow import ArrowException, parquet

    try:
        metadata = parquet.read_metadata(path)
        check_size(path, metadata.num_rows, metadata.num_columns)
        _check_unpacked(
            path, sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        )
        frame = pd.read_parquet(path, read_dictionary=metadata.schema.names)  # Repeated text is held once.
    except (ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). Save or copy it again.") from error
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index()
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = _as_text(enumerate([list(frame.columns), *values]))
    _check_unpacked(path, sum(len(cell) for _, cells in rows for cell in cells))
    return [Sheet(rows, "Parquet", starts_with_names=True)]


def _as_text(rows: Iterable[tuple[int, Sequence[object]]]) -> list[Row]:
    return [(line, cells) for line, values in rows if any(cells := [_cell_text(value) for value in values])]


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


_READERS: dict[str, Callable[[Path], list[Sheet]]] = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], _read_workbook),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], _read_json),
    **dict.fromkeys([".parquet", ".pq"], _read_parquet),
}
