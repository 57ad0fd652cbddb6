"""From forced choices between two items to a scale, in just-objectionable differences (JOD)."""

from retouchlab_analysis.choices.analysing import analyze_choices, scale_choices
from retouchlab_analysis.choices.reading import Choices, choices_in
from retouchlab_analysis.choices.result import ChoiceAnalysis
from retouchlab_analysis.choices.simulation import simulate_choices

__all__ = ["ChoiceAnalysis", "Choices", "analyze_choices", "choices_in", "scale_choices", "simulate_choices"]
