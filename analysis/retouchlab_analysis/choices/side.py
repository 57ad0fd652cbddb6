"""Side bias: whether the first item is chosen more often than the scale expects.

With r = (first was chosen) - μ for each choice, the excess is the mean of r. The scores were fitted to these choices,
and have absorbed any part of it that falls on items which are usually first. So each r is weighted by
1 - (φ / μ(1 - μ)) x'Vc, where c = X'φ, as in a score test. Its error is clustered by observer.
"""

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.choices.thurstone import Fit, mills
from retouchlab_analysis.estimate import TAIL, Estimate, NotEstimable


def side_bias(contests: Contests, fit: Fit) -> Estimate:
    """The share of choices by which the first item exceeds what is expected, and the test that it is zero."""
    groups, chose_first = len(contests.observers), contests.outcome == contests.side
    if chose_first.all() or not chose_first.any():
        raise NotEstimable("The chosen item is always in the same column, so the table does not tell sides.")
    if groups < 2:
        raise NotEstimable("It takes two observers.")
    eta = contests.side * (contests.design @ fit.estimate)[contests.pair]
    expected = ndtr(eta)
    pull = contests.design.T @ np.bincount(contests.pair, contests.side * mills(eta) * expected)
    shift = np.concatenate([v @ pull[items] for (items, _), v in zip(contests.spans, fit.covariances, strict=True)])
    weights = 1 - (mills(eta) + mills(-eta)) * contests.side * (contests.design @ shift)[contests.pair]
    if np.average(weights, weights=expected * (1 - expected)) < 0.5:
        raise NotEstimable(
            "Items were mostly shown on one side each, so any liking for a side is part of their scores."
        )
    sums = np.bincount(contests.observer, weights * (chose_first - expected))
    excess = sums.sum() / len(eta)
    spread = np.sum((sums - excess * np.bincount(contests.observer)) ** 2) * groups / (groups - 1)
    se = max(np.sqrt(spread) / len(eta), 1e-12)
    margin, p = -stdtrit(groups - 1, TAIL) * se, 2 * stdtr(groups - 1, -abs(excess) / se)
    return Estimate(float(excess), float(excess - margin), float(excess + margin), p=float(p))
