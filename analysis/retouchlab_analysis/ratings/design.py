"""Who rated what: ratings as integer codes, with the sums that every method needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy  # Its subpackages load on first use, which spares the server those that it never calls.
from scipy import sparse

from retouchlab_analysis.estimate import NotEstimable

FEWEST_COMPARISONS = 3
"""A comparison is a rating of an item beyond its first: one degree of freedom for the noise."""
FEWEST_EXACT_COMPARISONS = 10
"""On a scale of a few answers, fewer comparisons than this often show no noise at all by luck."""
_FEWEST_SHARED_ITEMS = 5


@dataclass(frozen=True)
class Factor:
    """Items or observers: their labels, and the position among them of each rating's own."""

    codes: np.ndarray
    labels: pd.Index

    @classmethod
    def of(cls, column: pd.Series) -> "Factor":
        """Number a column's labels in sorted order, so that no result depends on the order of rows."""
        # The hint, which a Series would ignore, keeps pandas from making room for a label in every row.
        codes, labels = pd.factorize(column.values, sort=True, size_hint=1)
        return cls(codes, pd.Index(labels, name=column.name))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of ratings of each label."""
        return np.bincount(self.codes, minlength=len(self))

    @cached_property
    def harmonic_count(self) -> float:
        """The count at which equal groups would have the same average error of the mean."""
        equal = self.counts.min() == self.counts.max()
        return float(self.counts[0] if equal else 1 / np.mean(1 / self.counts))

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Each label's sum of a value given per rating."""
        return np.bincount(self.codes, values, minlength=len(self))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each label's mean of a value given per rating."""
        return self.sum(values) / self.counts

    def centre(self, values: np.ndarray) -> np.ndarray:
        """Each value less its label's mean."""
        return values - self.mean(values)[self.codes]

    def varies(self, values: np.ndarray) -> np.ndarray:
        """Whether each label has two different values; exact, where a computed variance is not."""
        one = np.empty(len(self))
        one[self.codes] = values
        return self.sum(values != one[self.codes]) > 0


