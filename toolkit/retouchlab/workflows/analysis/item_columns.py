"""`--with`: more columns about the items, from a table of their own."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from retouchlab.workflows.result import PathName
from retouchlab_analysis import CompareOptions, Ratings
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.tables import Table, name_key, read_table
from retouchlab_inputs.tables.data_frames import table_of


def read_items(source: PathName | pd.DataFrame | None) -> Table | None:
    """The table that ``--with`` names, if any."""
    if isinstance(source, pd.DataFrame):
        return table_of(source)
    return None if source is None else read_table(Path(source), expect=("item", "before", "after"))


def with_item_columns(ratings: Ratings, items: Table | None, comparing: CompareOptions | None) -> Ratings:
    """Add the columns that the comparison needs, and that the ratings lack."""
    if items is None or comparing is None:
        return ratings
    own = {name_key(name) for name in ratings.table.columns}
    wanted = {name: items.find(name) for name in comparing.columns if name_key(name) not in own}
    if not (found := {name: column for name, column in wanted.items() if column}):
        if wanted:
            items.require(*wanted)
        raise InputError(f"The ratings have {listed(comparing.columns)} themselves. Leave --with out.")
    codes, names = pd.factorize(ratings.table["item"].astype("str"))
    rows = _rows(items, pd.Series(names))
    if rows.isna().all():
        raise InputError(f"{items.path} has none of the rated items, such as {listed(names, 3)}, in 'item' or 'after'.")
    notes = [f"Joined {listed(found)} from {items.path}, by item."]
    if len(lacking := names[rows.isna()]):
        notes.append(f"It lacks {counted(len(lacking), 'item')}, which cannot be compared: {listed(lacking)}.")
    places = rows.fillna(-1).to_numpy(int)[codes]
    columns = {name: items.values(column).array.take(places, allow_fill=True) for name, column in found.items()}
    return replace(ratings, table=ratings.table.assign(**columns), notes=(*ratings.notes, *notes))


def _rows(items: Table, names: pd.Series) -> pd.Series:
    """Each item's row, by its name or else by its altered photo's file, with or without folder and suffix."""
    key = items.require("item", "after")
    if (twice := items.cells[key].duplicated()).any():
        raise items.error(twice.idxmax(), f"'{items.cells[key][twice].iloc[0]}' already has a row. Keep one.")
    rows = names.map(_places(items.cells[key]))
    files = items.cells[items.find("after") or key]
    for spare in ("^$", r"^.*[/\\]", r"^.*[/\\]|\.[A-Za-z]{3,4}$"):
        short = names.str.replace(spare, "", regex=True)
        places = short.map(_places(files.str.replace(spare, "", regex=True)))
        rows = rows.fillna(places.mask(short.duplicated(keep=False) | places.isin(rows)))
    return rows


def _places(names: pd.Series) -> dict[str, int]:
    """The row of each name that only one row has."""
    is_shared = names.duplicated(keep=False).tolist()
    return {name: place for place, name in enumerate(names.tolist()) if not is_shared[place]}
