"""From a file or a DataFrame to ratings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from retouchlab_analysis.ratings.checks import check_scale
from retouchlab_analysis.reading import mturk, names, qualtrics
from retouchlab_analysis.reading.long import candidate_columns, is_long, read_long
from retouchlab_analysis.reading.options import Ratings, ReadOptions
from retouchlab_analysis.reading.selection import joined, select
from retouchlab_analysis.reading.wide import read_wide
from retouchlab_inputs.data_frames import table_of
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.tables import Table, read_table


def read_ratings(source: str | Path | pd.DataFrame, **options: Any) -> Ratings:
    """Read long or wide ratings, a Mechanical Turk batch or a Qualtrics export. Keywords are those of `ReadOptions`.

    Where the table could be read in more than one way, an `InputError` names the options that settle it.
    """
    chosen = _checked(ReadOptions(**options))
    table = table_of(source) if isinstance(source, pd.DataFrame) else _from_file(Path(source), chosen)
    selection = select(qualtrics.without_headings(table) if qualtrics.is_export(table) else table, chosen)
    table = selection.table
    simulated = table.simulated
    if mturk.is_batch(table) and not chosen.rows:
        table, chosen = mturk.as_long(table, chosen)
    elif qualtrics.is_export(table):
        chosen = qualtrics.as_wide(table, chosen)
    table = _with_observers(joined(joined(table, chosen.item), chosen.observer), chosen)
    candidates = candidate_columns(table, chosen)
    long = is_long(table, candidates, chosen)
    ratings, layout = read_long(table, candidates, chosen) if long else read_wide(table, chosen)
    rows_made_of_one = len(table.cells) // len(selection.table.cells)  # A HIT may hold several items.
    left_out = selection.left_out(replace(layout, entries=layout.entries * rows_made_of_one))
    ratings = replace(ratings, left_out=(*left_out, *ratings.left_out))
    if ratings.table.empty:
        raise InputError(f"{table.path} holds no ratings: every cell for one is empty.")
    if not chosen.match_case:
        ratings = _one_spelling(table, ratings, asked=chosen.match_case is False)
    return replace(ratings, notes=(*table.notes, *ratings.notes), simulated=simulated)


def _checked(options: ReadOptions) -> ReadOptions:
    rows = options.rows and options.rows.strip().lower().removesuffix("s") + "s"
    if rows not in (None, "items", "observers"):
        raise InputError(f"--rows must be items or observers, not '{options.rows}'.")
    if rows and (options.rating or (options.observer if rows == "items" else options.item)):
        raise InputError(f"With --rows {rows} the table is wide, and only --{rows[:-1]} can name a column.")
    if options.scale:
        check_scale(options.scale)
    labels = [str(label) for label in options.labels]
    if len({label.casefold().strip() for label in labels}) < len(labels):
        raise InputError(f"The labels must all differ: {listed(labels, 20)}.")
    return replace(options, rows=rows, labels=labels, missing=[str(value) for value in options.missing])


def _from_file(path: Path, options: ReadOptions) -> Table:
    """The table, with a first row of numbers taken as names only where it cannot be ratings."""
    expected = [*names.KNOWN, *filter(None, (options.item, options.observer, options.rating))]
    table = read_table(path, expect=expected, sheet=options.sheet, header=options.header)
    if options.header is not None or min(table.cells.shape) < 2:
        return table
    top = table.cells.columns[1:] if table.has_header else table.cells.iloc[0]
    first = parse_numbers(pd.Series(top, dtype="str")).to_numpy()
    if np.isnan(first).any() or len(set(first)) < len(first):
        return table
    below = parse_numbers(pd.Series(table.cells.iloc[1:200, 1:].to_numpy().ravel(), dtype="str"))
    could_be_ratings = np.mean((first >= below.min()) & (first <= below.max())) > 0.75
    counts_up = first[0] in (0, 1) and bool(np.all(np.diff(first) == 1))
    if table.has_header:
        doubtful = could_be_ratings and not (
            names.is_id(table.cells.columns[0]) or table.cells.columns[0] == "column 1"
        )
    elif len(first) > 3 and not could_be_ratings and np.all(first % 1 == 0):
        return read_table(path, sheet=options.sheet, header=True)
    else:
        doubtful = counts_up and len(first) > 2
    if doubtful:
        raise InputError(f"{path}: its first row could be column names or ratings. Add --header or --no-header.")
    return table


def _with_observers(table: Table, options: ReadOptions) -> Table:
    """A table of nothing but items and their ratings is Shrout and Fleiss's first case: a new observer each time."""
    found = candidate_columns(table, options) if table.cells.shape[1] == 2 else {}
    if not (found.get("item") and found.get("rating")) or found["observer"] or options.rows:
        return table
    note = "No column names observers, so each rating counts as from a different one."
    return replace(table, cells=table.cells.assign(observer=table.cells.index.astype(str)), notes=(*table.notes, note))


def _one_spelling(table: Table, ratings: Ratings, *, asked: bool) -> Ratings:
    """``Anna`` and ``anna`` are probably one observer, but ``A`` and ``a`` may be two items, so the user must say."""
    frame, notes = ratings.table, ratings.notes
    for role in ("observer", "item"):
        ids = pd.Series(frame[role].unique())
        first = ids.groupby(ids.str.casefold().str.replace(r"\s+", " ", regex=True)).transform("first")
        if not (others := ids != first).any():
            continue
        shown = listed((f"'{one}' and '{other}'" for one, other in zip(first[others], ids[others], strict=True)), 3)
        if not asked:
            raise InputError(
                f"{table.path}: some {role}s differ only in letter case or spacing: {shown}. If they are the same, add "
                "--ignore-case. If they are different, add --match-case."
            )
        frame = frame.assign(**{role: frame[role].map(first.set_axis(ids))})
        notes = (*notes, f"Counted as one {role}, as asked: {shown}.")
    return replace(ratings, table=frame, notes=notes)
