"""A data frame as a table, so that it is read by the same rules as a file."""

from pathlib import Path

import pandas as pd

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.tables import Table


def table_of(frame: pd.DataFrame) -> Table:
    """Rows count from 1, an index that means something becomes a column, and paths start at the current folder."""
    has_header = not isinstance(frame.columns, pd.RangeIndex)
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(drop=all(name in frame.columns for name in frame.index.names))
    cells = frame.astype("str").where(frame.notna(), "").rename(columns=str).set_axis(range(1, len(frame) + 1))
    if cells.empty or cells.columns.has_duplicates:
        raise InputError("The DataFrame needs at least one row, and columns with different names.")
    return Table(Path("The DataFrame"), cells, has_header, ())
