"""A comparison of conditions in a notebook."""

from retouchlab.reports.comparison.plots import comparison_plots
from retouchlab.reports.comparison.tables import comparison_tables
from retouchlab.reports.notebook.view import MOST_ROWS, frame_of, view
from retouchlab.reports.page import figure_uri
from retouchlab_analysis.comparisons import Comparison


def comparison_view(comparison: Comparison, warnings: list[str]) -> str:
    """The answer, the model, the conditions with their items, and the tables."""
    caption, plot = next(iter(comparison_plots(comparison).items()))
    return view(
        comparison.answer,
        [f"Model: {comparison.formula}", *comparison.notes],
        warnings=warnings,
        pictures={caption: figure_uri(plot)},
        tables={title: frame_of(table) for title, table in comparison_tables(comparison, MOST_ROWS).items()},
    )
