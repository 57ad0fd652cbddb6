"""A comparison's part of the report."""

from markupsafe import Markup

from retouchlab.reports.comparison.plots import comparison_plots
from retouchlab.reports.comparison.tables import comparison_tables
from retouchlab.reports.page import figure_uris, render
from retouchlab_analysis.comparisons import Comparison
from retouchlab_analysis.comparisons.reproduction import RATINGS_FILE

_MOST_ROWS = 300


def comparison_section(comparison: Comparison, excluded: int) -> Markup:
    """The answer and its plot first, then what supports it."""
    return render(
        "comparison.html",
        comparison=comparison,
        excluded=excluded,
        plots=[(uri, caption) for caption, uri in figure_uris(comparison_plots(comparison)).items()],
        tables=comparison_tables(comparison, _MOST_ROWS),
        ratings_file=RATINGS_FILE,
    )
