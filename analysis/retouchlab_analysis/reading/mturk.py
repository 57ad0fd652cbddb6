"""Mechanical Turk's batch results: a row per assignment, with ``Input.`` and ``Answer.`` columns."""

import re
from dataclasses import replace

import pandas as pd

from retouchlab_analysis.reading.options import ReadOptions
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.tables import Table


def is_batch(table: Table) -> bool:
    """Whether a table is a batch's results."""
    return bool(table.find("WorkerId") and table.find("HITId") and _starting(table, "answer"))


def as_long(table: Table, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """The batch with one rating to a row, and the options that name its columns."""
    options = replace(options, observer=options.observer or "WorkerId")
    if (status := table.find("AssignmentStatus")) and (
        rejected := table.cells[status].str.lower().eq("rejected").sum()
    ):
        note = f'Kept {counted(rejected, "rejected assignment")}; --where "{status}=Approved" keeps only approved ones.'
        table = replace(table, notes=(*table.notes, note))
    answers = _starting(table, "answer")
    if options.rating or len(answers) == 1:
        return table, replace(options, item=options.item or _hit_column(table), rating=options.rating or answers[0])
    families = [family for family in _families(answers) if len(family) > 1]
    if len(families) != 1:
        raise InputError(f"{table.path} has several answers. Name one of {listed(answers)} with --rating.")
    unfold = _radio_buttons if _are_ticks(table.cells[list(families[0].values())]) else _several_items
    return unfold(table, families[0], options)


def _starting(table: Table, prefix: str) -> list[str]:
    return [column for column in table.cells if column.lower().startswith(f"{prefix}.")]


def _hit_column(table: Table) -> str:
    """A HIT is an item, unless inputs were posted several times, as when batches are kept to nine assignments."""
    hit, inputs = table.require("HITId"), _starting(table, "input")
    if inputs and 1 < (distinct := len(table.cells[inputs].drop_duplicates())) < 0.8 * table.cells[hit].nunique():
        raise InputError(
            f"{table.path}: its {table.cells[hit].nunique():,} HITs hold only {distinct:,} different inputs. To join "
            f'them, add --item "{"+".join(inputs)}". To keep each HIT as an item, add --item {hit}.'
        )
    return hit


def _families(columns: list[str]) -> list[dict[int, str]]:
    """Columns that differ only in their last number, by that number."""
    families: dict[tuple[str, str], dict[int, str]] = {}
    for column in columns:
        if match := re.fullmatch(r"(.*?)(\d+)(\D*)", column):
            families.setdefault((match[1], match[3]), {})[int(match[2])] = column
    return list(families.values())


def _are_ticks(cells: pd.DataFrame) -> bool:
    ticks = cells.map(str.lower)
    return bool(ticks.isin(["true", "false", ""]).all(axis=None) and ticks.eq("true").sum(axis=1).le(1).all())


def _radio_buttons(table: Table, buttons: dict[int, str], options: ReadOptions) -> tuple[Table, ReadOptions]:
    ticked = pd.DataFrame(
        {str(number): table.cells[column].str.lower().eq("true") for number, column in buttons.items()}
    )
    cells = table.cells.drop(columns=list(buttons.values()))
    cells["ticked"] = ticked.idxmax(axis=1).where(ticked.any(axis=1), "")
    note = f"'ticked' is the number of whichever is true of {listed(buttons.values())}."
    table = replace(table, cells=cells, notes=(*table.notes, note))
    return table, replace(options, item=options.item or _hit_column(table), rating="ticked")


def _several_items(table: Table, answers: dict[int, str], options: ReadOptions) -> tuple[Table, ReadOptions]:
    inputs = [family for family in _families(_starting(table, "input")) if family.keys() == answers.keys()]
    if not inputs or options.item:
        raise InputError(
            f"{table.path} has several answers to a HIT, and no Input columns numbered like them. "
            f"Name one of {listed(answers.values())} with --rating."
        )
    worker = table.require(options.observer or "WorkerId")
    parts = [
        pd.DataFrame(
            {
                worker: table.cells[worker],
                "input": table.cells[[family[number] for family in inputs]].agg(" / ".join, axis=1),
                "answer": table.cells[column],
            }
        )
        for number, column in answers.items()
    ]
    cells = pd.concat(parts).sort_index(kind="stable")
    note = f"Each HIT holds {len(answers)} items: {listed(answers.values(), 3)} rate the Input columns of their number."
    table = replace(table, cells=cells, notes=(*table.notes, note))
    return table, replace(options, observer=worker, item="input", rating="answer")
