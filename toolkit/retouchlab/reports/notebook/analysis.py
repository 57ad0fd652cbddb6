"""An analysis in a notebook."""

from retouchlab.reports.analysis import tables
from retouchlab.reports.analysis.plots import analysis_plots
from retouchlab.reports.analysis.summary import all_warnings, counts_sentence
from retouchlab.reports.notebook.comparison import comparison_view
from retouchlab.reports.notebook.view import frame_of, view
from retouchlab.reports.page import figure_uri
from retouchlab_analysis import Analysis


def analysis_view(analysis: Analysis) -> str:
    """Any comparison, then the figure to quote, how the ratings were read, and the items' scores."""
    if analysis.comparison:
        return comparison_view(analysis.comparison, all_warnings(analysis)) + _reliability_view(analysis, [])
    return _reliability_view(analysis, all_warnings(analysis))


def _reliability_view(analysis: Analysis, warnings: list[str]) -> str:
    plots = analysis_plots(analysis)
    return view(
        str(analysis.headline),
        [analysis.headline.why, counts_sentence(analysis), *analysis.notes],
        warnings=warnings,
        pictures={"The items' scores": figure_uri(plots["items"])} if "items" in plots else {},
        tables={
            "Reliability": frame_of(tables.reliability_rows(analysis)),
            "Excluded and flagged observers": frame_of(tables.verdict_rows(analysis, len(analysis.observers))),
            "Scores": analysis.scores,
        },
    )
