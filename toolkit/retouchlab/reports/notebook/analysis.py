"""An analysis in a notebook."""

from collections.abc import Sequence

from retouchlab.reports.analysis import tables
from retouchlab.reports.analysis.plots import analysis_plots
from retouchlab.reports.analysis.questions import Questions, answers, question_rows
from retouchlab.reports.analysis.summary import all_warnings, counts_sentence
from retouchlab.reports.notebook.comparison import comparison_view
from retouchlab.reports.notebook.view import frame_of, view
from retouchlab.reports.page import figure_uri
from retouchlab_analysis import Analysis


def analysis_view(analysis: Analysis) -> str:
    """How the ratings were read, then any comparison, the figure to quote and the items' scores."""
    return _reading_view(analysis.notes) + _findings_view(analysis)


def questions_view(questions: Questions, notes: Sequence[str]) -> str:
    """How the ratings were read, and the questions side by side."""
    return _reading_view(notes) + view(
        f"{len(questions):,} questions, each analysed by itself. Each one's whole result is in .questions[name].",
        [f"{name}: {answer}" for name, answer in answers(questions).items()],
        warnings=[f"{name}: {warning}" for name, each in questions.items() for warning in all_warnings(each)],
        tables={"Side by side": frame_of(question_rows(questions))},
    )


def _reading_view(notes: Sequence[str]) -> str:
    return view("How the ratings were read", notes) if notes else ""


def _findings_view(analysis: Analysis) -> str:
    if analysis.comparison:
        return comparison_view(analysis.comparison, all_warnings(analysis)) + _reliability_view(analysis, [])
    return _reliability_view(analysis, all_warnings(analysis))


def _reliability_view(analysis: Analysis, warnings: list[str]) -> str:
    plots = analysis_plots(analysis)
    return view(
        str(analysis.headline),
        [analysis.headline.why, counts_sentence(analysis)],
        warnings=warnings,
        pictures={"The items' scores": figure_uri(plots["items"])} if "items" in plots else {},
        tables={
            "Reliability": frame_of(tables.reliability_rows(analysis)),
            "Excluded and flagged observers": frame_of(tables.verdict_rows(analysis, len(analysis.observers))),
            "Scores": analysis.scores,
        },
    )
