"""Folders that hold some ratings twice: in a merged file, or in one that was downloaded again."""

import pandas as pd

from retouchlab_analysis.ratings.design import Factor
from retouchlab_analysis.reading.layout import Layout
from retouchlab_inputs.errors import listed
from retouchlab_inputs.tables.folders import FILE_COLUMN

_COPY_MARK = r"(?i)(?: ?\(\d+\)|(?: -)? copy(?: \d+)?)$"  # As browsers and file managers name a second file.


def refuse_copies(layout: Layout) -> None:
    """Files in which each observer has just the ratings that they have in another."""
    options = layout.options
    if FILE_COLUMN not in layout.cells or not layout.is_long or options.repeats or options.observer == FILE_COLUMN:
        return
    (files, file_names), (observers, ids) = layout.coded(FILE_COLUMN), layout.coded(layout.by_row["observer"])
    if by_file := layout.by_row["observer"] == FILE_COLUMN:
        observers = pd.factorize(ids.str.replace(_COPY_MARK, "", regex=True))[0][observers]
    if not Factor(observers, ids).varies(files).any():
        return
    rated = layout.cells[[*layout.parts(layout.by_row["item"]), *layout.by_column.index]]
    sums = pd.util.hash_pandas_object(rated, index=False).groupby([files, observers]).sum()
    sessions = sums.rename_axis(["file", "observer"]).reset_index(name="ratings")
    sessions = sessions.iloc[sessions.groupby("file").transform("size").argsort(kind="stable")]
    # A merged file is the copy, unless it has observers that no other file has.
    for ordered in (sessions, sessions[::-1]):
        is_copy = ordered.duplicated(["observer", "ratings"]).groupby(ordered["file"]).all()
        if copies := file_names[is_copy.index[is_copy]].tolist():
            raise layout.unclear(
                f"all the ratings in {listed(map(repr, copies), 4)} are also in other files.",
                {
                    "If they are copies": {"without": {FILE_COLUMN: "|".join(copies)}},
                    "If they only happen to agree": {"observer": FILE_COLUMN} if by_file else {"repeats": "first"},
                },
            )
