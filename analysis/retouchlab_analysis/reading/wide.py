"""Tables with items down and observers across, or the reverse."""

import numpy as np
import pandas as pd

from retouchlab_analysis.ratings.omissions import NO_ANSWER, Omitted
from retouchlab_analysis.reading import names
from retouchlab_analysis.reading.long import label_notes, label_scale
from retouchlab_analysis.reading.non_ratings import refuse_non_ratings
from retouchlab_analysis.reading.options import Layout, Ratings, ReadOptions
from retouchlab_analysis.reading.summaries import summary_columns, summary_rows
from retouchlab_analysis.reading.values import Answers, labels_needed, read_answers
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.sheets import MAX_BYTES
from retouchlab_inputs.tables import Table, name_key
from retouchlab_inputs.text import read_text

_OTHER = {"items": "observers", "observers": "items"}
_IF_LONG = "If each row is one rating, name its columns with --observer, --item and --rating."


def read_wide(table: Table, options: ReadOptions) -> tuple[Ratings, Layout]:
    """Melt a matrix, leaving out its column of ids and the rows and columns that summarise or describe."""
    cells, notes = table.cells, []
    id_column = _id_column(table, options)
    others = cells.iloc[:, int(_is_row_number(table)) :].drop(columns=id_column or [], errors="ignore")
    if id_column and (summaries := summary_rows(others, cells[id_column])).any():
        notes.append(f"Rows left out as summaries: {listed(cells.loc[summaries, id_column])}.")
        cells, others = cells[~summaries], others[~summaries]
    ids = cells[id_column] if id_column else None
    columns = _rating_columns(others.loc[:, ~summary_columns(others)], table, options)
    if left_out := [column for column in cells if column != id_column and column not in columns]:
        notes.append(f"Columns left out as summaries or descriptions: {listed(left_out, 20)}.")
    rows = _orientation(table, options, ids, list(columns))
    refuse_non_ratings(table, pd.DataFrame(columns, index=cells.index), ids, rows, on_scale=bool(options.scale))
    values, order = read_answers(cells[list(columns)], table, options)
    down = _row_names(table, ids, values, rows, options) if ids is not None else _row_numbers(table, rows)
    across = np.array(list(columns)) if table.has_header else _numbered(_OTHER[rows], np.arange(len(columns)))

    row, column = np.nonzero(~np.isnan(values))
    frame = pd.DataFrame({rows[:-1]: pd.Index(down)[row], _OTHER[rows][:-1]: pd.Index(across)[column]})
    frame["rating"] = values[row, column]
    named = f"named in '{id_column}'" if id_column else "numbered from the top"
    in_columns = f"{len(across):,} {_OTHER[rows]} in columns, from '{across[0]}' to '{across[-1]}'"
    notes.insert(0, f"A wide table: {len(set(down)):,} {rows} in rows, {named}; {in_columns}.")
    if empty := values.size - len(frame):
        notes.append(f"No rating in {counted(empty, 'cell')}.")
    if unrated := [*down[np.isnan(values).all(axis=1)], *across[np.isnan(values).all(axis=0)]]:
        notes.append(f"No rating at all for {listed(name or 'an unnamed row' for name in unrated)}.")
    with_gaps = {rows: down[np.isnan(values).any(axis=1)], _OTHER[rows]: across[np.isnan(values).any(axis=0)]}
    ratings = Ratings(
        frame[["observer", "item", "rating"]],
        (*notes, *label_notes(order)),
        options.scale or label_scale(order),
        left_out=(Omitted(NO_ANSWER, empty, **{role: frozenset(ids) - {""} for role, ids in with_gaps.items()}),),
    )
    return ratings, Layout({rows[:-1]: id_column}, len(columns), wide=True)


def _id_column(table: Table, options: ReadOptions) -> str | None:
    if name := options.item or options.observer:
        return table.require(name)
    cells, first = table.cells, table.cells.columns[0]
    # Where rows are observers, a column called "face" is one of the items.
    wrong_kind = _OTHER.get(options.rows or "", "")
    named = [column for column in cells.columns[:20] if names.is_id(column) and names.kind_of([column]) != wrong_kind]
    distinct = [column for column in named if cells[column].nunique() > 0.75 * len(cells)]
    if distinct:
        return max(distinct, key=lambda column: names.kind_of([column]) is not None)
    is_text = Answers(cells[[first]].to_numpy(object), table, options).unreadable.mean() > 0.5
    is_distinct = cells[first].nunique() > 0.75 * len(cells)
    return first if first in named or (is_text and is_distinct) or _is_row_number(table) else None


def _is_row_number(table: Table) -> bool:
    """Whether the first column has no name where the others have, or just counts the rows."""
    first = table.cells.iloc[:, 0]
    return (table.has_header and first.name == "column 1") or (
        len(first) > 5 and parse_numbers(first).diff()[1:].eq(1).all()
    )


def _rating_columns(cells: pd.DataFrame, table: Table, options: ReadOptions) -> dict[str, np.ndarray]:
    """The columns that hold ratings, each with the numbers that it has."""
    text = cells.to_numpy(object)
    answers = Answers(text, table, options)
    is_text = answers.unreadable.sum(axis=0) > (~answers.blank).sum(axis=0) / 2
    if is_text.size and is_text.mean() > 0.75 and not options.labels and len(set(text[:, is_text].ravel())) <= 20:
        raise labels_needed(table, text[:, is_text][~answers.blank[:, is_text]])
    if is_text.all():
        raise InputError(
            f"{table.path}: no column of {listed(table.cells.columns, 20)} holds ratings as plain numbers, without "
            f"units or signs such as %. {_IF_LONG}"
        )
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
    if len(columns) == 1:
        raise InputError(
            f"{table.path}: its columns are not recognisable: {listed(table.cells.columns, 20)}. {_IF_LONG} "
            'If the first row is no header, add --no-header, and call them "column 1" and so on.'
        )
    raise InputError(
        f"{table.path} seems to be a wide table, but nothing in it says which way round. If its "
        f"{len(table.cells):,} rows are items and its {len(columns):,} columns observers, add --rows items. "
        f"If the rows are observers, add --rows observers. {_IF_LONG}"
    )


def _row_names(table: Table, ids: pd.Series, values: np.ndarray, rows: str, options: ReadOptions) -> np.ndarray:
    rated = ids[~np.isnan(values).all(axis=1)]
    if rated.eq("").any():
        raise table.error(rated.eq("").idxmax(), f"there are ratings but no name in '{ids.name}'. Fill it in.")
    if rated.duplicated().any() and not options.rows:
        line = rated.duplicated().idxmax()
        raise table.error(
            line,
            f"'{rated[line]}' already has a row. If these are repeats, add --rows {rows}. "
            f"If it takes two columns to name a row, add --{rows[:-1]} A+B. {_IF_LONG}",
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
