"""Turning a question's answers into one score for each observer.

A grid's score is the mean of its rows, with reversed ones taken from the sum of the scale's ends. With C the rows'
covariances, each over those who answered both, Cronbach's alpha for k rows is k/(k − 1) × (1 − trace C / sum C). Its
interval is Feldt's (1965): (1 − α)/(1 − a) follows F with n − 1 and (n − 1)(k − 1) degrees of freedom.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import scipy

from retouchlab_analysis.estimate import TAIL, NotEstimable
from retouchlab_inputs.errors import InputError, listed

BEFORE, AFTER = "before_", "answer_"
_FEWEST_FOR_ALPHA = 3


@dataclass(frozen=True)
class Question:
    """A question with numbers for answers. A grid has `rows`, of which `reversed` ones need the scale's `ends`."""

    name: str
    ends: tuple[float, float] | None = None
    rows: tuple[str, ...] = ()
    reversed: tuple[str, ...] = ()
    wording: tuple[str, ...] = field(default=(), compare=False)
    """For a report: the question's text, and then each row's."""

    def __post_init__(self) -> None:
        if strays := [row for row in self.reversed if row not in self.rows]:
            raise InputError(f"The reversed row '{strays[0]}' is not a row of {self.name}: {listed(self.rows)}.")
        if self.reversed and self.ends is None:
            raise InputError(f"Reversing rows of {self.name} takes the ends of its scale.")

    @property
    def fewest_rows(self) -> int:
        """A score takes answers to at least half of the rows."""
        return max((len(self.rows) + 1) // 2, 1)

    def columns(self, prefix: str) -> list[str]:
        """Where a table of observers has the answers."""
        return [f"{prefix}{self.name}_{row}" for row in self.rows] or [prefix + self.name]

    def keyed(self, observers: pd.DataFrame, prefix: str) -> pd.DataFrame:
        """The answers as numbers, with a column for each row, and the reversed ones turned."""
        given = observers.reindex(columns=self.columns(prefix)).astype(object).replace("", None)
        answers = given.apply(pd.to_numeric, errors="coerce").astype(float)
        low, high = self.ends or (-1e300, 1e300)
        for column in answers:
            if len(wrong := given.loc[given[column].notna() & ~answers[column].between(low, high), column]):
                wanted = f"a number from {low:g} to {high:g}" if self.ends else "a number"
                raise NotEstimable(f"{column} of the observer {wrong.index[0]} is '{wrong.iloc[0]}', not {wanted}.")
        answers.columns = pd.Index(self.rows or [self.name])
        answers[list(self.reversed)] = low + high - answers[list(self.reversed)]
        return answers

    def scores(self, observers: pd.DataFrame, prefix: str) -> pd.Series:
        """Each observer's score, if they have one."""
        answers = self.keyed(observers, prefix)
        return answers.mean(axis="columns").where(answers.count(axis="columns") >= self.fewest_rows)


@dataclass(frozen=True, eq=False)
class Consistency:
    """Cronbach's `alpha` of a grid, with its 95% interval."""

    alpha: float
    low: float
    high: float
    rows: pd.DataFrame
    """Each ``row``: whether ``reversed``, its ``n`` and turned ``mean``, ``r_with_rest``, and ``alpha_without`` it."""


def consistency(question: Question, keyed: pd.DataFrame) -> Consistency | None:
    """Of a grid's `keyed` answers, unless they are too few or too much alike to tell."""
    covariance, (n, k) = keyed.cov().to_numpy(), keyed.shape
    if k < 2 or n < _FEWEST_FOR_ALPHA or not covariance.sum() > 1e-12:
        return None
    own, with_all = np.diag(covariance), covariance.sum(axis=0)
    rest = covariance.sum() - 2 * with_all + own
    with np.errstate(all="ignore"):
        with_rest = (with_all - own) / np.sqrt(own * rest)
        without = (k - 1) / (k - 2) * (1 - (own.sum() - own) / rest) if k > 2 else np.nan
    alpha = float(k / (k - 1) * (1 - own.sum() / covariance.sum()))
    low, high = 1 - (1 - alpha) * scipy.special.fdtri(n - 1, (n - 1) * (k - 1), [1 - TAIL, TAIL])
    rows = {"row": keyed.columns, "reversed": keyed.columns.isin(question.reversed), "n": keyed.count().to_numpy()}
    rows |= {"mean": keyed.mean().to_numpy(), "r_with_rest": with_rest, "alpha_without": without}
    return Consistency(alpha, float(low), float(high), pd.DataFrame(rows))
