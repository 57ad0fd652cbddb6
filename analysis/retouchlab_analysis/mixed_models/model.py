"""A linear mixed model, and what its design alone says about the variances.

    y = Xβ + Σ Zₖuₖ + e,    uₖ ~ N(0, γₖσ²I),    e ~ N(0, σ²I)

Each row of Zₖ has one entry: 1 for a random intercept, or a covariate for a random slope. γₖ is the term's *ratio*.

With M the projection away from X, and Z₀ = I for the residual, the residuals r = My of least squares satisfy
E‖Zᵢ'r‖² = Σⱼ ‖Zᵢ'MZⱼ‖² σⱼ². The matrix of these *overlaps* is singular exactly when some variances cannot be told
apart. Solving the equations gives Rao's (1971) MINQUE(0), which is REML itself on balanced data.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy
from scipy import sparse

_FEWEST_SPARE = 10


@dataclass(frozen=True)
class Term:
    """A random effect for each group. `codes` number the groups from 0, and a slope has a `covariate`."""

    codes: np.ndarray
    covariate: np.ndarray | None = None

    @cached_property
    def size(self) -> int:
        """The number of groups."""
        return int(self.codes.max()) + 1

    def is_nested_in(self, other: "Term") -> bool:
        """Whether each of these groups lies inside one of the other's."""
        parents = np.empty(self.size, other.codes.dtype)
        parents[self.codes] = other.codes
        return bool(np.array_equal(parents[self.codes], other.codes))


@dataclass(frozen=True)
class Model:
    """The `values` y, the `fixed` columns X, which must be of full rank, and the random `terms`."""

    values: np.ndarray
    fixed: sparse.csr_array
    terms: Sequence[Term]

    @property
    def df(self) -> int:
        """Degrees of freedom left by the fixed effects."""
        return len(self.values) - self.fixed.shape[1]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of groups in each term."""
        return np.array([term.size for term in self.terms])

    @cached_property
    def spans(self) -> list[slice]:
        """Each term's columns in `design`."""
        return [slice(*ends) for ends in pairwise([0, *np.cumsum(self.sizes)])]

    @property
    def n_random(self) -> int:
        """The number of random effects. The fixed columns of `design` start here."""
        return self.spans[-1].stop

    @cached_property
    def design(self) -> sparse.csr_array:
        """[Z₁ … Zₖ X]."""
        ones = np.ones(len(self.values))
        entries = np.column_stack([ones if term.covariate is None else term.covariate for term in self.terms])
        columns = np.column_stack([term.codes + span.start for term, span in zip(self.terms, self.spans, strict=True)])
        row_starts = np.arange(0, entries.size + 1, len(self.terms), dtype=np.int32)
        random = sparse.csr_array((entries.ravel(), columns.ravel().astype(np.int32), row_starts))
        return sparse.hstack([random, self.fixed], format="csr")

    @cached_property
    def cross(self) -> sparse.csr_array:
        """The design's cross-products."""
        return self.design.T.tocsr() @ self.design

    def by_term(self, values: np.ndarray) -> np.ndarray:
        """Each term's sum of a value given for each column."""
        return np.add.reduceat(values[: self.n_random], [span.start for span in self.spans])

    @cached_property
    def overlaps(self) -> np.ndarray:
        """‖Zᵢ'MZⱼ‖², with the residual first."""
        with_fixed = self.cross[self.n_random :].toarray()
        root = np.linalg.cholesky(with_fixed[:, self.n_random :])
        fitted = np.ascontiguousarray((np.linalg.inv(root) @ with_fixed).T)
        grams = np.array([(fitted[span].T @ fitted[span]).ravel() for span in self.spans])
        between = grams @ grams.T
        for row, span in zip(between, self.spans, strict=True):
            part = self.cross[span]
            squares = np.bincount(part.indices, part.data**2, minlength=len(fitted))
            row += self.by_term(squares - 2 * np.einsum("ij,ij->i", part.T @ fitted[span], fitted))
        with_residual = self.by_term(self.cross.diagonal() - np.einsum("ij,ij->i", fitted, fitted))
        return np.block([[self.df, with_residual], [with_residual[:, None], between]])

    @cached_property
    def least_squares(self) -> np.ndarray:
        """The coefficients of the fixed columns alone."""
        return np.linalg.solve(self.cross[self.n_random :, self.n_random :].toarray(), self.fixed.T @ self.values)

    @cached_property
    def unexplained(self) -> np.ndarray:
        """What those leave of the values."""
        return self.values - self.fixed @ self.least_squares

    def moment_variances(self) -> np.ndarray:
        """MINQUE(0), kept from being negative, with the residual first."""
        left = self.unexplained
        squares = np.array([left @ left, *self.by_term((self.design.T @ left) ** 2)])
        scale = np.sqrt(np.diag(self.overlaps))
        root = np.linalg.cholesky(self.overlaps / np.outer(scale, scale) + 1e-12 * np.eye(len(scale)))
        return solve_non_negative(root.T, np.linalg.solve(root, squares / scale)) / scale

    def redundant_terms(self) -> dict[int, bool]:
        """The terms that add nothing to those before them, each with whether the fixed effects alone absorb it.

        So does one that differs from the residual by a few values: if those happen to agree, there is no optimum.
        """
        spare = len(self.values) - self.sizes
        is_residual = spare < min(_FEWEST_SPARE, len(self.values) / 10)
        rounding = 1e-10 * self.by_term(self.cross.diagonal() ** 2)
        left, redundant = self.overlaps.copy(), {}
        for index in range(len(left)):
            if index and (is_residual[index - 1] or left[index, index] <= rounding[index - 1]):
                redundant[index - 1] = bool(self.overlaps[index, index] <= rounding[index - 1])
            else:
                left -= np.outer(left[index], left[index]) / left[index, index]
        return redundant


def solve_non_negative(square: np.ndarray, aim: np.ndarray) -> np.ndarray:
    """The least-squares solution with no negative part. The plain one usually is, and spares loading an optimiser."""
    plain = np.linalg.solve(square, aim)
    return plain if (plain >= 0).all() else scipy.optimize.nnls(square, aim)[0]
