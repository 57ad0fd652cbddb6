"""Ratings and ready statistics from a table."""

from collections.abc import Sequence

import pandas as pd

from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.pairs import AFTER_NAMES, BEFORE_NAMES, ITEM_NAMES, read_pairs
from retouchlab_inputs.tables import Table
from retouchlab_metric.regression.features import GROUPS, KNOWN_STATISTICS, features_to_measure
from retouchlab_metric.regression.rated_pairs import MeasurementSettings

RATING_NAMES = ("mean", "mean rating", "rating", "score", "mos")
MEASUREMENT_COLUMNS = ("method_version", "regions", "extended_version", "learned_version", "network_weights")


def names_photos(table: Table) -> bool:
    """Whether the table has columns for both photos."""
    return bool(table.find(*BEFORE_NAMES) and table.find(*AFTER_NAMES))


def is_ready(table: Table, names: Sequence[str]) -> bool:
    """Whether the statistics come from the table, and not from measuring its photos."""
    return not names_photos(table) or all(table.find(name) for name in names if name in KNOWN_STATISTICS)


def read_items(table: Table, *, photos_needed: bool) -> pd.DataFrame:
    """By line: `item`, `group` and, where the table has them, the photos, `mask` and `person`."""
    if names_photos(table):
        return read_pairs(table, must_exist=photos_needed).frame
    cells = table.cells.astype(object).where(table.cells != "", None)
    named = table.find(*ITEM_NAMES)
    if named and (cells[named].isna().any() or cells[named].duplicated().any()):
        line = cells.index[cells[named].isna() | cells[named].duplicated()][0]
        raise table.error(line, f"the name in column '{named}' is empty or used twice. Give each pair its own.")
    items = pd.DataFrame({"item": cells[named] if named else cells.index.map("line {}".format)}, index=cells.index)
    group, before = table.find("group"), table.find(*BEFORE_NAMES)
    items["group"] = cells[group] if group else None
    items["before"] = cells[before].map(table.path.parent.joinpath, na_action="ignore") if before else None
    return items


def read_mean_ratings(
    table: Table, target: str | None, scale: tuple[float, float] | None = None
) -> tuple[pd.Series, list[str]]:
    """By line, the ratings of the rows that have one, and notes on what was read."""
    present = [column for name in RATING_NAMES if (column := table.find(name))]
    if not target and not present:
        raise InputError(
            f"{table.path} has no column of ratings (such as 'score'). Name one with --target. "
            f"Its columns are: {listed(table.cells.columns, 20)}."
        )
    column = table.require(target) if target else present[0]
    ratings = table.numbers(column).rename(column)
    if scale and len(off := ratings.index[~ratings.between(*scale) & ratings.notna()]):
        raise table.error(off[0], f"the rating {ratings[off[0]]:g} is off the scale from {scale[0]:g} to {scale[1]:g}.")
    if ratings.isna().all():
        raise InputError(f"{table.path}: column '{column}' is empty. Name the column of ratings with --target.")
    notes = list(table.remarks)
    if not target and len(present) > 1:
        notes.append(f"{table.path}: the ratings are column '{column}'. Choose another with --target.")
    if len(blank := ratings.index[ratings.isna()]):
        notes.append(f"{table.path}: left out {counted(len(blank), 'line')} with no '{column}': {listed(blank)}.")
    return ratings.dropna(), notes


def read_statistics(table: Table, names: Sequence[str]) -> pd.DataFrame:
    """By line, the named statistics and any others that we know and that have no gaps. Named edits may have."""
    if missing := [name for name in names if not table.find(name)]:
        raise InputError(
            f"{table.path} lacks the statistics {listed(missing, 20)}. Add them (retouchlab measure --features "
            f"{features_to_measure(missing)} writes ours), or the photos as 'before' and 'after', or name your own "
            "statistics with --columns. "
            f"Its columns are: {listed(table.cells.columns, 20)}."
        )
    # An edit's name may also be a design's factor, so edits are read unasked only from the table that measure wrote.
    others = [name for name in KNOWN_STATISTICS if name not in GROUPS["edits"] or table.find("edit_size")]
    columns = {name: column for name in (*names, *others) if (column := table.find(name))}
    statistics = pd.DataFrame({name: table.numbers(column) for name, column in columns.items()})
    gaps = statistics.drop(columns=list(GROUPS["edits"]), errors="ignore").isna()
    incomplete, gaps = gaps.columns[gaps.any()], gaps.filter(names)
    for line, row in gaps[gaps.any(axis=1)].head(1).iterrows():
        raise table.error(line, f"'{columns[row.idxmax()]}' is empty. Fill it in, or delete the row.")
    return statistics.drop(columns=incomplete)


def read_measurement(table: Table) -> MeasurementSettings | None:
    """How the statistics were measured, if the table says."""
    settings = {}
    for name in MEASUREMENT_COLUMNS:
        column = table.find(name)
        values = table.cells[column].str.lower().str.removesuffix(".0").unique() if column else []
        if len(values) > 1:
            raise InputError(f"{table.path} mixes the values {listed(values)} of '{name}'. Measure all pairs alike.")
        if any(values):
            settings[name] = values[0]
    return settings if "method_version" in settings else None
