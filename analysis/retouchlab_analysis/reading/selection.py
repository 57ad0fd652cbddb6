"""Leave out the rows and columns that are not wanted, and account for them."""

from dataclasses import dataclass, replace

import pandas as pd

from retouchlab_analysis.ratings.omissions import Omitted, omitted
from retouchlab_analysis.reading import qualtrics
from retouchlab_analysis.reading.options import Layout, ReadOptions
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.tables import Table


@dataclass(frozen=True)
class Selection:
    """The wanted part of a ``table``, its ``ignored`` columns, and the ``dropped`` rows by reason."""

    table: Table
    ignored: list[str]
    dropped: dict[str, pd.DataFrame]

    def left_out(self, layout: Layout) -> tuple[Omitted, ...]:
        """What was dropped, once the layout has shown what a row holds. In a matrix, any column may be of ratings."""
        ignored = self.ignored if layout.wide else []
        rows = [
            omitted(reason, _ids(replace(self.table, cells=cells), layout), layout.entries + len(ignored))
            for reason, cells in self.dropped.items()
        ]
        reason = f"in the ignored column{'s' * (len(ignored) > 1)} {listed(map(repr, ignored))}"
        return *rows, Omitted(reason, len(ignored) * len(self.table.cells))


def select(table: Table, options: ReadOptions) -> Selection:
    """Apply ``where`` and ``ignore``, after dropping the rows that Qualtrics marks as no real responses."""
    cells, notes, dropped = table.cells, list(table.notes), {}
    if qualtrics.is_export(table) and (tests := qualtrics.previews(table)).any():
        responses = counted(int(tests.sum()), "preview or test response")
        notes.append(f"Left out {responses}: line {listed(cells.index[tests])}.")
        dropped["from previews and tests"], cells = cells[tests], cells[~tests]
    for name, value in options.where.items():
        column = cells[table.require(name)]
        wanted = column.str.casefold() == str(value).strip().casefold()
        if not wanted.any():
            raise InputError(f"{table.path}: no row has '{value}' in '{name}'. It holds {listed(column.unique())}.")
        notes.append(f"Left out {counted(int((~wanted).sum()), 'row')} where '{name}' is not '{value}', as asked.")
        dropped[f"where '{name}' was not '{value}'"], cells = cells[~wanted], cells[wanted]
    if ignored := list(dict.fromkeys(table.require(name) for name in options.ignore)):
        notes.append(f"Columns ignored, as asked: {listed(ignored)}.")
    if len(ignored) == cells.shape[1]:
        raise InputError(f"{table.path}: every column is ignored. Give --ignore fewer.")
    return Selection(replace(table, cells=cells.drop(columns=ignored), notes=tuple(notes)), ignored, dropped)


def joined(table: Table, name: str | None) -> Table:
    """The table with a column called ``a+b`` in place of ``a`` and ``b``, if that is the name asked for."""
    if not name or "+" not in name or table.find(name):
        return table
    first, *others = parts = [table.require(part.strip()) for part in name.split("+")]
    names = table.cells[first].str.cat(table.cells[others], sep=" / ").mask(table.cells[parts].eq("").all(axis=1), "")
    return replace(table, cells=pd.concat([names.rename(name), table.cells.drop(columns=parts)], axis=1))


def _ids(table: Table, layout: Layout) -> pd.DataFrame:
    ids = pd.DataFrame(index=table.cells.index)
    for role, column in layout.columns.items():
        ids[role] = joined(table, column).cells.get(column) if column else ids.index.map("line {}".format)
    return ids
