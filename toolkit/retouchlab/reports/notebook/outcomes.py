"""A questionnaire's outcomes in a notebook."""

from retouchlab.reports.notebook.view import MOST_ROWS, frame_of, view
from retouchlab.reports.outcomes.plots import outcome_plots
from retouchlab.reports.outcomes.tables import outcome_tables
from retouchlab.reports.page import figure_uri
from retouchlab_analysis.outcomes import Outcomes


def outcomes_view(outcomes: Outcomes | None) -> str:
    """Each outcome's answer, plot and tables, and then what bears on all of them."""
    if outcomes is None:
        return ""
    views = [
        view(
            outcome.answer,
            pictures={caption: figure_uri(plot) for caption, plot in outcome_plots(outcome).items()},
            tables={title: frame_of(table) for title, table in outcome_tables(outcome, MOST_ROWS).items()},
        )
        for outcome in outcomes.compared.values()
    ]
    simulated = ["These answers are simulated. No person gave them."] if outcomes.simulated else []
    return "".join(views) + view("About the questionnaire", outcomes.notes, warnings=simulated + outcomes.warnings)
