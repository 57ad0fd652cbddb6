"""Which kinds of edit a model overrates or underrates."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from retouchlab_metric.edits import EDIT_NAMES
from retouchlab_metric.regression.accuracy import Estimate

FEWEST_GROUPS = 8


class EditError(NamedTuple):
    """The mean of prediction less rating over the pairs with an edit of this `name` and `sign`.

    The intervals of all kinds hold together with 95% confidence.
    """

    name: str
    sign: int
    pairs: int
    error: Estimate

    @property
    def verdict(self) -> str:
        """Whether the predictions are reliably too high or too low."""
        return "overrated" if self.error.low > 0 else "underrated" if self.error.high < 0 else "not reliably off"


def errors_by_edit(statistics: pd.DataFrame, errors: np.ndarray, groups: np.ndarray) -> tuple[EditError, ...]:
    """Each kind of edit that enough groups have, the most overrated first.

    Pairs of one group err together, so the standard error is a jackknife over groups. Of twenty kinds one would seem
    off by chance, so the intervals are widened by Bonferroni's rule.
    """
    kinds = {
        (name, sign): found
        for name in statistics.columns.intersection(EDIT_NAMES)
        for sign in (-1, 1)
        if len(set(groups[found := np.sign(statistics[name].to_numpy()) == sign])) >= FEWEST_GROUPS
    }
    rows = [
        EditError(name, sign, int(found.sum()), _mean(errors[found], groups[found], 0.05 / len(kinds)))
        for (name, sign), found in kinds.items()
    ]
    return tuple(sorted(rows, key=lambda row: -row.error.value))


def _mean(errors: np.ndarray, groups: np.ndarray, alpha: float) -> Estimate:
    codes = pd.factorize(groups)[0]
    sums, sizes = np.bincount(codes, errors), np.bincount(codes)
    without_each = (sums.sum() - sums) / (sizes.sum() - sizes)
    margin = float(stdtrit(len(sizes) - 1, 1 - alpha / 2) * np.sqrt((len(sizes) - 1) * without_each.var()))
    mean = float(errors.mean())
    return Estimate(mean, mean - margin, mean + margin)
