"""Whether conditions differ, with both observers and items as samples."""

from retouchlab_analysis.comparisons.comparing import compare
from retouchlab_analysis.comparisons.options import CompareOptions
from retouchlab_analysis.comparisons.result import Comparison
from retouchlab_analysis.comparisons.simulation import simulate_conditions

__all__ = ["CompareOptions", "Comparison", "compare", "simulate_conditions"]
