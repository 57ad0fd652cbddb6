"""Analysing anyone's table of ratings or of forced choices."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from retouchlab.workflows.analysis.choices import ChoicesResult, conditions_column
from retouchlab.workflows.analysis.item_columns import read_items, with_item_columns
from retouchlab.workflows.analysis.options import Answer, Request, as_given, asking
from retouchlab.workflows.analysis.results import AnalysisResult, QuestionsResult
from retouchlab.workflows.result import PathName
from retouchlab_analysis import Ratings, Thresholds, analyze
from retouchlab_analysis.choices import Choices, analyze_choices, choices_in
from retouchlab_analysis.reading.layout import Layout
from retouchlab_analysis.reading.read import ratings_in, read_with
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.tables import Table


def analyze_table(
    source: Path | pd.DataFrame,
    request: Request,
    reading: Mapping[str, Any],
    threshold: Mapping[str, Answer] | None,
    out: PathName | None,
) -> AnalysisResult | ChoicesResult | QuestionsResult:
    """`reading` holds the options of `read_ratings`. A refusal's commands repeat `out`."""
    if isinstance(source, pd.DataFrame):
        of_files = {name: reading.get(name) for name in ("sheet", "header", "encoding")}
        refuse_options("a data frame is no file", **as_given(**of_files))
    path = Path("a data frame") if isinstance(source, pd.DataFrame) else source
    comparing = request.comparing(reading.get("match_case"))
    screening: dict[str, Any] = {"screen": request.screen, "seed": request.seed, "thresholds": _thresholds(threshold)}
    typed = comparing.as_typed() if comparing else {"content": request.content}
    screen = None if request.screen == "default" else request.screen
    joined = None if isinstance(request.with_table, pd.DataFrame) else request.with_table
    with asking("analyze", **typed, with_table=joined, threshold=threshold, screen=screen, out=out):
        keep, items = comparing.columns if comparing else None, read_items(request.with_table)
        answers = read_with(partial(_answers_in, content=request.content, items=items), source, keep=keep, **reading)
    if not (comparing or isinstance(answers, Choices)):
        refuse_options("no --by says what to compare", content=request.content)
    results: dict[str, AnalysisResult | ChoicesResult] = {}
    for name, part in answers.by_question().items():
        if isinstance(part, Choices):
            refuse_options("these are forced choices", with_table=request.with_table)
            scaled = analyze_choices(part, by=conditions_column(comparing, threshold), **screening)
            results[name] = ChoicesResult.of(scaled, source=path)
        else:
            ratings = with_item_columns(part, items, comparing)
            found = analyze(ratings, comparing=comparing, **screening)
            results[name] = AnalysisResult.of(found, source=path, ratings=ratings)
    if len(results) == 1:
        return next(iter(results.values()))
    as_read = None if isinstance(answers, Choices) else answers
    return QuestionsResult(questions=results, notes=answers.notes, source=path, ratings=as_read)


def _answers_in(layout: Layout, content: str | None, items: Table | None) -> Ratings | Choices:
    own = [name for name in layout.options.keep if items is None or layout.find(name)]
    layout = replace(layout, options=replace(layout.options, keep=own))
    return choices_in(layout, content) or ratings_in(layout)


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
