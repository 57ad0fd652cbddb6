"""Whether the arms of a study differ in their answers to a questionnaire."""

from retouchlab_analysis.outcomes.comparing import compare_outcomes
from retouchlab_analysis.outcomes.result import Outcome, Outcomes
from retouchlab_analysis.outcomes.scales import Question

__all__ = ["Outcome", "Outcomes", "Question", "compare_outcomes"]
