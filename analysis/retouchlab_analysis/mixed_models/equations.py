"""Solving Henderson's mixed-model equations, C = [Z X]'[Z X] + diag(1/γ, 0), by eliminating the blocks.

With C = [[A, B], [B', D]], W = A⁻¹B and the Schur complement S = D − B'W:

    log|C| = log|A| + log|S|        C⁻¹ = [[A⁻¹ + WS⁻¹W', −WS⁻¹], [−S⁻¹W', S⁻¹]]

Only S is dense. REML needs just the trace of each term's part of C⁻¹, which for rows Wₖ is tr(A⁻¹ₖₖ) + ‖WₖR‖².
Here S⁻¹ = RR', and R is the inverse of S's Cholesky factor.
"""

import mmap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import scipy
from scipy import sparse

from retouchlab_analysis.mixed_models.layout import Batch, Layout
from retouchlab_analysis.mixed_models.model import Model

WORTH_THREADS = 1000  # Threads only slow a border smaller than this.
_AT_ONCE = 64  # So many columns stay in the processor's cache.


class Equations:
    """The equations at one set of variance ratios, factorised."""

    def __init__(self, model: Model, layout: Layout, ratios: np.ndarray) -> None:
        self._model, self._layout = model, layout
        penalties = np.concatenate([np.repeat(1 / ratios, model.sizes), np.zeros(model.fixed.shape[1]), [1]])
        schur = _upper_triangle(layout.corner)
        schur[np.diag_indices_from(schur)] += penalties[layout.border]
        self.log_determinant = 0.0
        self._eliminated = []
        for batch in layout.batches:
            inverse, log_determinant = _invert_blocks(batch, penalties[batch.columns])
            weights = _times_blocks(inverse, batch.coupling)
            _subtract_product(schur, batch.coupling, weights, batch.touched)
            self._eliminated.append((batch, inverse, weights))
            self.log_determinant += log_determinant
        self._factor, failed = scipy.linalg.lapack.dpotrf(schur.T, lower=True, clean=False, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The equations are not positive definite.")
        self.log_determinant += 2 * np.log(np.diag(self._factor)).sum()

    def solve(self, right: np.ndarray) -> np.ndarray:
        """C⁻¹ times the columns of `right`."""
        padded = np.vstack([right, np.zeros(right.shape[1])])
        reduced = right[self._layout.border]
        for batch, _, weights in self._eliminated:
            reduced[batch.touched] -= weights.T @ padded[batch.columns.ravel()]
        solution = np.empty_like(padded)
        border = scipy.linalg.cho_solve((self._factor, True), reduced, check_finite=False)
        solution[self._layout.border] = border
        for batch, inverse, weights in self._eliminated:
            slots = batch.columns.ravel()
            solution[slots] = _times_blocks(inverse, padded[slots]) - weights @ border[batch.touched]
        return solution[:-1]

    def invert(self) -> tuple[np.ndarray, np.ndarray]:
        """The trace of each term's part of C⁻¹, and the fixed effects' part. This uses up the factor: call it last."""
        model = self._model
        root = scipy.linalg.lapack.dtrtri(self._factor, lower=True, overwrite_c=True)[0].T
        del self._factor
        diagonal = np.zeros(model.design.shape[1] + 1)
        diagonal[self._layout.border] = np.einsum("ij,ij->i", root, root)
        traces = np.zeros(len(model.terms))
        for batch, inverse, weights in self._eliminated:
            diagonal[batch.columns] = np.einsum("bii->bi", inverse)
            rows = np.arange(batch.columns.size).reshape(batch.columns.shape)
            for term, slots in batch.slots.items():
                own = weights[slots] if len(rows) == 1 else weights[rows[:, slots].ravel()]
                traces[term] += _squared_product(own, root, batch.touched)
        fixed = root[-model.fixed.shape[1] :]
        return traces + model.by_term(diagonal), fixed @ fixed.T


def _invert_blocks(batch: Batch, penalties: np.ndarray) -> tuple[np.ndarray, float]:
    """The same elimination within each block: its first term's part is diagonal, and only the rest is inverted."""
    lead = next(iter(batch.slots.values())).stop
    pivots = np.einsum("bii->bi", batch.within)[:, :lead] + penalties[:, :lead]
    coupling = batch.within[:, :lead, lead:]
    weights = coupling / pivots[:, :, None]
    rest = batch.within[:, lead:, lead:] - coupling.mT @ weights
    np.einsum("bii->bi", rest)[:] += penalties[:, lead:]
    inverse = np.empty_like(batch.within)
    inverse[:, lead:, lead:] = corner = np.linalg.inv(rest)
    inverse[:, :lead, lead:] = side = -weights @ corner
    inverse[:, lead:, :lead] = side.mT
    inverse[:, :lead, :lead] = -side @ weights.mT
    np.einsum("bii->bi", inverse)[:, :lead] += 1 / pivots
    return inverse, np.log(pivots).sum() + np.linalg.slogdet(rest).logabsdet.sum()


def _times_blocks(blocks: np.ndarray, matrix: Any) -> Any:
    count, width, _ = blocks.shape
    if count == 1:
        return np.ascontiguousarray(blocks[0] @ matrix)
    if sparse.issparse(matrix):
        return sparse.bsr_array((blocks, np.arange(count), np.arange(count + 1))).tocsr() @ matrix
    return (blocks @ matrix.reshape(count, width, -1)).reshape(matrix.shape)


def _upper_triangle(symmetric: sparse.coo_array) -> np.ndarray:
    """A dense matrix in freshly mapped pages, where the half that is never written takes no memory."""
    size, upper = symmetric.shape[0], sparse.triu(symmetric)
    dense = np.frombuffer(mmap.mmap(-1, 8 * size**2, access=mmap.ACCESS_COPY)).reshape(size, size)
    dense[upper.row, upper.col] = upper.data
    return dense


def _subtract_product(schur: np.ndarray, left: Any, right: Any, touched: np.ndarray) -> None:
    """Take left'right from the upper triangle, some columns at a time so as to need no second dense matrix."""
    transposed = left.T.tocsr() if sparse.issparse(left) else left.T
    right = right.tocsc() if sparse.issparse(right) else right

    def subtract(start: int) -> None:
        above, own = slice(start + _AT_ONCE), slice(start, start + _AT_ONCE)
        part = right[:, own].toarray(order="C") if sparse.issparse(right) else right[:, own]
        where: Any = (above, own) if len(touched) == len(schur) else np.ix_(touched[above], touched[own])
        schur[where] -= np.triu(transposed[above] @ part, -start)

    _in_parts(subtract, len(touched), sparse.issparse(left))


def _squared_product(weights: Any, root: np.ndarray, touched: np.ndarray) -> float:
    """‖WR‖², where W has only the `touched` columns and R is upper triangular."""
    weights = weights.tocsc() if sparse.issparse(weights) else weights

    def squares(start: int) -> float:
        above = np.searchsorted(touched, start + _AT_ONCE)
        part = weights[:, :above] @ root[touched[:above], start : start + _AT_ONCE]
        return np.einsum("ij,ij", part, part)

    return sum(_in_parts(squares, len(root), sparse.issparse(weights)))


def _in_parts(work: Callable[[int], Any], columns: int, is_sparse: bool) -> list:
    """Do some `work` from the start of each part. BLAS shares dense products among the cores, but not sparse ones."""
    starts = range(0, columns, _AT_ONCE)
    if columns < WORTH_THREADS or not is_sparse:
        return [*map(work, starts)]
    with ThreadPoolExecutor(2) as pool:
        return [*pool.map(work, starts)]
