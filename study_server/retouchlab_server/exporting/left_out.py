"""Why each stored presentation that is not among a study's ratings was left out of them."""

from dataclasses import replace

import pandas as pd
from sqlalchemy import case, func, select

from retouchlab_analysis.ratings.omissions import Omitted, omitted
from retouchlab_inputs.tables import read_table
from retouchlab_inputs.tables.sheets import MAX_BYTES
from retouchlab_inputs.text import read_text
from retouchlab_server.exporting.reading import Export
from retouchlab_server.storage.models import Kind, Pair, Participation, Status, Step
from retouchlab_server.study import Study
from retouchlab_server.study.summaries import IS_ANALYSED, presentations

_COLUMNS = ["observer", "item", "kind"]
_NOT_RATINGS = {
    Kind.CALIBRATION: "that were views of calibration pairs",
    Kind.PRACTICE: "that were practice",
    Kind.CHECK: "that were attention checks",
    Kind.GOLD: "that were of gold items",
}


def left_out(results: Study | Export, statuses: pd.Series) -> tuple[Omitted, ...]:
    """The presentations by reason. `statuses` holds the status of each observer's session."""
    rows = _of_study(results) if isinstance(results, Study) else _of_export(results)
    status = rows["observer"].map(statuses)
    reasons = {
        f"from sessions with the status '{name}'": status == name
        for name in sorted(set(status.dropna().unique()) - {Status.COMPLETED})
    }
    completed, is_rating = status == Status.COMPLETED, ~rows["kind"].isin(list(_NOT_RATINGS))
    reasons |= {reason: completed & (rows["kind"] == kind) for kind, reason in _NOT_RATINGS.items()}
    reasons["that rated pairs which we later retired"] = completed & is_rating
    rows["item"] = rows["item"].where(is_rating)
    return tuple(
        replace(omitted(reason, rows[which]), entries=int(rows["count"][which].sum()))
        for reason, which in reasons.items()
    )


def _of_study(study: Study) -> pd.DataFrame:
    """Counted by the database, since every session has many presentations whose items do not matter here."""
    item = case((Step.kind.not_in(_NOT_RATINGS), select(Pair.item).where(Pair.id == Step.pair_id).scalar_subquery()))
    each = presentations(Participation.observer, item.label("item"), Step.kind).where(~IS_ANALYSED).subquery()
    with study.database.read() as db:
        return pd.DataFrame(db.execute(select(each, func.count()).group_by(*each.c)), columns=[*_COLUMNS, "count"])


def _of_export(export: Export) -> pd.DataFrame:
    path = export.folder / "other_presentations.csv"
    if not path.is_file() or len(read_text(path, MAX_BYTES).strip().splitlines()) < 2:
        return pd.DataFrame(columns=[*_COLUMNS, "count"])
    table = read_table(path, expect=_COLUMNS)
    shown = table.cells.drop_duplicates(["observer", table.require("trial")])  # Each question has a row of its own.
    return pd.DataFrame({name: shown[table.require(name)] for name in _COLUMNS}).assign(count=1)
