"""The outcomes' part of a report, or of a notebook."""

from markupsafe import Markup

from retouchlab.reports.outcomes.plots import outcome_plots
from retouchlab.reports.outcomes.tables import outcome_tables
from retouchlab.reports.page import figure_uris, render
from retouchlab_analysis.outcomes import Outcome, Outcomes
from retouchlab_analysis.outcomes.reproduction import ANSWERS_FILE

_MOST_ROWS = 300


def outcomes_section(outcomes: Outcomes) -> Markup:
    """For each outcome, the answer and its plot first, then what supports it."""
    compared = outcomes.compared
    return render(
        "outcomes.html",
        outcomes=outcomes,
        plots={name: _pictures(each) for name, each in compared.items()},
        tables={name: outcome_tables(each, _MOST_ROWS) for name, each in compared.items()},
        answers_file=ANSWERS_FILE,
    )


def _pictures(outcome: Outcome) -> list[tuple[str, str]]:
    return [(uri, caption) for caption, uri in figure_uris(outcome_plots(outcome)).items()]