@dataclass(frozen=True)
class Design:
    """Ratings with their items and observers."""

    items: Factor
    observers: Factor
    values: np.ndarray

    @classmethod
    def of(cls, ratings: pd.DataFrame) -> "Design":
        """Code every row of a table with ``observer``, ``item`` and ``rating`` columns."""
        return cls(Factor.of(ratings["item"]), Factor.of(ratings["observer"]), ratings["rating"].to_numpy(float))

    @cached_property
    def incidence(self) -> sparse.csr_array:
        """The number of ratings of each item (row) by each observer (column)."""
        cells = (self.items.codes, self.observers.codes)
        return sparse.csr_array((np.ones(len(self.values)), cells), shape=(len(self.items), len(self.observers)))

    @property
    def complete(self) -> bool:
        """Whether every observer rated every item exactly once."""
        return len(self.values) == len(self.items) * len(self.observers) == self.incidence.nnz

    @cached_property
    def island_labels(self) -> tuple[np.ndarray, np.ndarray]:
        """The island of each item and of each observer. Islands share no item and no observer."""
        size = len(self.items) + len(self.observers)
        edges = (self.items.codes, len(self.items) + self.observers.codes)
        graph = sparse.coo_array((np.ones(len(self.values)), edges), shape=(size, size))
        labels = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
        return labels[: len(self.items)], labels[len(self.items) :]

    @property
    def islands(self) -> int:
        """The number of islands: 1 where the design is connected."""
        return int(self.island_labels[0].max(initial=-1)) + 1

    @property
    def residual_df(self) -> int:
        """Degrees of freedom left after an effect for each item and each observer."""
        return len(self.values) - len(self.items) - len(self.observers) + self.islands

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """What least squares leaves of ``values`` after an effect for each item and each observer."""
        centred = self.observers.centre(self.items.centre(values))
        if self.complete:
            return centred
        within, weights = self.items.centre(centred), self.observers.counts**-0.5
        sums, rounding = weights * self.observers.sum(within), 1e-14 * np.linalg.norm(centred)
        biases = (
            weights * scipy.sparse.linalg.cg(self._bias_equations, sums, rtol=1e-11, atol=rounding, maxiter=5000)[0]
        )
        return within - self.items.centre(biases[self.observers.codes])

    @cached_property
    def noise(self) -> np.ndarray:
        """The `residuals` of the ratings themselves."""
        return self.residuals(self.values)

    @cached_property
    def _bias_equations(self) -> "scipy.sparse.linalg.LinearOperator":
        """The normal equations of observers' effects, with items' eliminated: I − N'N, for the scaled incidence N."""
        down, across = (sparse.diags_array(each.counts**-0.5) for each in (self.items, self.observers))
        scaled = down @ self.incidence @ across
        turned, shape = scaled.T, (len(self.observers),) * 2
        return scipy.sparse.linalg.LinearOperator(
            shape, lambda biases: biases - turned @ (scaled @ biases), dtype=float
        )

    @property
    def shows_noise(self) -> bool:
        """Whether enough ratings share their items to tell how far observers differ."""
        shared, comparisons = np.sum(self.items.counts > 1), len(self.values) - len(self.items)
        needed = FEWEST_COMPARISONS if self.items.varies(self.values).any() else FEWEST_EXACT_COMPARISONS
        return bool(comparisons >= needed and shared >= min(_FEWEST_SHARED_ITEMS, len(self.items) / 2))

    @property
    def shows_biases(self) -> bool:
        """Whether enough is left after the effects of items and observers to tell observers' biases from noise."""
        if self.residual_df >= FEWEST_EXACT_COMPARISONS:
            return True
        return self.residual_df > 1 and not self.is_rounding_error(self.noise)

    def is_rounding_error(self, deviations: np.ndarray) -> bool:
        """Whether deviations that were worked out from the ratings are zero but for rounding."""
        return bool(deviations.std() <= 1e-8 * self.values.std())

    def require_replicates(self) -> None:
        """Raise `NotEstimable` unless the ratings can say anything about agreement."""
        if len(self.values) == 0:
            raise NotEstimable("No ratings are left to analyse.")
        if len(self.observers) < 2:
            raise NotEstimable("There is only one observer, so there is nobody to agree with.")
        if len(self.items) < 2:
            raise NotEstimable("There is only one item; reliability is about telling items apart.")
        if self.items.counts.max() < 2:
            raise NotEstimable("Each item has one rating, so differences between items cannot be told from noise.")
        if np.ptp(self.values) == 0:
            raise NotEstimable(
                f"Every rating is {self.values[0]:g}. Observers agree, but they have told no items apart."
            )
        if not self.shows_noise:
            shared = self.items.counts[self.items.counts > 1]
            raise NotEstimable(
                f"Observers overlap too little to tell agreement from luck: on {len(shared):,} of "
                f"{len(self.items):,} items, with {shared.sum():,} ratings in all. Have more items rated by several."
            )


def first_ratings(ratings: pd.DataFrame) -> pd.DataFrame:
    """Each observer's first rating of each item: by ``trial`` if there is one, else by row."""
    order = np.argsort(ratings["trial"].to_numpy(), kind="stable") if "trial" in ratings else np.arange(len(ratings))
    cells = (Factor.of(ratings["observer"]).codes * len(ratings) + Factor.of(ratings["item"]).codes)[order]
    return ratings.take(order[_is_first(cells)])


def _is_first(cells: np.ndarray) -> np.ndarray:
    """By sorting, in half the memory of a hash table: the study's server runs this too."""
    ranks = np.argsort(cells, kind="stable")
    ordered, is_first = cells[ranks], np.ones(len(cells), bool)
    is_first[ranks[1:]] = ordered[1:] != ordered[:-1]
    return is_first
