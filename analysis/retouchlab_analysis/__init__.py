"""Reliability, screening and scores for crowd ratings. Tables in, tables out.

>>> from retouchlab_analysis import analyze, read_ratings
>>> analysis = analyze(read_ratings("ratings.csv"))  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from retouchlab_analysis.screening.thresholds import Thresholds

if TYPE_CHECKING:
    from retouchlab_analysis.comparisons import CompareOptions, Comparison, compare, simulate_conditions
    from retouchlab_analysis.estimate import Estimate, NotEstimable
    from retouchlab_analysis.outcomes import Outcomes, Question, compare_outcomes
    from retouchlab_analysis.pipeline import analyze
    from retouchlab_analysis.planning.budget import Plan, plan_study
    from retouchlab_analysis.planning.power_plan import PowerPlan, plan_power
    from retouchlab_analysis.planning.simulation import simulate_ratings
    from retouchlab_analysis.reading import Ratings, ReadOptions, read_ratings
    from retouchlab_analysis.reliability.figures import paper_reliability, variance_components
    from retouchlab_analysis.reliability.variance import Variances
    from retouchlab_analysis.results.analysis import Analysis
    from retouchlab_analysis.scores.item_scores import item_scores
    from retouchlab_analysis.screening.verdicts import Screening, screen_observers

__all__ = [
    "Analysis",
    "CompareOptions",
    "Comparison",
    "Estimate",
    "NotEstimable",
    "Outcomes",
    "Plan",
    "PowerPlan",
    "Question",
    "Ratings",
    "ReadOptions",
    "Screening",
    "Thresholds",
    "Variances",
    "analyze",
    "compare",
    "compare_outcomes",
    "item_scores",
    "paper_reliability",
    "plan_power",
    "plan_study",
    "read_ratings",
    "screen_observers",
    "simulate_conditions",
    "simulate_ratings",
    "variance_components",
]
_MODULES = (
    "estimate",
    "screening.verdicts",
    "reliability.figures",
    "reading",
    "scores.item_scores",
    "planning.simulation",
    "planning.budget",
    "comparisons",
    "outcomes",
    "planning.power_plan",
    "pipeline",
)


def __getattr__(name: str) -> Any:
    # Imported on first use: every process of the study server needs `Thresholds`, and few of them need pandas.
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
