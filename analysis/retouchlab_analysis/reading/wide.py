"""Tables with items down and observers across, or the reverse."""

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_analysis.reading.long import label_notes, label_scale
from retouchlab_analysis.reading.options import Ratings, ReadOptions
from retouchlab_analysis.reading.values import Answers, labels_needed, read_answers
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.formats import MAX_BYTES
from retouchlab_inputs.tables import Table, name_key
from retouchlab_inputs.text import read_text

_OTHER = {"items": "observers", "observers": "items"}
_IF_LONG = "If each row is one rating, name its columns with --observer, --item and --rating."


def read_wide(table: Table, options: ReadOptions) -> Ratings:
    """Melt a matrix, leaving out its column of ids and the rows and columns that summarise or describe."""
    cells, notes = table.cells, []
    id_column = _id_column(table, options)
    if id_column:
        summaries = cells[id_column][::-1].map(names.is_summary).cummin()[::-1]
        if summaries.any() and not summaries.all():
            notes.append(f"Rows left out as summaries: {listed(cells.loc[summaries, id_column])}.")
            cells = cells[~summaries]
    ids = cells[id_column] if id_column else None
    columns = _rating_columns(cells.drop(columns=id_column or []), table, options)
    if left_out := [column for column in cells if column != id_column and column not in columns]:
        notes.append(f"Columns left out as summaries or descriptions: {listed(left_out, 20)}.")
    rows = _orientation(table, options, ids, list(columns))
    if not options.scale:
        _refuse_misfits(table, cells[list(columns)], np.column_stack(list(columns.values())))
    values, order = read_answers(cells[list(columns)], table, options)
    down = _row_names(table, ids, values, rows, options) if ids is not None else _row_numbers(table, rows)
    across = np.array(list(columns)) if table.has_header else _numbered(_OTHER[rows], np.arange(len(columns)))

    row, column = np.nonzero(~np.isnan(values))
    frame = pd.DataFrame({rows[:-1]: pd.Index(down)[row], _OTHER[rows][:-1]: pd.Index(across)[column]})
    frame["rating"] = values[row, column]
    named = f"named in '{id_column}'" if id_column else "numbered from the top"
    notes.insert(
        0, f"A wide table: {len(set(down)):,} {rows} in rows, {named}; {len(across):,} {_OTHER[rows]} in columns."
    )
    if empty := values.size - len(frame):
        notes.append(f"No rating in {counted(empty, 'cell')}.")
    if unrated := [*down[np.isnan(values).all(axis=1)], *across[np.isnan(values).all(axis=0)]]:
        notes.append(f"No rating at all for {listed(name or 'an unnamed row' for name in unrated)}.")
    return Ratings(
        frame[["observer", "item", "rating"]], (*notes, *label_notes(order)), options.scale or label_scale(order)
    )


def _id_column(table: Table, options: ReadOptions) -> str | None:
    if name := options.item or options.observer:
        return table.require(name)
    cells = table.cells
    leading = [column for column in cells.columns[:20] if cells[column].nunique() > 0.75 * len(cells)]
    if named := [column for column in leading if names.kind_of([column]) and names.is_id(column)]:
        return named[0]
    if named := [column for column in leading if names.is_id(column)]:
        return named[0]
    first = cells.columns[0]
    answers = Answers(cells[[first]].to_numpy(object), table, options)
    numbers = answers.values[:, 0]
    unnamed = table.has_header and first == "column 1"
    counts_up = len(cells) > 5 and np.all(np.diff(numbers) == 1)
    is_text = answers.unreadable.mean() > 0.5 and (first in leading or cells.shape[1] == 1)
    return first if unnamed or counts_up or is_text or names.is_id(first) else None


def _rating_columns(cells: pd.DataFrame, table: Table, options: ReadOptions) -> dict[str, np.ndarray]:
    """The columns that hold ratings, each with the numbers that it has."""
    extremes = {"min", "max"} if {"min", "max"} <= set(map(name_key, cells)) else set()  # Alone, Max is a person.
    cells = cells[[c for c in cells if not (names.is_summary(c) or names.is_background(c) or name_key(c) in extremes)]]
    text = cells.to_numpy(object)
    answers = Answers(text, table, options)
    is_text = answers.unreadable.sum(axis=0) > (~answers.blank).sum(axis=0) / 2
    if is_text.size and is_text.mean() > 0.5 and not options.labels and len(set(text[:, is_text].ravel())) <= 20:
        raise labels_needed(table, text[:, is_text][~answers.blank[:, is_text]])
    if is_text.all():
        raise InputError(f"{table.path}: no ratings were found in {listed(table.cells.columns, 20)}. {_IF_LONG}")
    return {column: answers.values[:, place] for place, column in enumerate(cells) if not is_text[place]}


