"""Choices as numbers: who chose, between which two items, and which items are connected."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components


@dataclass(frozen=True, eq=False)
class Contests:
    """Each array but `low` and `high` has an entry for each choice. Items count from 0, in the order of `items`.

    `items` has the ``content`` and the ``item`` of each, and the number of its ``scale``. The items of one scale are
    those that choices connect, directly or through others, and they stand together.
    """

    items: pd.DataFrame
    observers: pd.Index
    observer: np.ndarray
    pair: np.ndarray
    """Which pair was shown. Its items are `low` and `high`."""
    side: np.ndarray
    """1 where the pair's `low` item was first, and -1 where it was second."""
    outcome: np.ndarray
    """1 where the pair's `low` item was chosen, and -1 where it was not."""
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, choices: pd.DataFrame) -> Self:
        """From the columns ``observer``, ``first``, ``second``, ``chosen`` and, for a scale of each, ``content``."""
        labels, names = pd.factorize(pd.concat([choices["first"], choices["second"]]), sort=True)
        content, contents = pd.factorize(choices.get("content", pd.Series("", choices.index)), sort=True)
        keys, shown = np.unique(np.tile(content, 2) * len(names) + labels, return_inverse=True)
        links = sparse.coo_array((np.ones(len(choices)), tuple(shown.reshape(2, -1))), (len(keys), len(keys)))
        scale = connected_components(links, directed=False)[1]
        order = np.argsort(scale, kind="stable")
        first, second = np.argsort(order)[shown].reshape(2, -1)
        pairs, pair = np.unique(np.minimum(first, second) * len(keys) + np.maximum(first, second), return_inverse=True)
        of_content, of_name = np.divmod(keys[order], len(names))
        items = pd.DataFrame({"content": contents[of_content], "item": names[of_name], "scale": scale[order]})
        observer, observers = pd.factorize(choices["observer"])
        side = np.where(first < second, 1.0, -1.0)
        outcome = np.where(choices["chosen"].eq(choices["first"]), side, -side)
        return cls(items, observers, observer, pair, side, outcome, *np.divmod(pairs, len(keys)))

    @cached_property
    def scale(self) -> np.ndarray:
        """Each item's scale."""
        return self.items["scale"].to_numpy()

    @cached_property
    def names(self) -> pd.Index:
        """Each scale's name: that of its content, or a number where that does not tell it from others."""
        content = self.items.groupby("scale")["content"].first().astype("str")
        group = "group " + (content.groupby(content).cumcount() + 1).astype("str")
        return pd.Index(
            content.mask(content.duplicated(keep=False), content + ", " + group).mask(content.eq(""), group)
        )

    @cached_property
    def spans(self) -> list[tuple[slice, slice]]:
        """For each scale, where its items stand, and where its pairs do."""
        items = np.r_[0, np.cumsum(np.bincount(self.scale))]
        limits = pairwise(np.c_[items, np.searchsorted(self.low, items)])
        return [(slice(start[0], stop[0]), slice(start[1], stop[1])) for start, stop in limits]

    @cached_property
    def design(self) -> sparse.csr_array:
        """A row for each pair, with 1 for its `low` item and -1 for its `high` one."""
        count = len(self.low)
        cells = np.tile([1.0, -1.0], count), np.c_[self.low, self.high].ravel(), 2 * np.arange(count + 1)
        return sparse.csr_array(cells, (count, len(self.items)))

    def scale_names(self) -> pd.Index:
        """The name of each choice's scale."""
        return self.names[self.scale[self.low[self.pair]]]

    def tallies(self, counted: np.ndarray | bool = True) -> np.ndarray:
        """Two rows: how often each pair's `low` item was chosen, and how often its `high` one, in `counted` choices."""
        return np.array([np.bincount(self.pair, counted & (self.outcome == won), len(self.low)) for won in (1, -1)])

    def by_observer(self, values: np.ndarray) -> sparse.csr_array:
        """Sums of a value for each choice, with a row for each observer and a column for each pair."""
        return sparse.csr_array((values, (self.observer, self.pair)), (len(self.observers), len(self.low)))

    def centred(self, values: np.ndarray) -> np.ndarray:
        """A value for each item, less the mean of its scale."""
        return values - (np.bincount(self.scale, values) / np.bincount(self.scale))[self.scale]
