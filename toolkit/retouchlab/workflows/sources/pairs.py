"""Pairs of photos, from a study, an archive, a folder, a table or a data frame."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from retouchlab.workflows.result import PathName
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.images import IMAGE_SUFFIXES
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.pairs import PAIR_COLUMNS, SINGLES_CANNOT, PairList, read_pairs, vouched_for
from retouchlab_inputs.tables import Table, read_table
from retouchlab_inputs.tables.data_frames import table_of

Source = PathName | pd.DataFrame


def open_source(source: object, sheet: str | None, expect: Sequence[str] = PAIR_COLUMNS) -> Path | Table:
    """A folder as its path, and anything else as a table."""
    if isinstance(source, pd.DataFrame):
        refuse_options("a data frame has no sheets", sheet=sheet)
        return table_of(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"Give a path, a data frame or two photos, and not one {type(source).__name__}.")
    path = Path(source)
    if path.is_dir():
        refuse_options(f"{path} is a folder", sheet=sheet)
        return path
    if path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{path} is one photo. Give the retouched photo after it, or a table of pairs instead.")
    return read_table(path, sheet=sheet, expect=expect)


def measurable(items: pd.DataFrame, study: Path) -> pd.DataFrame:
    """What measuring takes from a study's items, which must all be pairs."""
    if len(single := items["item"][items["before"].isna()]):
        raise InputError(
            f"{study} holds single images ({listed(single, 3)}). {SINGLES_CANNOT}, so they need a study of pairs. "
            "`retouchlab analyze` gives the ratings of single images."
        )
    pairs, table = items.filter(["item", "before", "after", "group", "mask", "person"]), table_of(items)
    column = table.find("same_photo")
    return pairs.assign(same_photo=vouched_for(table, column).to_numpy()) if column else pairs


def pairs_of(source: Path | Table) -> PairList:
    """The pairs of an opened source. A table's missing photos are left to fail one by one."""
    if isinstance(source, Path) and any(source.glob("study.*")):
        from retouchlab_server.exporting.reading import holds_results, open_results  # Slow to import.

        if holds_results(source):
            with open_results(source) as study:
                return PairList(measurable(study.pairs(), source))
    return read_pairs(source, must_exist=False)
