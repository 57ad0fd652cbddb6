"""The one table reader: any usual format in, text cells under their column names out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median_low

import numpy as np
import pandas as pd

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.formats import Row, Sheet, check_size, read_sheets
from retouchlab_inputs.numbers import has_decimal_commas, is_missing, parse_numbers
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.spreadsheets import unguard

HEADER_SEARCH_ROWS = 30
SUMMARY_NAMES = {"total", "totals", "grandtotal", "sum", "mean", "average", "median", "stdev", "std"}


def name_key(name: str) -> str:
    """A column name without what people vary: ``Worker ID``, ``worker_id`` and ``WorkerId`` give one key."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def says_yes(column: pd.Series) -> bool:
    """Whether any cell holds something other than a way of saying no."""
    marks = pd.Series(column.dropna().unique()).astype("str")
    return not marks[~is_missing(marks)].str.casefold().isin(["0", "0.0", "false", "no", "f", "n"]).all()


@dataclass(frozen=True)
class Table:
    """A table whose cells are all text, so that ids such as ``007`` and ``NA`` survive.

    `cells` is indexed by line number in the file; an empty cell is ``""``. Unnamed columns are called ``column 1``
    and so on. `notes` says how the file was read, and which lines were passed over.
    """

    path: Path
    cells: pd.DataFrame
    has_header: bool
    notes: tuple[str, ...]
    decimal_comma: bool = False

    @property
    def remarks(self) -> tuple[str, ...]:
        """The notes on lines that were passed over, with the file's name: what any reader must tell the user."""
        return tuple(f"{self.path}: {note}" for note in self.notes[1:])

    @property
    def simulated(self) -> bool:
        """Whether a ``simulated`` column marks any row as such."""
        column = self.find("simulated")
        return column is not None and says_yes(self.cells[column])

    def find(self, *names: str) -> str | None:
        """The column called by the first of `names` that is present, whatever its case, spaces and punctuation."""
        for name in names:
            matches = [column for column in self.cells.columns if name_key(column) == name_key(name)]
            if name in matches:
                return name
            if len(matches) > 1:
                raise InputError(f"{self.path}: the columns {listed(matches)} could each be '{name}'. Rename one.")
            if matches:
                return str(matches[0])
        return None

    def require(self, *names: str) -> str:
        """Like `find`, but a missing column is an error."""
        if column := self.find(*names):
            return column
        raise InputError(f"{self.path} has no column '{names[0]}'. Its columns are: {listed(self.cells.columns, 20)}.")

    def numbers(self, column: str) -> pd.Series:
        """A column as floats, with NaN where a value is missing. Any other text is an error that names its line."""
        cells = self.cells[column]
        values = parse_numbers(cells, decimal_comma=self.decimal_comma)
        unread = cells[values.isna() & ~is_missing(cells)]
        if len(unread):
            raise self.error(
                unread.index[0],
                f"'{unread.iloc[0][:60]}' in column '{column}' is not a plain number. "
                "Write it like 1234.5, without units or thousands separators, or leave the cell empty.",
            )
        return values

    def error(self, line: object, problem: str) -> InputError:
        """An error that points at one line of the file."""
        return InputError(f"{self.path}, line {line}: {problem}")


def read_table(
    path: Path | str, *, expect: Iterable[str] = (), sheet: str | None = None, header: bool | None = None
) -> Table:
    """Read delimited text, a workbook, JSON Lines or Parquet, passing over title, comment and summary rows.

    `expect` lists column names that the caller knows; they help to find the header row and the sheet. `header` says
    whether there is a header row; by default there is one unless the first row holds only numbers, or repeats one.
    """
    path = Path(path)
    known = {name_key(name) for name in expect}
    source = _choose_sheet(path, read_sheets(path), sheet, known)
    start = 0 if source.starts_with_names else _first_table_row(source.rows, known)
    rows = source.rows[start:]
    has_header = source.starts_with_names or (_is_header(rows) if header is None else header)
    titles = rows.pop(0)[1] if has_header else []
    body = _without_totals([row for row in rows if not _is_filler(row[1], titles)])
    if not body:
        raise InputError(f"{path} has no rows of data. Check that it is the right file, and complete.")

    if titles and source.separator == "\t" and all(_width(cells) == len(titles) + 1 for _, cells in body):
        titles = ["", *titles]  # R's write.table gives the column of row names no heading.

    notes = [f"Read as {source.description}" + ("." if has_header else ", with no header row.")]
    if passed := sorted({line for line, _ in source.rows[:start] + rows} - {line for line, _ in body}):
        notes.append(f"Passed over {counted(len(passed), 'title, comment or summary line')}: {listed(passed)}.")
    decimal_comma = source.separator == ";" and has_decimal_commas({cell for _, row in body for cell in row})
    return Table(path, _frame(path, titles, body), has_header, tuple(notes), decimal_comma)


