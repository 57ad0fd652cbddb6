"""Predicting ratings with a trained model."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from retouchlab.reports.gallery import check_gallery, write_gallery
from retouchlab.reports.measurement.words import plain_edits
from retouchlab.workflows.result import PathName, Result
from retouchlab.workflows.sources.models import ModelSource, load_model
from retouchlab.workflows.sources.pairs import Source, open_source, pairs_of
from retouchlab.workflows.sources.photos import Photo, photo_files
from retouchlab.workflows.sources.statistics import Statistics, Wanted
from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.files import check_replaceable
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.spreadsheets import write_csv
from retouchlab_inputs.tables import Table
from retouchlab_metric.batch import MeasuredPairs
from retouchlab_metric.edits import Edits
from retouchlab_metric.regression import Model, scoring


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScoreResult(Result, scoring.Scores):
    """A `table` of predicted ratings with their intervals, the `drivers` and `edits` of each, and the `failures`."""

    command = "score"
    model: Model
    regions: str
    items: pd.Index
    failures: dict[str, str]
    is_one_pair: bool
    measured: MeasuredPairs | None
    """None if the statistics were ready in a table."""

    @property
    def edits(self) -> dict[str, Edits]:
        """The named edits, by item, of the pairs whose photos were measured."""
        return self.measured.edits if self.measured else {}

    @property
    def worst_first(self) -> pd.DataFrame:
        """The `table`, from the end of the scale that is furthest from an unedited photo."""
        return self.table.sort_values("rating", ascending=self._falls, kind="stable")

    @property
    def _falls(self) -> bool:
        return self.unedited > sum(self.model.scale) / 2

    @property
    def headline(self) -> str:
        """The result in a sentence."""
        if not self.is_one_pair:
            return f"Predicted the ratings of {len(self.table):,} of {counted(len(self.items), 'pair')}."
        (rating, low, high), (lowest, highest) = self.table[["rating", "low", "high"]].iloc[0], self.model.scale
        return (
            f"Predicted rating: {rating:.2f}, on a scale from {lowest:.3g} to {highest:.3g}. "
            f"{self.level:.0%} prediction interval: {low:.2f} to {high:.2f}."
        )

    def __repr__(self) -> str:
        unlike = int(self.table["unlike_training"].sum())
        doubts = [f"Unlike the training pairs: {counted(unlike, 'pair')}."] if unlike else []
        return f"<{' '.join([self.headline, *doubts, *scoring.caveats(self.model)])}>"

    def to_dict(self) -> dict[str, Any]:
        """What ``score --json`` prints."""
        drivers = self.drivers.to_dict("index")
        rows = {item: row | {"drivers": drivers[item]} for item, row in self.table.to_dict("index").items()}
        for item, edits in self.edits.items():
            rows[item] |= {"edits": plain_edits(edits), "unjudged": edits.unjudged}
        facts = {"level": self.level, "unedited": self.unedited, "simulated": self.model.simulated, "notes": self.notes}
        return (next(iter(rows.values())) if self.is_one_pair else {"scores": rows, "failures": self.failures}) | facts

    def _write(self, folder: Path) -> dict[str, Path]:
        """Write the table, as ratings.csv in a folder beside a gallery, or under a name that ends in .csv."""
        path = _check_file(folder)
        table = self.table.join(self.drivers.add_prefix("due to ")).assign(simulated=self.model.simulated)
        table = table.reindex(self.items).assign(failure=self.failures).rename_axis("item")
        write_csv(table.join(self.measured.edit_table) if self.measured else table, path)
        if not self.measured or self.is_one_pair or path == folder:
            return {"ratings": path}
        caveats = scoring.caveats(self.model)
        gallery = write_gallery(folder, self.measured, self.headline, caveats, self.table, lowest_first=self._falls)
        return {"gallery": gallery, "ratings": path}

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.view import view

        ratings = self.worst_first.drop(columns="unlike_training")
        if self.measured:
            ratings = ratings.join(self.measured.edit_table["edits"])
        shown = {"Ratings": ratings, "What drove them": self.drivers}
        return view(self.headline, warnings=self.notes, tables=shown)


def score(
    source: Photo | Source,
    after: Photo | None = None,
    *,
    model: ModelSource,
    out: PathName | None = None,
    regions: PathName | None = None,
    person: int | None = None,
    same_photo: bool = False,
    level: float = 0.9,
    with_table: Source | None = None,
    sheet: str | None = None,
    progress: bool = False,
) -> ScoreResult:
    """Predict the mean rating of a pair of photos, or of many, with an interval.

    Args:
        source: The original photo, as a path or an RGB array. Or many pairs: a folder, a study, or a table or data
            frame of pairs or of ready statistics.
        after: The retouched photo.
        model: The result of `train`, or the path of its model.json.
        out: A .csv file for the ratings, or a folder for them and, if many photos are measured, a gallery.
        regions: "auto", "whole" or the path of a mask. By default, as the model's pairs were measured.
        person: Whom to measure, counting from 1 at the left. By default, whoever was retouched.
        same_photo: Vouch that each pair shows one photo, so that it is measured however little of it matches.
        level: The share of mean ratings that the interval should hold.
        with_table: The option --with: a table of the columns of your own that the model takes, by item or by photos.
        sheet: The sheet to read, if the table is a workbook.
        progress: Whether to show a progress bar.
    """
    previews = None
    if out is not None and _check_file(Path(out)) != Path(out) and after is None:
        previews = check_gallery(Path(out))
    metric = load_model(model)
    wanted = Wanted.for_models([metric], regions, person, progress).joining(with_table)
    wanted = replace(wanted, same_photo=same_photo, previews=previews)
    if after is None:
        found, remarks = _many(open_source(source, sheet, wanted.columns), wanted)
        remarks += [f"{item}: {note}" for item, notes in found.notes.items() for note in notes]
    else:
        refuse_options("there is only one pair", sheet=sheet)
        with photo_files(source, after) as (first, second):
            found = wanted.measure(pd.DataFrame([{"item": second.stem, "before": first, "after": second}]))
        remarks = list(found.notes.get(second.stem, ()))
    scores = scoring.score(metric, found.values, found.settings, level=level)
    failed = (f"{item} has no rating: {why}" for item, why in found.failures.items())
    return ScoreResult.of(
        replace(scores, notes=(*scores.notes, *failed, *remarks)),
        model=metric,
        regions=wanted.chosen_regions,
        items=found.items.index,
        failures=dict(found.failures),
        measured=found.measured,
        is_one_pair=after is not None,
    ).saved_to(out)


def _many(source: Path | Table, wanted: Wanted) -> tuple[Statistics, list[str]]:
    wanted.check([source])
    if isinstance(source, Table):
        return wanted.from_table(source, source.cells.index), list(source.remarks)
    pairs = pairs_of(source)
    return wanted.measure(pairs.frame), list(pairs.remarks)


def _check_file(out: Path) -> Path:
    if out.suffix.lower() not in ("", ".csv") and not out.is_dir():
        raise InputError(f"--out writes one table, so it must be a folder or end in .csv, unlike {out}.")
    path = out if out.suffix.lower() == ".csv" else out / "ratings.csv"
    check_replaceable(path, "item,rating,low,high,unlike_training,")
    return path
