"""Analysing a study, its export or a table of ratings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import retouchlab_analysis
from retouchlab.reports.analysis.files import question_folders, write_analysis, write_questions
from retouchlab.reports.analysis.questions import side_by_side
from retouchlab.reports.figures import check_figures
from retouchlab.workflows.choices import ChoicesResult, conditions_column, with_choices
from retouchlab.workflows.outcomes import OutcomesResult, analyze_viewed, read_questionnaire
from retouchlab.workflows.result import PathName, SourceResult
from retouchlab_analysis import Analysis, CompareOptions, Ratings, Thresholds
from retouchlab_analysis.choices import Choices, analyze_choices, choices_in
from retouchlab_analysis.reading import Unclear
from retouchlab_analysis.reading.layout import Layout
from retouchlab_analysis.reading.read import ratings_in, read_with
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.options import refuse_options

Answer = str | float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnalysisResult(SourceResult, Analysis):
    """The `headline`, other `reliability`, who was `excluded`, the `scores`, `methods` and any `comparison`."""

    ratings: Ratings | None = None
    """A table's ratings as they were read. A study's are in its export, where a withdrawal reaches them."""

    def _write(self, folder: Path) -> dict[str, Path]:
        return write_analysis(self, folder, self.source, self.ratings, self.outcomes)

    def _own_values(self) -> dict[str, Any]:
        return Analysis.to_dict(self)

    def _own_view(self) -> str:
        from retouchlab.reports.notebook.analysis import analysis_view

        return analysis_view(self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class QuestionsResult(SourceResult):
    """Several `questions`, each with a result of its own, and a `table` of them side by side."""

    questions: dict[str, AnalysisResult | ChoicesResult]
    notes: tuple[str, ...]
    ratings: Ratings | None

    @property
    def table(self) -> pd.DataFrame:
        """A row for each question: its counts, and the figure to quote."""
        return side_by_side(self.questions)

    @property
    def simulated(self) -> bool:
        """Whether no person gave the answers."""
        return any(each.simulated for each in self.questions.values())

    def _own_values(self) -> dict[str, Any]:
        return {"notes": self.notes, "questions": {name: each.to_dict() for name, each in self.questions.items()}}

    def save(self, folder: PathName, figures: str | None = None) -> dict[str, Path]:
        """Write the questions side by side, and each one's whole analysis in a folder of its own."""
        files = super().save(folder, figures)
        for name, own in question_folders(self.questions, Path(folder)).items():
            result = self.questions[name]
            (replace(result, ratings=None) if isinstance(result, AnalysisResult) else result).save(own, figures)
        return files

    def _write(self, folder: Path) -> dict[str, Path]:
        return write_questions(self.questions, self.notes, folder, self.source, self.ratings, self.outcomes)

    def __repr__(self) -> str:
        figures = (f"{name[:30]}: {result.headline}"[:90] for name, result in self.questions.items())
        return f"<Analyses of {len(self.questions):,} questions. {listed(figures, 5)}>"

    def _own_view(self) -> str:
        from retouchlab.reports.notebook.analysis import questions_view

        return questions_view(self.questions, self.notes)


def one_question(result: AnalysisResult | ChoicesResult | QuestionsResult | OutcomesResult) -> AnalysisResult:
    """The result, for a job that takes the ratings of one question at a time."""
    if isinstance(result, ChoicesResult):
        raise InputError(f"{result.source} holds forced choices, but this needs ratings.")
    if isinstance(result, OutcomesResult):
        raise InputError(f"The images of {result.source} are only viewed, but this needs ratings.")
    if isinstance(result, QuestionsResult):
        names = listed(map(repr, result.questions), 20)
        raise InputError(f"{result.source} holds several questions. Name one of {names} with --question.")
    return result


