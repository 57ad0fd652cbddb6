"""CSV output in which text stays text when a spreadsheet opens it."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from retouchlab_inputs.files import write_atomically

if TYPE_CHECKING:  # The server uses this module, and need not load pandas.
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def guard(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def unguard(cell: str) -> str:
    """Undo `guard`, so that our own tables read back as they were written."""
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell


def write_csv(frame: "pd.DataFrame", path: Path) -> None:
    """Write a table as UTF-8 CSV. A named index becomes the first columns."""
    table, text = frame.reset_index(drop=not any(frame.index.names)), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(guard, table.columns))
    writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    write_atomically(path, text.getvalue())


def _cells(column: "pd.Series") -> Iterable[object]:
    if column.dtype == object:
        return map(guard, column.where(column.notna(), "").tolist())
    codes, values = column.factorize()  # Ids and ratings repeat, so each is spelt just once. An empty cell is -1.
    return map([*(str(guard(value)) for value in values.to_numpy()), ""].__getitem__, codes.tolist())
