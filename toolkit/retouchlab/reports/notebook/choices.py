"""Scaled choices in a notebook."""

from retouchlab.reports.choices.plots import choice_plots
from retouchlab.reports.choices.tables import choice_tables
from retouchlab.reports.notebook.view import MOST_ROWS, frame_of, view
from retouchlab.reports.page import figure_uri
from retouchlab_analysis.choices import ChoiceAnalysis


def choices_view(found: ChoiceAnalysis) -> str:
    """The answer, the scores, the tables, and how the choices were read."""
    caption, plot = next(iter(choice_plots(found).items()))
    return view(
        found.headline,
        [found.counts, *found.checks],
        warnings=found.warnings,
        pictures={caption: figure_uri(plot)},
        tables={title: frame_of(table) for title, table in choice_tables(found, MOST_ROWS).items()},
    ) + view("How the choices were read", found.notes)
