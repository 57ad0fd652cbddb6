"""Analysing a study, its export or a table of ratings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

import retouchlab_analysis
from retouchlab.reports.analysis.files import write_analysis
from retouchlab.workflows.result import PathName, Result
from retouchlab_analysis import Analysis, Ratings, Thresholds, read_ratings
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.options import refuse_options

Answer = str | float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnalysisResult(Result, Analysis):
    """The `headline` and other `reliability`, who was `excluded`, the items' `scores` and a `methods` paragraph."""

    source: Path

    def save(self, folder: PathName) -> dict[str, Path]:
        """Write the report, the tables and the methods paragraph."""
        files = write_analysis(self, Path(folder), self.source)
        if self.source.is_dir():
            from retouchlab_server.study import is_study
            from retouchlab_server.study.removal.sweeping import note_analysis

            if is_study(self.source):
                note_analysis(self.source, Path(folder))
        return files

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.analysis import analysis_view

        return analysis_view(self)


def analyze(
    source: PathName | pd.DataFrame,
    *,
    out: PathName | None = None,
    screen: str = "default",
    threshold: Mapping[str, Answer] | None = None,
    item: str | None = None,
    observer: str | None = None,
    rating: str | None = None,
    rows: str | None = None,
    labels: str | Sequence[str] | None = None,
    scale: tuple[float, float] | None = None,
    missing: Answer | Sequence[Answer] | None = None,
    ignore: str | Sequence[str] | None = None,
    where: Mapping[str, Answer] | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    match_case: bool | None = None,
    seed: int = 0,
) -> AnalysisResult:
    """Screen observers, measure reliability and score each item.

    Args:
        source: A study, its export, or a file or data frame of ratings, long or wide. A study knows how to read its
            own ratings, so it takes only `out`, `screen` and `seed`.
        out: A folder for the report and the tables.
        screen: Whom to exclude: "default" (by behaviour), "strict" (by agreement too), "none", or rules and commas.
        threshold: Screening thresholds by name, such as ``{"min_response_ms": 300}``.
        item: The column of items. Join several with +.
        observer: The column of observers.
        rating: The column of ratings.
        rows: Whether each row of a wide table is one of the "items" or one of the "observers".
        labels: Text answers, from lowest to highest.
        scale: The lowest and highest rating on offer.
        missing: Answers that mean no rating.
        ignore: Columns to pass over.
        where: Keep only the rows with these values, such as ``{"phase": "test"}``.
        sheet: The sheet to read, if the table is a workbook.
        header: Whether a file's first row names the columns.
        match_case: Whether ids such as Anna and anna are different.
        seed: For the random splits of split-half reliability.
    """
    reading: dict[str, Any] = {
        "item": item,
        "observer": observer,
        "rating": rating,
        "rows": rows,
        "labels": _split(labels) if isinstance(labels, str) else labels,
        "scale": scale,
        "missing": _as_list(missing),
        "ignore": _as_list(ignore),
        "where": where,
        "sheet": sheet,
        "header": header,
        "match_case": match_case,
    }
    reading = {name: value for name, value in reading.items() if value is not None}
    if isinstance(source, pd.DataFrame):
        refuse_options("a data frame has its columns' names, and no sheets", **as_given(sheet=sheet, header=header))
    path = Path("a data frame" if isinstance(source, pd.DataFrame) else source)
    if path.is_dir():
        reason = f"{path} is a folder, and a study has its scale and thresholds in its study.toml"
        refuse_options(reason, **as_given(threshold=threshold, **reading))
        analysis = _analyze_study(path, screen, seed)
    else:
        ratings = read_ratings(source if isinstance(source, pd.DataFrame) else path, **reading)
        analysis = retouchlab_analysis.analyze(ratings, screen=screen, thresholds=_thresholds(threshold), seed=seed)
    return AnalysisResult.of(analysis, source=path).saved_to(out)


def _analyze_study(folder: Path, screen: str, seed: int) -> Analysis:
    """The completed sessions of a study or of its export, screened by the thresholds in its study.toml."""
    from retouchlab_server.exporting.left_out import left_out  # A table needs no database code.
    from retouchlab_server.exporting.reading import open_results

    with open_results(folder) as study:
        ratings, observers, launch = study.ratings(), study.observers(), study.launch_settings
        if ratings.empty:
            raise InputError(f"{folder} has no completed session yet. `retouchlab status` shows how far it has come.")
        analysis = retouchlab_analysis.analyze(
            Ratings(ratings, left_out=left_out(study, observers["status"])),
            screen=screen,
            thresholds=study.settings.screening,
            observers=observers if launch.protocol.attention_checks else observers.drop(columns="failed_checks"),
            scale=(launch.protocol.scale_min, launch.protocol.scale_max),
            launch_thresholds=launch.screening,
            simulated=study.simulated,
            seed=seed,
        )
    return replace(analysis, notes=("Read from the study's completed sessions, without previews.", *analysis.notes))


def as_given(**options: Any) -> dict[str, Any]:
    """Options under the names that the user typed: a switch that is turned off has a name of its own."""
    turned_off = {"header": "no_header", "match_case": "ignore_case"}
    return {
        turned_off.get(name, name) if value is False else name: value is not None for name, value in options.items()
    }


def _split(labels: str) -> list[str]:
    return [label.strip() for label in labels.split("|" if "|" in labels else ",")]


def _as_list(values: Any) -> list[Any] | None:
    if values is None:
        return None
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _thresholds(changes: Mapping[str, Answer] | None) -> Thresholds:
    types: dict[str, Any] = {limit.name: limit.type for limit in fields(Thresholds)}
    values = {}
    for name, value in (changes or {}).items():
        if name not in types:
            raise InputError(f"There is no threshold '{name}'. Choose from {listed(types)}.")
        try:
            values[name] = types[name](str(value))
        except ValueError as error:
            kind = "a whole number" if types[name] is int else "a number such as 0.5"
            raise InputError(f"The threshold {name} must be {kind}, not '{value}'.") from error
    return Thresholds(**values)
