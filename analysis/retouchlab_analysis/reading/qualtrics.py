"""Qualtrics exports: a row per response, below up to three rows of headings."""

from dataclasses import replace

import pandas as pd

from retouchlab_analysis.reading.options import ReadOptions
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.tables import Table, name_key


def is_export(table: Table) -> bool:
    """Whether a table has the columns that Qualtrics adds to every export."""
    return bool(table.find("ResponseId") and table.find("RecordedDate"))


def without_headings(table: Table) -> Table:
    """The responses, without the question texts and import ids above them."""
    headings = table.cells[table.require("ResponseId")].map(name_key).str.match("responseid$|importid")
    if not headings.any():
        return table
    note = f"Passed over Qualtrics' further headings, on line {listed(table.cells.index[headings])}."
    return replace(table, cells=table.cells[~headings], notes=(*table.notes, note))


def previews(table: Table) -> pd.Series:
    """Which responses are previews or tests."""
    channel = table.find("DistributionChannel")
    tests = table.cells[channel].isin(["preview", "test"]) if channel else pd.Series(False, table.cells.index)
    if tests.all():
        raise InputError(f"{table.path} holds no response but previews and tests. Export it again when there are some.")
    return tests


def as_wide(table: Table, options: ReadOptions) -> ReadOptions:
    """Unless columns were named, the options that make each response an observer."""
    if options.item or options.rating or options.rows == "items":
        return options
    return replace(options, rows="observers", observer=options.observer or table.require("ResponseId"))