def analyze(
    source: PathName | pd.DataFrame,
    *,
    out: PathName | None = None,
    figures: str | None = None,
    by: str | Sequence[str] | None = None,
    content: str | None = None,
    smallest_effect: float | None = None,
    categorical: str | Sequence[str] | None = None,
    outcome: str | None = None,
    screen: str = "default",
    threshold: Mapping[str, Answer] | None = None,
    item: str | None = None,
    observer: str | None = None,
    rating: str | Sequence[str] | None = None,
    question: str | Sequence[str] | None = None,
    questions_in: str | None = None,
    rows: str | None = None,
    grid: str | None = None,
    labels: str | Sequence[str] | None = None,
    scale: tuple[float, float] | None = None,
    missing: Answer | Sequence[Answer] | None = None,
    ignore: str | Sequence[str] | None = None,
    where: Mapping[str, Answer] | None = None,
    without: Mapping[str, Answer] | None = None,
    all_rows: bool | None = None,
    repeats: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    match_case: bool | None = None,
    seed: int = 0,
) -> AnalysisResult | ChoicesResult | QuestionsResult | OutcomesResult:
    """Screen observers, measure reliability, score each item and compare conditions, for each question.

    Forced choices, in the columns observer, first, second and chosen, become a scale in JOD units. The arms of
    a study are also compared by the answers to its questionnaire, as `outcomes`.

    Args:
        source: A study or its export; or ratings in a file, a folder, a zip or a data frame. A study knows how to read
            its own ratings, so it takes none of the options from `threshold` to `match_case` but `question`.
        out: A folder for the report and the tables.
        figures: "svg" or "pdf", to save each figure in `out` too, with its numbers as CSV.
        by: One or two columns to compare the ratings by, with a mixed model. One of numbers is a trend.
        content: The column of the originals that several items were made from. Choices get a scale for each.
        smallest_effect: The smallest difference that would matter, in scale points. Adds equivalence tests.
        categorical: Those of `by` whose numbers only name conditions.
        outcome: The only question of a study's questionnaire to compare arms by. `smallest_effect` is then for it.
        screen: Whom to exclude: "default" (by behaviour), "strict" (by agreement too), "none", or rules and commas.
        threshold: Screening thresholds by name, such as ``{"min_response_ms": 300}``.
        item: The column of items. Join several with +.
        observer: The column of observers.
        rating: The column of ratings, or in a wide table the columns: "img*", "Q3..Q14", "a|b". One for each question.
        question: The only question to analyse, or a list of them.
        questions_in: The column that says which question each row answers.
        rows: Whether each row of a wide table is one of the "items" or one of the "observers".
        grid: Whether the items in a survey's grids are their "rows", the whole "questions", or all "cells".
        labels: Text answers, from lowest to highest.
        scale: The lowest and highest rating on offer.
        missing: Answers that mean no rating.
        ignore: Columns to pass over.
        where: Keep only the rows with these values, such as ``{"phase": "test"}``.
        without: Leave out the rows with these values, such as ``{"phase": "practice|check"}``.
        all_rows: Count practice trials, checks, previews and rejected work too.
        repeats: Where an observer rated an item again, whether the "first" rating counts, the "last" or the "mean".
        sheet: The sheet to read, if the table is a workbook.
        header: Whether a file's first row names the columns.
        encoding: That of a text file which is not Unicode, such as "cp1251".
        match_case: Whether ids such as Anna and anna are different.
        seed: For the random splits of split-half reliability.
    """
    check_figures(figures, out)
    reading: dict[str, Any] = {
        "item": item,
        "observer": observer,
        "rating": rating,
        "question": question,
        "questions_in": questions_in,
        "rows": rows,
        "grid": grid,
        "labels": _split(labels) if isinstance(labels, str) else labels,
        "scale": scale,
        "missing": _as_list(missing),
        "ignore": _as_list(ignore),
        "where": where,
        "without": without,
        "all_rows": all_rows or None,
        "repeats": repeats,
        "sheet": sheet,
        "encoding": encoding,
        "header": header,
        "match_case": match_case,
    }
    reading = {name: value for name, value in reading.items() if value is not None}
    if isinstance(source, pd.DataFrame):
        refuse_options("a data frame is no file", **as_given(sheet=sheet, header=header, encoding=encoding))
    path = Path("a data frame" if isinstance(source, pd.DataFrame) else source)
    is_study = holds_study(path)
    if not is_study:
        refuse_options(f"{path} is no study, and has no questionnaire", outcome=outcome)
    elif question is not None:
        refuse_options("--question picks one question of the trials", outcome=outcome)
    asked = read_questionnaire(path, outcome) if is_study and question is None else None
    if is_study and _is_only_viewed(path):
        of_ratings = {"by": None if by == "arm" else by, "content": content, "categorical": categorical}
        of_ratings |= {"screen": None if screen in ("default", "none") else screen}
        refuse_options(
            f"the images of {path} are only viewed", **as_given(**of_ratings, threshold=threshold, **reading)
        )
        return analyze_viewed(path, asked, smallest_effect).saved_to(out, figures)
    # One bound cannot serve two scales. It is for the ratings if they are compared and no outcome is named.
    outcome_bound = None
    if asked and (outcome or by is None):
        outcome_bound, smallest_effect = smallest_effect, None
    # A study's labels come from its own settings, so those that differ in letter case are different.
    comparing = _comparing(by, content, smallest_effect, categorical, is_study or match_case)
    ratings: Ratings | Choices
    if is_study:
        reason = f"{path} is a study, which has its scale and thresholds in its study.toml"
        refuse_options(reason, **as_given(threshold=threshold, **reading | {"question": None}))
        ratings, known = _read_study(path)
        parts: Mapping[str, Ratings | Choices] = with_choices(
            ratings.by_question(_as_list(question) or ()), path, content
        )
    else:
        known = {"thresholds": _thresholds(threshold)}
        typed = {"threshold": threshold, "screen": None if screen == "default" else screen, "out": out}
        with asking("analyze", **(comparing.as_typed() if comparing else {"content": content}), **typed):
            keep = comparing.columns if comparing else None
            table = source if isinstance(source, pd.DataFrame) else path
            ratings = read_with(partial(_answers_in, content=content), table, keep=keep, **reading)
        parts = ratings.by_question()
    if not comparing and not any(isinstance(part, Choices) for part in parts.values()):
        refuse_options("no --by says what to compare", content=content)
    results: dict[str, AnalysisResult | ChoicesResult] = {}
    for name, part in parts.items():
        if isinstance(part, Choices):
            of_observers = {"thresholds": known["thresholds"], "observers": known.get("observers")}
            column = conditions_column(comparing, threshold)
            scaled = analyze_choices(part, by=column, screen=screen, seed=seed, **of_observers)
            results[name] = ChoicesResult.of(scaled, source=path)
        else:
            found = retouchlab_analysis.analyze(part, screen=screen, seed=seed, comparing=comparing, **known)
            results[name] = AnalysisResult.of(found, source=path, ratings=None if is_study else part)
    outcomes = asked.compared(results.values(), outcome_bound) if asked else None
    if len(results) == 1:
        return replace(next(iter(results.values())), outcomes=outcomes).saved_to(out, figures)
    as_read = None if is_study or isinstance(ratings, Choices) else ratings
    several = QuestionsResult(questions=results, notes=ratings.notes, source=path, ratings=as_read, outcomes=outcomes)
    return several.saved_to(out, figures)


