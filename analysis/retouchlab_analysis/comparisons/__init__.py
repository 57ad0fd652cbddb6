"""Whether conditions differ, with both observers and items as samples."""

from retouchlab_analysis.comparisons.comparing import compare
from retouchlab_analysis.comparisons.question import Question
from retouchlab_analysis.comparisons.result import Comparison
from retouchlab_analysis.comparisons.simulation import simulate_conditions

__all__ = ["Comparison", "Question", "compare", "simulate_conditions"]
