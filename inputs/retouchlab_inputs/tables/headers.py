"""Find the table in a file: its sheet, its header, and the rows that are no part of it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.names import name_key
from retouchlab_inputs.numbers import MISSING
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.tables.formats import read_sheets
from retouchlab_inputs.tables.sheets import Sheet

HEADER_SEARCH_ROWS = 30
SUMMARY_NAMES = {"total", "totals", "grandtotal", "sum", "mean", "average", "median", "stdev", "std"}
_NUMBER = re.compile(r"[-+−]?(\d+([., ]\d{3})*([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)

Row = list[str]


class NoRows(InputError):
    """A file holds nothing, or nothing but a header."""


@dataclass(frozen=True)
class Request:
    """The arguments of `read_table`. `known` holds the keys of the names that are expected."""

    known: frozenset[str]
    sheet: str | None
    header: bool | None
    encoding: str | None
    repeated_names: bool


@dataclass(frozen=True)
class NamedColumns:
    """What a `Table` is made from."""

    columns: dict[str, pa.Array]
    lines: np.ndarray
    has_header: bool
    notes: tuple[str, ...]
    separator: str
    labels: Mapping[str, str]
    coded: Mapping[str, pa.DictionaryArray]
    files: tuple[str, ...] = ()


def read_named(path: Path, request: Request) -> NamedColumns:
    """The rows of data in one file, under their columns' names."""
    sheets = read_sheets(path, request.encoding, lambda name: name_key(name) in request.known)
    sheet = _choose_sheet(path, sheets, request)
    titles, heading, wanted = sheet.names or [], [], np.ones(len(sheet), bool)
    if sheet.names is None:
        top = sheet.rows(slice(HEADER_SEARCH_ROWS + 10))
        start = _first_table_row(top, request.known)
        if _is_header(top[start:]) if request.header is None else request.header:
            titles, heading = top[start][: None if sheet.lengths is None else sheet.lengths[start]], [start]
        wanted = (np.arange(len(sheet)) >= start + len(heading)) & ~_fillers(sheet, titles)
        wanted[_first_total(sheet, np.flatnonzero(wanted)) :] = False
    if not wanted.any():
        raise NoRows(f"{path} has no rows of data. Check that it is the right file, and complete.")

    notes = [f"Read as {sheet.description}" + ("." if titles else ", with no header row.")]
    if sheet.assumed_encoding:
        notes.append(
            f"The file is not Unicode, so its encoding was taken to be {sheet.assumed_encoding}. If letters look "
            "wrong, save it as UTF-8. `analyze` also takes --encoding."
        )
    if len(passed := np.setdiff1d(sheet.lines[~wanted], sheet.lines[heading])):
        notes.append(f"Passed over {counted(len(passed), 'title, comment or summary line')}: {listed(passed)}.")
    body = sheet if wanted.all() else sheet.only(np.flatnonzero(wanted))
    columns, repeated = _named(path, body, titles, request)
    labels, coded = {**sheet.labels, **repeated}, {} if repeated else sheet.coded
    return NamedColumns(columns, body.lines, bool(titles), tuple(notes), sheet.separator, labels, coded)


def _choose_sheet(path: Path, sheets: list[Sheet], request: Request) -> Sheet:
    sheets, wanted = [sheet for sheet in sheets if len(sheet)], request.sheet
    if not sheets:
        raise NoRows(f"{path} is empty. Check that it is the right file, and complete.")
    if not sheets[0].name:
        refuse_options(f"{path} is not a workbook", sheet=wanted)
    if wanted is not None:
        fitting = [sheet for sheet in sheets if name_key(sheet.name) == name_key(wanted)]
    elif len(fitting := sheets) > 1:
        tops = [(sheet, [sheet.names or [], *sheet.rows(slice(50))]) for sheet in sheets]
        tables = [(sheet, top) for sheet, top in tops if sum(_filled(cells) > 1 for cells in top) > 1] or tops
        known = [sheet for sheet, top in tables if _row_of_known_names(top, request.known) is not None]
        fitting = known or [sheet for sheet, _ in tables]
    if len(fitting) != 1:
        problem = "has several sheets that could be the table" if fitting else f"has no sheet '{wanted}'"
        names = listed(repr(sheet.name) for sheet in fitting or sheets)
        raise InputError(f"{path} {problem}. Name one of {names} with --sheet, or save it as a file of its own.")
    return fitting[0]


def _row_of_known_names(rows: list[Row], known: frozenset[str]) -> int | None:
    hits = []
    for cells in rows[:HEADER_SEARCH_ROWS]:
        hits.append(len(known & {name_key(cell[:100]) for cell in set(cells)}))
        if hits[-1] > 2:
            break
    return hits.index(max(hits)) if max(hits) >= 2 else None


def _first_table_row(rows: list[Row], known: frozenset[str]) -> int:
    """Where the table starts, below any title and key-value lines."""
    if (position := _row_of_known_names(rows, known)) is not None:
        return position
    usual_width = median_low(map(_width, rows))
    for position, cells in enumerate(rows[:HEADER_SEARCH_ROWS]):
        if _is_filler(cells, []) or (_filled(cells) == 1 < usual_width and not _numbers_in(cells)):
            continue
        # A short row is a title only if names follow it. If data follow, it is a header that lacks a name.
        names_follow = (
            _width(later) >= usual_width and not any(map(_NUMBER.fullmatch, later))
            for later in rows[position + 1 :][:10]
        )
        is_short = _width(cells) < usual_width or _filled(cells) < usual_width / 4
        if not is_short or _all_numbers(cells) or not any(names_follow):
            return position
    return 0


