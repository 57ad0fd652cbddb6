"""An analysis as files in a folder."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from retouchlab.reports.analysis.questions import Questions, answers, question_rows, side_by_side
from retouchlab.reports.comparison.files import write_comparison
from retouchlab.reports.outcomes.files import write_outcomes
from retouchlab_analysis.outcomes import Outcomes
from retouchlab_analysis.reading import Ratings
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_inputs.analysis_files import QUESTIONS, RATINGS, VIEWED
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_inputs.spreadsheets import write_csv

_TITLE, _ANSWERS_TITLE = "Ratings in", "Answers in"


def write_analysis(
    analysis: Analysis, folder: Path, source: Path, ratings: Ratings | None = None, outcomes: Outcomes | None = None
) -> dict[str, Path]:
    """Write the report, the tables and the methods paragraph over any earlier analysis, and say where each is."""
    from retouchlab.reports.analysis.section import analysis_section  # Matplotlib is slow to import.
    from retouchlab.reports.comparison.section import comparison_section
    from retouchlab.reports.page import render, write_report

    tables: dict[str, pd.DataFrame] = {
        "scores": analysis.scores,
        "observers": analysis.observers,
        "reliability": analysis.reliability,
        "sensitivity": analysis.sensitivity,
    } | ({"ratings_as_read": ratings.table} if ratings else {})
    made = {"report": folder / "report.html", "methods": folder / "methods.txt"}
    made |= {name: folder / f"{name}.csv" for name in tables}
    for path in made.values():
        check_replaceable(path, RATINGS[path.name])
    of_outcomes, sections = write_outcomes(outcomes, folder)
    sections += [comparison_section(analysis.comparison, len(analysis.excluded))] if analysis.comparison else []
    sections += [render("reading.html", notes=analysis.notes), analysis_section(analysis)]
    made |= write_comparison(analysis.comparison, folder, source, analysis.simulated)
    write_atomically(made["methods"], analysis.methods + "\n")
    for name, table in tables.items():
        write_csv(table.assign(simulated=True) if analysis.simulated else table, made[name])
    write_report(made["report"], f"{_TITLE} {source.resolve().name}", sections, simulated=analysis.simulated)
    return made | of_outcomes


def write_questions(
    questions: Questions,
    notes: Sequence[str],
    folder: Path,
    source: Path,
    ratings: Ratings | None,
    outcomes: Outcomes | None,
) -> dict[str, Path]:
    """Write the questions side by side, and say where each file is."""
    from retouchlab.reports.page import render, write_report

    tables = {"questions": side_by_side(questions)} | ({"ratings_as_read": ratings.table} if ratings else {})
    made = {"report": folder / "report.html"} | {name: folder / f"{name}.csv" for name in tables}
    for path in made.values():
        check_replaceable(path, QUESTIONS[path.name])
    simulated = any(each.simulated for each in questions.values())
    for name, table in tables.items():
        write_csv(table.assign(simulated=True) if simulated else table, made[name])
    of_outcomes, sections = write_outcomes(outcomes, folder)
    sections += [
        render("reading.html", notes=notes),
        render(
            "questions.html",
            rows=question_rows(questions),
            folders=question_folders(questions, folder),
            answers=answers(questions),
        ),
    ]
    write_report(made["report"], f"{_TITLE} {source.resolve().name}", sections, simulated=simulated)
    return made | of_outcomes


def write_outcomes_alone(outcomes: Outcomes, folder: Path, source: Path) -> dict[str, Path]:
    """Write the report of a study whose images were only viewed, and say where each file is."""
    from retouchlab.reports.page import write_report

    check_replaceable(report := folder / "report.html", VIEWED[report.name])
    made, sections = write_outcomes(outcomes, folder)
    write_report(report, f"{_ANSWERS_TITLE} {source.resolve().name}", sections, simulated=outcomes.simulated)
    return {"report": report} | made


def question_folders(questions: Iterable[str], folder: Path) -> dict[str, Path]:
    """Where each question's own analysis goes."""
    return {
        name: folder / "-".join([str(place), *re.findall(r"\w+", name[:40])]) for place, name in enumerate(questions, 1)
    }