def _choose_sheet(path: Path, sheets: list[Sheet], wanted: str | None, known: set[str]) -> Sheet:
    sheets = [sheet for sheet in sheets if sheet.rows]
    if not sheets:
        raise InputError(f"{path} is empty. Check that it is the right file, and complete.")
    if not sheets[0].name:
        refuse_options(f"{path} is not a workbook", sheet=wanted)
    if wanted is not None:
        fitting = [sheet for sheet in sheets if name_key(sheet.name) == name_key(wanted)]
    else:
        tables = [sheet for sheet in sheets if sum(_filled(cells) > 1 for _, cells in sheet.rows[:50]) > 1] or sheets
        fitting = [sheet for sheet in tables if _row_of_known_names(sheet.rows, known) is not None] or tables
    if len(fitting) != 1:
        problem = "has several sheets that could be the table" if fitting else f"has no sheet '{wanted}'"
        names = listed(repr(sheet.name) for sheet in fitting or sheets)
        raise InputError(f"{path} {problem}. Name one of {names} with --sheet, or save it as a file of its own.")
    return fitting[0]


def _row_of_known_names(rows: list[Row], known: set[str]) -> int | None:
    hits = [len(known & {name_key(cell) for cell in set(cells)}) for _, cells in rows[:HEADER_SEARCH_ROWS]]
    return hits.index(max(hits)) if max(hits) >= 2 else None


def _first_table_row(rows: list[Row], known: set[str]) -> int:
    """Where the table starts, below any title and key-value lines."""
    if (position := _row_of_known_names(rows, known)) is not None:
        return position
    usual_width = median_low(_width(cells) for _, cells in rows[:200])
    for position, (_, cells) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        if _is_filler(cells, []) or (_filled(cells) == 1 < usual_width and not _numbers_in(cells)):
            continue
        # A short row is a title only if names follow it. If data follow, it is a header that lacks a name.
        names_follow = any(
            _width(later) >= usual_width and _numbers_in(later) == 0 for _, later in rows[position + 1 :][:10]
        )
        if _width(cells) >= usual_width or _all_numbers(cells) or not names_follow:
            return position
    return 0


def _is_header(rows: list[Row]) -> bool:
    first = rows[0][1]
    values = [cell for cell in first[1:] if cell]
    if len(set(values)) < len(values) and _all_numbers(values):
        return False
    if not _all_numbers(first):
        return True
    # Numbered columns beside an empty corner, above named rows.
    return first[0] == "" and not _all_numbers([cells[0] for _, cells in rows[1:50]])


def _is_filler(cells: list[str], titles: list[str]) -> bool:
    """A comment, a ruled line, or the header again where files were joined."""
    if cells[0].startswith("#"):
        return cells[0].startswith("# ") or _filled(cells) == 1 or cells == titles
    if cells[0].startswith(("---", "===", "```")):
        return _filled(cells) == 1 or not "".join(cells).strip("-=")
    return cells == titles and not _numbers_in(titles)


def _without_totals(body: list[Row]) -> list[Row]:
    """The rows above any ``Total`` or ``Mean`` at the foot, and above the footnotes that follow those."""
    end = len(body)
    for place in range(len(body) - 1, 0, -1):
        cells = body[place][1]
        column, label = next((column, cell) for column, cell in enumerate(cells) if cell)
        # A label that recurs in its column is an id, such as a rater's initials.
        if name_key(label) in SUMMARY_NAMES and sum(row[column : column + 1] == [label] for _, row in body) == 1:
            end = place
        elif _filled(cells) > 1:
            break
    return body[:end]


def _frame(path: Path, titles: list[str], body: list[Row]) -> pd.DataFrame:
    width = len(titles) or max(len(cells) for _, cells in body)
    check_size(path, len(body), width)
    for line, cells in body:
        if len(cells) > width and any(cells[width:]):
            raise InputError(
                f"{path}, line {line}: {_width(cells)} cells, but the header names {width} columns. "
                "Name every column, and put quotation marks around any cell that holds the separator."
            )
    padded = [cells if len(cells) == width else (cells + [""] * width)[:width] for _, cells in body]
    grid = np.array(padded, dtype=object)
    titles = titles or [""] * width
    places = [place for place, title in enumerate(titles) if title or any(grid[:, place])]
    names = [titles[place] or f"column {place + 1}" for place in places]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{path} has more than one column called {listed(repr(name) for name in repeated)}. "
            "The first row of the table must give each column a name of its own."
        )
    codes, distinct = pd.factorize(grid[:, places].ravel())
    cleaned = np.array([unicodedata.normalize("NFC", unguard(cell)) for cell in distinct], dtype=object)
    lines = pd.Index([line for line, _ in body], name="line")
    return pd.DataFrame(cleaned[codes].reshape(len(body), -1), lines, names, dtype="str")


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _width(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, start=1) if cell)


def _numbers_in(cells: list[str]) -> int:
    return int(parse_numbers(pd.Series(cells, dtype="str"), decimal_comma=True).notna().sum())


def _all_numbers(cells: list[str]) -> bool:
    return _numbers_in(cells) + int(is_missing(pd.Series(cells, dtype="str")).sum()) == len(cells)
