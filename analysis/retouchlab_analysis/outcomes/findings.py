"""The numbers of one outcome."""

from dataclasses import dataclass

import pandas as pd

from retouchlab_analysis.comparisons.findings import Findings
from retouchlab_analysis.outcomes.scales import Consistency, Question


@dataclass(frozen=True, eq=False, repr=False)
class OutcomeFindings(Findings):
    """A comparison by arm in which each observer's score is their one ``rating``, beside their score ``before``.

    The `means` have the adjusted ``estimate``, and also the plain ``mean`` and ``sd``, and those ``before``.
    """

    question: Question
    earlier: Question | None
    """The same question as it was asked beforehand, if the scores are adjusted for it."""
    deviation: float
    deviation_high: float
    """The deviation of the scores within arms, and the top of its 95% interval."""
    correlation: float | None
    """Of the scores with those beforehand, within arms."""
    scale: Consistency | None
    flow: pd.DataFrame
    """A row for each arm: how many ``started``, what became of those who were lost, and how many were ``analysed``."""

    @property
    def name(self) -> str:
        """The question's."""
        return self.question.name