def _is_header(rows: list[Row]) -> bool:
    first = rows[0]
    values = [cell for cell in first[1:] if cell]
    if len(set(values)) < len(values) and _all_numbers(values):
        return False
    if not _all_numbers(first):
        return not (_numbers_in(first) and _recurs(first, rows[1:]))
    # Numbered columns beside an empty corner, above named rows.
    return first[0] == "" and not _all_numbers([cells[0] for cells in rows[1:]])


def _recurs(first: Row, rows: list[Row]) -> bool:
    """Whether one of a row's words stands again and again in its column, as an id does and a name does not."""
    columns = zip(first, *(cells for cells in rows if cells != first), strict=True)
    return any(below.count(cell) > 1 and cell and not _all_numbers([cell]) for cell, *below in columns)


def _fillers(sheet: Sheet, titles: Row) -> np.ndarray:
    first, found = sheet.columns[0], np.zeros(len(sheet), bool)
    letters = np.frombuffer(first.buffers()[2] or b"", np.uint8)
    suspects = [found, *(pc.starts_with(first, mark) for mark in ("#", "---", "===", "```") if ord(mark[0]) in letters)]
    if titles:
        place = next(place for place, title in enumerate(titles) if title)
        suspects.append(pc.equal(sheet.columns[place], titles[place]))
    if len(places := np.flatnonzero(np.logical_or.reduce([np.asarray(each) for each in suspects]))):
        found[places] = [_is_filler(cells, titles) for cells in sheet.rows(places)]
    return found


def _is_filler(cells: Row, titles: Row) -> bool:
    """A comment, a ruled line, or the header again where files were joined."""
    is_header = bool(titles) and cells[: _width(cells)] == titles[: _width(titles)]
    if cells[0].startswith("#"):
        return cells[0].startswith("# ") or _filled(cells) == 1 or is_header
    if cells[0].startswith(("---", "===", "```")):
        return _filled(cells) == 1 or not "".join(cells).strip("-=")
    return is_header and not _numbers_in(titles)


def _first_total(sheet: Sheet, body: np.ndarray) -> int:
    """The place of any ``Total`` or ``Mean`` at the foot, which only footnotes and other totals follow."""
    end = len(sheet)
    for place in body[:0:-1][:HEADER_SEARCH_ROWS]:
        cells = [column[place].as_py() for column in sheet.columns]
        column, label = next((column, cell) for column, cell in enumerate(cells) if cell)
        # A label that recurs in its column is an id, such as a rater's initials.
        if name_key(label) in SUMMARY_NAMES and np.sum(np.asarray(pc.equal(sheet.columns[column], label))[body]) == 1:
            end = place
        elif _filled(cells) > 1:
            break
    return end


def _named(path: Path, body: Sheet, titles: Row, request: Request) -> tuple[dict[str, pa.Array], dict[str, str]]:
    """The columns by name, and the name in the file of each that had to be numbered."""
    filled = {
        place: pc.binary_length(column).to_numpy() > 0
        for place, column in enumerate(body.columns)
        if place >= len(titles) or not titles[place]
    }
    if titles and body.separator == "\t" and filled.get(len(titles), np.False_).all():
        return _named(path, body, ["", *titles], request)  # R's write.table gives the row names no heading.
    places = [place for place in range(len(body.columns)) if place not in filled or filled[place].any()]
    if titles and places[-1] >= len(titles):
        raise InputError(
            f"{path}, line {body.lines[filled[places[-1]].argmax()]}: {places[-1] + 1} cells, but the header names "
            f"{len(titles)} columns. Name every column, and put quotation marks around any cell that holds the "
            "separator."
        )
    columns, repeated, seen = {}, {}, Counter[str]()
    for place in places:
        name = title = (titles[place] if titles else "") or f"column {place + 1}"
        seen[title] += 1
        while name in columns:
            name = f"{title} ({seen[title]})" if name == title else f"{name}'"
            repeated[name] = title
        columns[name] = body.columns[place]
    if repeated and not request.repeated_names:
        raise repeated_names_error(path, repeated)
    return columns, repeated


def repeated_names_error(path: Path, repeated: Mapping[str, str]) -> InputError:
    return InputError(
        f"{path} has more than one column called {listed(map(repr, dict.fromkeys(repeated.values())))}. "
        "The first row of the table must give each column a name of its own."
    )


def _filled(cells: Row) -> int:
    return len(cells) - cells.count("")


def _width(cells: Row) -> int:
    return next(place for place in range(len(cells), 0, -1) if cells[place - 1])


def _numbers_in(cells: Row) -> int:
    return sum(map(bool, map(_NUMBER.fullmatch, cells)))


def _all_numbers(cells: Row) -> bool:
    return all(cell.lower() in MISSING or _NUMBER.fullmatch(cell) for cell in cells)
