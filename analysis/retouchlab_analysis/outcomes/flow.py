"""Who started in each arm, and what became of them."""

from collections.abc import Iterator

import pandas as pd
import scipy

from retouchlab_analysis.comparisons.findings import ALPHA
from retouchlab_analysis.comparisons.phrases import joined, p_is

KEPT, EXCLUDED, IN_PROGRESS = "kept", "excluded", "in progress"
ANALYSED, NO_ANSWER, NO_BEFORE = "analysed", "no answer", "no answer beforehand"
DROPPED_OUT = "dropped out"
PAID_BUT_LOST = (EXCLUDED, NO_ANSWER, NO_BEFORE)
_FATES = {"completed": KEPT, "quit": DROPPED_OUT, "withdrawn": "withdrew"}
_ALWAYS = (DROPPED_OUT, EXCLUDED, NO_ANSWER)


def fates_of(statuses: pd.Series, excluded: pd.Series) -> pd.Series:
    """Whether each observer is kept, or else why not."""
    fates = statuses.astype(object).replace(_FATES)
    return fates.mask(excluded & (fates == KEPT), EXCLUDED)


def count_fates(arms: pd.Series, fates: pd.Series) -> pd.DataFrame:
    """A row for each arm. The columns after ``started`` add up to it."""
    counts = pd.crosstab(arms, fates).reindex(arms.cat.categories, fill_value=0)
    rare = [fate for fate in counts if fate not in (*_ALWAYS, NO_BEFORE, ANALYSED)]
    counts = counts.reindex(columns=[*rare, *_ALWAYS, *counts.filter([NO_BEFORE]), ANALYSED], fill_value=0)
    counts.insert(0, "started", counts.sum(axis="columns"))
    return counts.rename_axis(index="arm", columns=None)


def uneven_losses(flow: pd.DataFrame) -> Iterator[str]:
    """A warning if some arms lost clearly more observers than others did."""
    ended = flow["started"] - flow.get(IN_PROGRESS, 0)
    flow, lost = flow[ended > 0], (ended - flow[ANALYSED])[ended > 0]
    if lost.any() and (p := scipy.stats.chi2_contingency([lost, flow[ANALYSED]]).pvalue) < ALPHA:
        shares = joined([f"{count / ended[arm]:.0%} of {arm}" for arm, count in lost.items()])
        yield (
            f"The arms lost different shares of their observers ({shares}; {p_is(p)}). Those who are left may differ "
            "for that reason alone."
        )
