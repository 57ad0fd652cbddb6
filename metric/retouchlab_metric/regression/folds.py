"""Which pairs are held out together. Nothing here looks at a rating."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

FEWEST_GROUPS = 5
MOST_FOR_LEAVE_ONE_OUT = 1000
LARGE_DATA_FOLDS = 10


@dataclass(frozen=True)
class Folds:
    """Each pair's group, which no fold or bootstrap splits, and its outer fold, both numbered from 0."""

    groups: np.ndarray
    outer: np.ndarray
    description: str
    optimistic: bool

    @classmethod
    def plan(cls, count: int, groups: ArrayLike | None = None) -> Self:
        """Leave one group out; single pairs if groups are too few; grouped k-fold if pairs are very many."""
        codes = np.arange(count) if groups is None else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        optimistic = bool(codes.max() + 1 < min(FEWEST_GROUPS, count))
        if optimistic:
            codes = np.arange(count)
        grouped = codes.max() + 1 < count
        if count <= MOST_FOR_LEAVE_ONE_OUT:
            description = f"leaving out each of {codes.max() + 1} {'groups' if grouped else 'pairs'} in turn"
            return cls(codes, codes, description, optimistic)
        outer = deal_groups(codes, LARGE_DATA_FOLDS)
        description = (
            f"{'grouped ' if grouped else ''}{outer.max() + 1}-fold cross-validation, "
            f"since there are over {MOST_FOR_LEAVE_ONE_OUT:,} pairs"
        )
        return cls(codes, outer, description, optimistic)

    @property
    def held_out(self) -> np.ndarray:
        """A mask of shape (folds, pairs)."""
        return self.outer == np.arange(self.outer.max() + 1)[:, None]


def deal_groups(groups: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """Each pair's fold, with whole groups dealt at random into at most `count` folds of like size."""
    from sklearn.model_selection import GroupKFold  # A second to import, which scoring can do without.

    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    folds = np.empty(len(groups), int)
    splitter = GroupKFold(min(count, len(np.unique(groups))))
    for fold, (_, members) in enumerate(splitter.split(groups, groups=shuffled)):
        folds[members] = fold
    return folds
