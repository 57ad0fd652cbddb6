"""The report of an analysis."""

from dataclasses import asdict

from markupsafe import Markup

from retouchlab.reports.analysis import tables
from retouchlab.reports.analysis.plots import analysis_plots
from retouchlab.reports.page import figure_uris, render
from retouchlab_analysis.reliability.figures import FIGURES
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_analysis.results.methods import SCORE_MODELS
from retouchlab_analysis.results.session_effects import EFFECTS

_MOST_ROWS = 500


def analysis_section(analysis: Analysis) -> Markup:
    """The body of the report: the figure to quote first, then what supports it."""
    return render(
        "analysis.html",
        analysis=analysis,
        plots=figure_uris(analysis_plots(analysis)),
        reliability=tables.reliability_rows(analysis),
        variance=tables.variance_rows(analysis),
        rules=tables.rule_rows(analysis),
        sensitivity=tables.sensitivity_rows(analysis),
        verdicts=tables.verdict_rows(analysis, _MOST_ROWS),
        effects=tables.effect_rows(analysis),
        scores=tables.score_rows(analysis, _MOST_ROWS),
        absent_figures=tables.absences(analysis, set(FIGURES)),
        absent_effects=tables.absences(analysis, {"consistency", *EFFECTS}),
        thresholds=asdict(analysis.screening.thresholds),
        score_model=SCORE_MODELS[analysis.score_model],
    )