def _answers_in(layout: Layout, content: str | None) -> Ratings | Choices:
    return choices_in(layout, content) or ratings_in(layout)


@contextmanager
def asking(command: str, **options: Any) -> Iterator[None]:
    """Make the commands in a refusal whole, with the `options` that have nothing to do with reading."""
    try:
        yield
    except Unclear as unclear:
        unclear.command = command
        unclear.given = {**unclear.given, **{name: value for name, value in options.items() if value is not None}}
        raise


def holds_study(path: Path) -> bool:
    """Whether a path is a study or its export, and no folder of other tools' files."""
    if not path.is_dir():
        return False
    from retouchlab_server.exporting.reading import holds_results  # A table needs no database code.

    return holds_results(path)


def _is_only_viewed(folder: Path) -> bool:
    from retouchlab_server.exporting.reading import open_results

    with open_results(folder) as study:
        return not study.launch_settings.protocol.asked


def _read_study(folder: Path) -> tuple[Ratings, dict[str, Any]]:
    """The ratings of a study's completed sessions, and all else that it knows for their analysis."""
    from retouchlab_server.exporting.left_out import left_out
    from retouchlab_server.exporting.reading import open_results

    with open_results(folder) as study:
        ratings, observers, launch = study.ratings(), study.observers(), study.launch_settings
        if ratings.empty:
            raise InputError(f"{folder} has no completed session yet. `retouchlab status` shows how far it has come.")
        is_checked = launch.protocol.attention_checks or launch.protocol.gold_items
        notes = ("Read from the study's completed sessions, without previews.",)
        return Ratings(ratings, notes, simulated=study.simulated, left_out=left_out(study, observers["status"])), {
            "thresholds": study.settings.screening,
            "observers": observers if is_checked else observers.drop(columns="failed_checks"),
            "scale": (launch.protocol.scale_min, launch.protocol.scale_max),
            "launch_thresholds": launch.screening,
        }


def as_given(**options: Any) -> dict[str, Any]:
    """Options under the names that the user typed: a switch that is turned off has a name of its own."""
    turned_off = {"header": "no_header", "match_case": "ignore_case"}
    return {
        turned_off.get(name, name) if value is False else name: value is not None for name, value in options.items()
    }


def _comparing(
    by: str | Sequence[str] | None,
    content: str | None,
    smallest_effect: float | None,
    categorical: str | Sequence[str] | None,
    match_case: bool | None,
) -> CompareOptions | None:
    if by is not None:
        return CompareOptions.of(by, content, smallest_effect, categorical, match_case)
    refuse_options("no --by says what to compare", smallest_effect=smallest_effect, categorical=categorical)
    return None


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
