"""The fixed part of the model: its columns, and the weights that turn their coefficients into means and tests.

A factor of conditions has a column for each level, and a trend has two, 1 and x. Two factors have the products of their
columns, with the first's changing fastest. A coefficient is then a cell's mean or slope, and any weights are the
products of weights on each factor.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from shlex import quote

import numpy as np
from scipy import sparse

from retouchlab_analysis.comparisons.factors import Factor, formula_name
from retouchlab_inputs.errors import InputError, listed

MOST_CELLS = 300
CELL = "combination"
"""The one factor that stands for two, where some of their combinations are empty."""


@dataclass(frozen=True)
class Cells:
    """One factor, or two that are fully crossed."""

    factors: Sequence[Factor]

    @property
    def formula(self) -> str:
        """These effects as R writes them."""
        return " * ".join(formula_name(factor.name) for factor in self.factors)

    @property
    def conditions(self) -> list[Factor]:
        """The factors that have levels."""
        return [factor for factor in self.factors if not factor.is_trend]

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """X."""
        size = len(self.factors[0].values)
        zeros, ones = np.zeros(size, int), np.ones(size)
        parts, width = [(zeros, ones)], 1  # Each part gives every row a column and its value there.
        for factor in self.factors:
            own = [(zeros, ones), (zeros + 1, factor.standardised)] if factor.is_trend else [(factor.values, ones)]
            parts = [(column + width * place, value * by) for (column, value), (place, by) in product(parts, own)]
            width *= len(factor.levels) or 2
        columns, values = map(np.concatenate, zip(*parts, strict=True))
        return sparse.csr_array((values, (np.tile(np.arange(size), len(parts)), columns)), shape=(size, width))

    def weights(self, chosen: Mapping[str, np.ndarray]) -> np.ndarray:
        """Every combination of the rows `chosen` for some factors, averaged over the others."""
        rows = [chosen.get(factor.name, _average(factor)) for factor in self.factors]
        return reduce(np.kron, rows[::-1])

    def means(self, factors: Sequence[Factor]) -> tuple[list[str], np.ndarray]:
        """The name of each combination of these factors' levels, and the weights of its mean."""
        names = [":".join(levels[::-1]) for levels in product(*(factor.levels for factor in factors[::-1]))]
        return names, self.weights({factor.name: np.eye(len(factor.levels)) for factor in factors})

    def hypotheses(self) -> dict[str, np.ndarray]:
        """Each term's type III hypothesis. Its rows are lmerTest's, since pooled degrees of freedom depend on them."""
        if len(self.factors) == 1 and self.conditions:
            return {self.factors[0].name: _sequential_differences(self.factors[0])}
        terms = [[factor] for factor in self.factors] + ([list(self.factors)] if len(self.factors) > 1 else [])
        return {
            ":".join(each.name for each in term): self.weights({each.name: _differences(each) for each in term})
            for term in terms
        }


def cells_of(factors: Sequence[Factor]) -> tuple[Cells, list[str]]:
    """The fixed part for these factors, and their empty combinations. With any, the others become one factor."""
    conditions = Cells(factors).conditions
    if (count := int(np.prod([len(factor.levels) for factor in conditions]))) > MOST_CELLS:
        raise InputError(
            f"{' and '.join(factor.name for factor in conditions)} would give {count:,} conditions, and at most "
            f"{MOST_CELLS} can be compared. Is this a column of names? Choose one that groups the items or observers."
        )
    cells = Cells(factors)
    if len(conditions) < 2:
        _refuse_unvaried_trend(cells)
        return cells, []
    first, second = factors
    used, codes = np.unique(first.values + len(first.levels) * second.values, return_inverse=True)
    for inner, outer in ((first, second), (second, first)):
        if len(used) == len(inner.levels):
            raise InputError(
                f"{first.name} and {second.name} are confounded: each {inner.name} comes with only one {outer.name}, "
                f"so their effects cannot be told apart. Compare by one of them, such as --by {quote(inner.name)}."
            )
    names = cells.means(factors)[0]
    if len(used) == count:
        return cells, []
    merged = Factor(CELL, tuple(names[place] for place in used), codes)
    return Cells([merged]), [name for place, name in enumerate(names) if place not in used]


def _refuse_unvaried_trend(cells: Cells) -> None:
    cross = (cells.matrix.T @ cells.matrix).toarray()
    if np.linalg.matrix_rank(cross, rtol=1e-10, hermitian=True) == len(cross):
        return
    trend, other = sorted(cells.factors, key=lambda factor: not factor.is_trend)
    flat = [level for place, level in enumerate(other.levels) if np.ptp(trend.values[other.values == place]) == 0]
    cause = f"{trend.name} has only one value where {other.name} is {listed(flat)}" if flat else "one gives the other"
    raise InputError(
        f"{trend.name} and {other.name} are confounded: {cause}, so their effects cannot be told apart. "
        f"Compare by one of them, or take each value as a condition with --categorical {quote(trend.name)}."
    )


def _average(factor: Factor) -> np.ndarray:
    return np.array([[1.0, 0.0]]) if factor.is_trend else np.full((1, len(factor.levels)), 1 / len(factor.levels))


def _differences(factor: Factor) -> np.ndarray:
    if factor.is_trend:
        return np.array([[0, 1 / factor.values.std()]])
    levels = np.eye(len(factor.levels))
    return levels[1:] - levels[0]


def _sequential_differences(factor: Factor) -> np.ndarray:
    """For a lone factor lmerTest takes type I rows: each sum-coded column, adjusted for those before it."""
    counts = np.bincount(factor.values)
    coding = np.eye(len(counts), k=1)
    coding[-1], coding[:, 0] = -1, 1
    root = np.linalg.cholesky(coding.T @ (counts[:, None] * coding), upper=True)
    return (root / np.diag(root)[:, None] @ np.linalg.inv(coding))[1:]
