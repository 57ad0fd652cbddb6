"""Scales from random halves of the observers: how well they agree, and what each half expects of the other."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.choices.thurstone import Fit, refit
from retouchlab_analysis.estimate import Estimate, NotEstimable
from retouchlab_analysis.reliability.split_half import stepped_up

_WORK = 500_000  # Pairs fitted in all; large sets need few splits, because their splits hardly differ.


@dataclass(frozen=True, eq=False)
class Halves:
    """The `correlations` of each split, and the mean η that other observers give each choice's pair."""

    correlations: list[float]
    free_scores: int
    expected: np.ndarray

    @classmethod
    def of(cls, contests: Contests, fit: Fit, seed: int) -> Self:
        rng, count = np.random.default_rng(seed), len(contests.observers)
        splits = np.clip(_WORK // len(contests.low), 5, 40) if count > 1 else 0
        correlations, expected = [], np.zeros(len(contests.pair))
        for _ in range(splits):
            in_one = (rng.permutation(count) % 2 == 0)[contests.observer]
            one, other = refit(contests, fit, in_one), refit(contests, fit, ~in_one)
            expected += np.where(in_one, *((contests.design @ each)[contests.pair] for each in (other, one))) / splits
            correlations.append(one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-12))
        return cls(correlations, len(contests.items) - len(contests.spans), expected)

    def reliability(self) -> Estimate:
        """Split-half reliability. Each scale has mean zero, so only differences within it count."""
        if not self.correlations:
            raise NotEstimable("It takes two observers.")
        if self.free_scores < 3:
            raise NotEstimable("It takes four items.")
        if np.mean(self.correlations) <= 0:
            raise NotEstimable("Two halves of the observers do not agree at all.")
        return stepped_up(float(np.mean(self.correlations)), self.free_scores + 1)
