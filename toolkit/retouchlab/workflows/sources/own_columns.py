"""`--with TABLE`: the user's own numbers for each pair, such as LPIPS."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.pairs import AFTER_NAMES, BEFORE_NAMES, ITEM_NAMES, PAIR_COLUMNS
from retouchlab_inputs.tables import Table, name_key
from retouchlab_metric.regression.tables import KNOWN_STATISTICS, MEASUREMENT_COLUMNS

_NOT_MEASURES = (*PAIR_COLUMNS, *KNOWN_STATISTICS, *MEASUREMENT_COLUMNS, "group", "mask", "person", "same_photo")


def own_measures(table: Table) -> list[str]:
    """The named columns that hold mostly numbers, and that retouchlab neither measures nor reads in another way."""
    taken = {name_key(name) for name in (*_NOT_MEASURES, "simulated")}
    return [
        name
        for name, cells in table.cells.items()
        if name_key(name) not in taken
        and not name.startswith("column ")  # The unnamed row numbers that pandas and R write.
        and parse_numbers(cells, decimal_comma=table.decimal_comma).notna().sum() > (cells != "").sum() / 2
    ]


def join_columns(table: Table, names: Sequence[str], items: pd.DataFrame) -> pd.DataFrame:
    """The table's columns `names` for the `items`, which are by item and may have photos. Each needs every value."""
    lines = _lines_of(table, items)
    values = pd.DataFrame({name: table.numbers(table.require(name)) for name in names}, table.cells.index).loc[lines]
    for line, gaps in values.isna()[values.isna().any(axis=1)].head(1).iterrows():
        raise table.error(line, f"'{gaps.idxmax()}' is empty. Fill it in, or delete the column.")
    return values.set_axis(items.index)


def _lines_of(table: Table, items: pd.DataFrame) -> pd.Series:
    """Each item's line, by the first key that the table has once for every item."""
    best = pd.Series(index=items.index, dtype=float)
    for ours, theirs in _keys(table, items):
        lines = ours.map(pd.Series(theirs.index, theirs)[~theirs.duplicated(keep=False).to_numpy()])
        best = max(best, lines, key=pd.Series.count)
    if best.isna().any():
        lacking = best.index[best.isna()]
        raise InputError(
            f"{table.path} has no row, or more than one, for {counted(len(lacking), 'pair')}: {listed(lacking)}. "
            "Give each pair one row, with its name in a column 'item', or its photos in 'before' and 'after'."
        )
    return best.astype(int)


def _keys(table: Table, items: pd.DataFrame) -> Iterator[tuple[pd.Series, pd.Series]]:
    """Ways to tell pairs apart, each for the items and for the table's lines: names, paths, then files' names."""
    if column := table.find(*ITEM_NAMES):
        yield items.index.to_series(), table.cells[column]
    found = {"before": table.find(*BEFORE_NAMES), "after": table.find(*AFTER_NAMES)}
    sides = {side: column for side, column in found.items() if column and side in items}
    if "after" in sides:
        ours = items[list(sides)].map(lambda path: Path(str(path)))
        theirs = table.cells[list(sides.values())].map(lambda cell: table.path.parent / cell.replace("\\", "/"))
        for key in (lambda path: str(path.resolve()), lambda path: path.name):
            own, other = (paths.map(key).agg("\n".join, axis=1) for paths in (ours, theirs))
            if own.nunique() == len(ours.drop_duplicates()):  # Files in different folders may share a name.
                yield own, other
