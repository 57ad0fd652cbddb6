"""Krippendorff's alpha, from sums that need no table of coincidences and so suit any number of distinct values.

    α = 1 − (n − 1) · Σᵢ Dᵢ / (nᵢ − 1) / D

Item i has nᵢ > 1 of the n ratings. Dᵢ sums the distance between every two of its ratings, and D between every two of
all. The distance is 0 or 1 (nominal), or the squared difference of the values (interval) or of their mid-ranks
(ordinal). Squared differences sum to n Σx² − (Σx)².

Hayes and Krippendorff (2007), Communication Methods and Measures 1, 77–89.
"""

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from retouchlab_analysis.estimate import TAIL, Estimate, NotEstimable
from retouchlab_analysis.ratings.design import Design

LEVELS = ("nominal", "ordinal", "interval")
_JACKKNIFE_GROUPS = 200


def krippendorff_alphas(design: Design) -> dict[str, Estimate]:
    """Alpha at each level of measurement, with an interval from a jackknife over items."""
    design.require_replicates()
    values, codes = np.unique(design.values, return_inverse=True)
    tallies = sparse.csr_array((np.ones(len(codes)), (design.items.codes, codes)))[design.items.counts > 1]
    values = (values - values.mean()) / np.ptp(values)
    sample = _Tallies(tallies, values)
    items = tallies.shape[0]
    alphas = sample.alphas(np.ones(items))
    if np.isnan(alphas).any():
        raise NotEstimable("The items with two or more ratings all have the same one, so chance cannot be estimated.")
    groups = min(items, _JACKKNIFE_GROUPS)
    membership = np.random.default_rng(0).permutation(items) % groups
    left_out = np.array([sample.alphas(1.0 * (membership != group)) for group in range(groups)])
    k = float(sample.counts.mean())
    return {
        f"alpha_{level}": _with_interval(float(alphas[column]), left_out[:, column], k)
        for column, level in enumerate(LEVELS)
    }


class _Tallies:
    """How often each item (row) got each value (column)."""

    def __init__(self, tallies: sparse.csr_array, values: np.ndarray) -> None:
        self.tallies, self.by_value, self.values = tallies, tallies.T, values
        self.counts = tallies.sum(axis=1)
        self.mismatches = (self.counts**2 - tallies.power(2).sum(axis=1)) / (self.counts - 1)
        self.distances = self._distances(values)

    def alphas(self, kept: np.ndarray) -> np.ndarray:
        """Nominal, ordinal and interval alpha of the items where ``kept`` is 1."""
        totals = self.by_value @ kept
        if np.count_nonzero(totals) < 2:
            return np.full(3, np.nan)
        n = totals.sum()
        ranks = (np.cumsum(totals) - totals / 2) / n - 0.5  # Ordinal alpha is interval alpha on mid-ranks.
        observed = [kept @ within for within in (self.mismatches, self._distances(ranks), self.distances)]
        expected = [n**2 - totals @ totals, *(n * totals @ x**2 - (totals @ x) ** 2 for x in (ranks, self.values))]
        return np.round(1 - (n - 1) * np.array(observed) / expected, 14)

    def _distances(self, scores: np.ndarray) -> np.ndarray:
        return (self.counts * (self.tallies @ scores**2) - (self.tallies @ scores) ** 2) / (self.counts - 1)


def _with_interval(alpha: float, left_out: np.ndarray, k: float) -> Estimate:
    """A t interval on the scale of the log F ratio, where the estimate is nearer to normal."""
    alphas = np.append(left_out, alpha)
    if not np.all((alphas > -1 / (k - 1)) & (alphas < 1)):
        return Estimate(alpha)
    logs = np.log((1 + (k - 1) * alphas) / (1 - alphas))
    df = len(left_out) - 1
    margin = stdtrit(df, 1 - TAIL) * np.sqrt(df * logs[:-1].var())
    low, high = 1 - k / (np.exp(logs[-1] + np.array([-margin, margin])) + k - 1)
    return Estimate(alpha, min(float(low), alpha), max(float(high), alpha))
