"""An analysis in the terminal."""

from collections.abc import Sequence

from retouchlab.commands.printing.comparison import show_comparison
from retouchlab.commands.terminal import say, show_table, warn
from retouchlab.reports.analysis import tables
from retouchlab.reports.analysis.questions import Questions, question_rows
from retouchlab.reports.analysis.summary import all_warnings, counts_sentence
from retouchlab.reports.rows import Rows
from retouchlab.workflows.analysis.results import QuestionsResult
from retouchlab.workflows.result import SourceResult
from retouchlab_analysis.choices import ChoiceAnalysis
from retouchlab_analysis.reliability.figures import FIGURES
from retouchlab_analysis.results.analysis import Analysis

_MOST_OBSERVERS = 12


def show_analysis(analysis: Analysis) -> None:
    """How the ratings were read, then any comparison, the figure to quote and the main tables."""
    _show_reading(analysis.notes)
    if analysis.comparison:
        show_comparison(analysis.comparison)
    say(str(analysis.headline), bold=True)
    say(analysis.headline.why)
    say()
    say(counts_sentence(analysis))
    say()
    _show(tables.reliability_rows(analysis), "Reliability")
    for absence in tables.absences(analysis, set(FIGURES)) if len(analysis.reliability) else ():
        say(absence)
    _show(tables.variance_rows(analysis), "Variance components")
    if repeats := analysis.consistency:
        figures = f"mean {repeats['mean']:.2f}, median {repeats['median']:.2f}"
        say(f"Within-observer deviation on {repeats['repeats']:,} repeats: {figures}.\n")
    _show(tables.effect_rows(analysis), "Drift and toggling")
    _show(tables.rule_rows(analysis), f"Screening: {analysis.screening.screen}")
    judged = len(analysis.excluded) + len(analysis.flagged)
    part = f" (the first {_MOST_OBSERVERS} of {judged:,})" if judged > _MOST_OBSERVERS else ""
    _show(tables.verdict_rows(analysis, _MOST_OBSERVERS), f"Observers{part}")
    _show(tables.sensitivity_rows(analysis), "Results under each screening")
    for warning in all_warnings(analysis):
        warn(warning)


def show_questions(questions: Questions, notes: Sequence[str]) -> None:
    """How the ratings were read, the questions side by side, and any comparison for each."""
    own = [f"{name}: {note}" for name, each in questions.items() for note in each.notes[len(notes) :]]
    _show_reading([*notes, *own])
    _show(question_rows(questions), "Each question, screened and analysed by itself")
    for name, analysis in questions.items():
        if isinstance(analysis, ChoiceAnalysis):
            say(f"{name}: {analysis.headline}")
        elif analysis.comparison:
            say(f"Question: {name}", bold=True)
            show_comparison(analysis.comparison)
        elif analysis.headline.value is None:
            say(f"{name}: {analysis.headline.why}")
        for warning in all_warnings(analysis):
            warn(f"{name}: {warning}")
    say("For all that there is to say of one of them, add --question NAME.")


def show_in_short(result: SourceResult) -> None:
    """Each answer again, or else the figure to quote, since the tables have pushed it off the screen."""
    lines = [outcome.answer for outcome in result.outcomes.compared.values()] if result.outcomes else []
    if isinstance(result, QuestionsResult):
        lines += [f"{name}: {_answer(each)}" for name, each in result.questions.items()]
    elif isinstance(result, Analysis | ChoiceAnalysis):
        lines.append(_answer(result))
    if lines:
        say("\nIn short", bold=True)
    for line in lines:
        say(f"  {line}")


def _answer(found: Analysis | ChoiceAnalysis) -> str:
    if isinstance(found, ChoiceAnalysis):
        return found.headline
    if found.comparison:
        return found.comparison.answer
    if found.headline.value is None:
        return f"There is no reliability figure. {found.headline.why}"
    return f"The reliability of the items' means is {found.headline}."


def _show_reading(notes: Sequence[str]) -> None:
    say("How the ratings were read", bold=True)
    for note in notes:
        say(f"  {note}")
    say()


def _show(table: Rows, title: str) -> None:
    if table.rows:
        show_table(table.headings, table.rows, title)
