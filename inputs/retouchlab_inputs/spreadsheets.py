"""CSV output in which text stays text when a spreadsheet opens it."""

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
    import numpy as np

    table = frame.reset_index(drop=not any(frame.index.names))
    for column in table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz", "str"]):
        table[column] = table[column].map(guard)
    for column in table.select_dtypes(["float64", "str"]):  # Ids and ratings repeat, so each is spelt just once.
        codes, values = table[column].factorize()
        table[column] = np.array([*(str(guard(value)) for value in values.tolist()), ""], object)[codes]
    write_atomically(path, table.rename(columns=guard).to_csv(index=False, lineterminator="\n"))
