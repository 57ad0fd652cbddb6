"""Qualtrics exports: a row per response, below up to three rows of headings."""

from dataclasses import replace

from retouchlab_analysis.reading.options import ReadOptions
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.tables import Table, name_key


def is_export(table: Table) -> bool:
    """Whether a table has the columns that Qualtrics adds to every export."""
    return bool(table.find("ResponseId") and table.find("RecordedDate"))


def as_wide(table: Table, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """The real responses alone and, unless columns were named, the options that make each one an observer."""
    cells, notes, response = table.cells, list(table.notes), table.require("ResponseId")
    headings = cells[response].map(name_key).str.match("responseid$|importid")
    if headings.any():
        notes.append(f"Passed over Qualtrics' further headings, on line {listed(cells.index[headings])}.")
        cells = cells[~headings]
    if (channel := table.find("DistributionChannel")) and (tests := cells[channel].isin(["preview", "test"])).any():
        notes.append(
            f"Left out {counted(int(tests.sum()), 'preview or test response')}: line {listed(cells.index[tests])}."
        )
        cells = cells[~tests]
    if cells.empty:
        raise InputError(f"{table.path} holds no response but previews and tests. Export it again when there are some.")
    if not (options.item or options.rating or options.rows == "items"):
        options = replace(options, rows="observers", observer=options.observer or response)
    return replace(table, cells=cells, notes=tuple(notes)), options
