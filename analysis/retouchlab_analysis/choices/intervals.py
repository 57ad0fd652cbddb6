"""Scores and their differences in JOD units, with errors clustered by observer.

Let u be the sum of one observer's unadjusted scores X' y m(yη), where y is 1 or -1. For G observers the covariance is
V (Σ u u') V G / (G - 1), as in R's sandwich::vcovCL (Zeileis, Köll and Graham, 2020). Intervals and tests take
Student's t, with one degree of freedom fewer than the item had observers.

That estimate rests on disagreement, and collapses where nearly everyone chose alike. So for a *thin* item, which won or
lost few choices or had few observers, an interval is never narrower than the model's plain one.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.choices.thurstone import JOD, Fit, mills
from retouchlab_analysis.comparisons.estimates import holm
from retouchlab_analysis.estimate import TAIL

FEW_CHOICES, FEW_OBSERVERS = 50, 10
MOST_CONTRASTED = 30
"""The pairs of a larger scale are too many to read."""


def scores_and_differences(contests: Contests, fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each item, and one for each two items of a scale, with Holm's correction within that scale."""
    won_by = contests.outcome * (contests.design @ fit.estimate)[contests.pair]
    sums = (contests.by_observer(contests.outcome * mills(won_by)) @ contests.design).tocsc()
    seen = (contests.by_observer(np.ones(len(won_by))) @ abs(contests.design)).tocsc()
    wins, losses = (
        np.bincount(np.r_[contests.low, contests.high], tallies.ravel()).astype(int)
        for tallies in (contests.tallies(), contests.tallies()[::-1])
    )
    observers, meat = np.diff(seen.indptr), (sums.T @ sums).tocsr()
    variances, pairs = [], [np.empty((4, 0))]
    for (items, _), plain in zip(contests.spans, fit.covariances, strict=True):
        groups = len(np.unique(seen.indices[seen.indptr[items.start] : seen.indptr[items.stop]]))
        clustered = plain @ meat[items, items].toarray() @ plain * groups / (groups - 1) if groups > 1 else plain
        variances.append([clustered.diagonal().copy(), plain.diagonal()])
        if len(plain) <= MOST_CONTRASTED:
            a, b = np.triu_indices(len(plain), 1)
            of_pairs = (each[a, a] + each[b, b] - 2 * each[a, b] for each in (clustered, plain))
            pairs.append(np.array([a + items.start, b + items.start, *of_pairs]))

    is_thin = (np.minimum(wins, losses) < FEW_CHOICES) | (observers < FEW_OBSERVERS)
    scores = _estimates(fit.estimate, np.hstack(variances), observers, is_thin).rename(columns={"estimate": "score"})
    scores = contests.items.join(scores.drop(columns="p")).assign(choices=wins + losses, wins=wins, observers=observers)

    (a, b), of_differences = np.hstack(pairs)[:2].astype(int), np.hstack(pairs)[2:]
    a, b = np.where(fit.estimate[a] >= fit.estimate[b], (a, b), (b, a))
    lead, names = fit.estimate[a] - fit.estimate[b], contests.items["item"].array
    tested = _estimates(lead, of_differences, np.minimum(observers[a], observers[b]), is_thin[a] | is_thin[b])
    differences = pd.DataFrame({"scale": contests.scale[a], "a": names[a], "b": names[b]}).join(tested)
    adjusted = differences.groupby("scale")["p"].transform(lambda p: holm(p.to_numpy()))
    return scores, differences.assign(p_holm=adjusted, preference=ndtr(lead))


def _estimates(probits: np.ndarray, variances: np.ndarray, observers: np.ndarray, is_thin: np.ndarray) -> pd.DataFrame:
    estimate, (se, plain) = JOD * probits, JOD * np.sqrt(variances.clip(1e-24))
    df = np.where(observers > 1, observers - 1, np.inf)
    margin = np.maximum(-stdtrit(df, TAIL) * se, is_thin * -ndtri(TAIL) * plain)
    p = 2 * np.maximum(stdtr(df, -abs(estimate) / se), is_thin * ndtr(-abs(estimate) / plain))
    limits = {"low": estimate - margin, "high": estimate + margin}
    return pd.DataFrame({"estimate": estimate, **limits, "se": se, "se_plain": plain, "p": p})