def _orientation(table: Table, options: ReadOptions, ids: pd.Series | None, columns: list[str]) -> str:
    """What each row is. Only names can tell: the numbers alone fit either way."""
    if options.rows:
        return options.rows
    if options.item or options.observer:
        return "items" if options.item else "observers"
    across = names.kind_of(columns)
    down = [names.kind_of([str(ids.name)]), names.kind_of(ids[:200])] if ids is not None else []
    votes = {kind for kind in down if kind in _OTHER} | ({_OTHER[across]} if across in _OTHER else set())
    if any(name_key(column) in ("mos", "dmos") for column in table.cells):
        votes.add("items")
    if not votes and across == "people":
        votes.add("items")
    if len(votes) == 1:
        return votes.pop()
    raise InputError(
        f"{table.path} seems to be a wide table, but nothing in it says which way round. If its "
        f"{len(table.cells):,} rows are items and its {len(columns):,} columns observers, add --rows items. "
        f"If the rows are observers, add --rows observers. {_IF_LONG}"
    )


def _refuse_misfits(table: Table, cells: pd.DataFrame, values: np.ndarray) -> None:
    """A column of ages or a row of means would pass for ratings, and spoil every figure."""
    frame = pd.DataFrame(values, index=cells.index, columns=cells.columns).dropna(axis=1, how="all")
    if frame.shape[1] < 3:
        return
    state_scale = f"If they are ratings, state the scale: --scale {np.nanmin(values):g} {np.nanmax(values):g}."
    low, high = np.sort(frame.min())[1], np.sort(frame.max())[-2]
    far = (frame.median() - (low + high) / 2).abs() > max(high - low, 4)
    fractional = (frame * 2 % 1).gt(0)
    for column in frame.columns[far | _few(fractional.mean() > 0.2)]:
        raise InputError(
            f"{table.path}: the numbers in column '{column}' are unlike the others. If they are not ratings, add "
            f'--ignore "{column}". {state_scale}'
        )
    for line in frame.index[_few(fractional.mean(axis=1) > 0.2)]:
        raise table.error(line, f"the numbers are unlike the others. If they are means, delete the row. {state_scale}")


def _few(fractional: pd.Series) -> pd.Series:
    """The rows or columns with fractions, if they all come last and the rest are the great majority."""
    trailing = fractional[::-1].cummin()[::-1]
    return trailing & (fractional.equals(trailing) and fractional.mean() <= 0.4)


def _row_names(table: Table, ids: pd.Series, values: np.ndarray, rows: str, options: ReadOptions) -> np.ndarray:
    rated = ids[~np.isnan(values).all(axis=1)]
    if rated.eq("").any():
        raise table.error(rated.eq("").idxmax(), f"there are ratings but no name in '{ids.name}'. Fill it in.")
    if rated.duplicated().any() and not options.rows:
        line = rated.duplicated().idxmax()
        raise table.error(
            line,
            f"'{rated[line]}' already has a row. If these are repeated ratings, add --rows {rows}. {_IF_LONG}",
        )
    return ids.to_numpy(object)


def _row_numbers(table: Table, rows: str) -> np.ndarray:
    """Rows count from the top, and again after each line of one comma, as in ITU's files of repeated ratings."""
    lines = table.cells.index.to_numpy()
    places = np.arange(len(lines))
    gaps = np.flatnonzero(np.diff(lines) > 1) + 1
    if len(gaps) and table.cells.shape[1] > 2 and not table.has_header and table.path.suffix.lower() == ".csv":
        text = read_text(table.path, MAX_BYTES).split("\n")
        for start in gaps:
            if "," in map(str.strip, text[lines[start - 1] : lines[start] - 1]):
                places[start:] -= places[start]
    return _numbered(rows, places)


def _numbered(kind: str, places: np.ndarray) -> np.ndarray:
    digits = len(str(places.max() + 1))
    return np.array([f"{kind[:-1]}{place + 1:0{digits}d}" for place in places], dtype=object)
