"""The four similarities that come from a joint histogram, for every pair in a stack of maps."""

from collections.abc import Callable, Collection

import numpy as np

MAX_BINS = 256
_TINY = 1e-300  # Lets empty cells through logarithms and divisions, to count for nothing.


def similarity_matrices(maps: np.ndarray, measures: Collection[str], bins: int) -> dict[str, np.ndarray]:
    """For each of `measures`, the similarity of every pair of maps. Each map has `bins` equal bins over its range."""
    from retouchlab_metric.patterns.loops import count_pairs  # Numba is slow to import.

    counts = count_pairs(np.stack([_bin_numbers(values, bins).ravel() for values in maps]), bins)
    matrices = {measure: np.empty((len(maps), len(maps))) for measure in measures}
    for row in range(len(maps)):  # A row's histograms fit in the processor's cache.
        joint = counts[row, row:] / maps[0].size
        for measure, matrix in matrices.items():
            matrix[row, row:] = matrix[row:, row] = np.clip(SIMILARITIES[measure](joint), 0, 1)
    return matrices


def mutual_information(joint: np.ndarray) -> np.ndarray:
    """Normalised mutual information, 2I / (H(X) + H(Y))."""
    separate = _entropy(joint.sum(1)) + _entropy(joint.sum(2))
    return _ratio(2 * (separate - _entropy(joint.reshape(len(joint), -1))), separate)


def correlation_ratio(joint: np.ndarray) -> np.ndarray:
    """The larger of η²(X given Y) and η²(Y given X)."""
    return np.maximum(_explained_variance(joint), _explained_variance(joint.swapaxes(1, 2)))


def toussaint(joint: np.ndarray) -> np.ndarray:
    """Toussaint's divergence from independence, over its largest possible value."""
    independent = _independent(joint)
    divergence = 1 - 2 * (joint * independent / (joint + independent + _TINY)).sum((1, 2))
    return divergence / (1 - 2 / (joint.shape[1] + 1))


def lin_k(joint: np.ndarray) -> np.ndarray:
    """Lin's K divergence from independence, over its largest possible value."""
    bins = joint.shape[1]
    divergence = (joint * np.log((2 * joint + _TINY) / (joint + _independent(joint) + _TINY))).sum((1, 2))
    return divergence / np.log(2 * bins / (bins + 1))


SIMILARITIES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mutual-information": mutual_information,
    "correlation-ratio": correlation_ratio,
    "toussaint": toussaint,
    "lin-k": lin_k,
}


def _bin_numbers(values: np.ndarray, bins: int) -> np.ndarray:
    low, high = values.min(), values.max()
    if low == high:
        return np.zeros(values.shape, np.uint8)
    return np.minimum((values - low) / (high - low) * bins, bins - 1).astype(np.uint8)


def _explained_variance(joint: np.ndarray) -> np.ndarray:
    """The share of the variance of the row's bin that the column's bin explains."""
    rows, columns = joint.sum(2), joint.sum(1)
    levels = np.arange(joint.shape[1])
    centred = levels - (rows @ levels)[:, None]
    between = _ratio(np.einsum("pi,pij->pj", centred, joint) ** 2, columns).sum(1)
    return _ratio(between, (rows * centred**2).sum(1))


def _entropy(shares: np.ndarray) -> np.ndarray:
    return -np.vecdot(shares, np.log(shares + _TINY))


def _independent(joint: np.ndarray) -> np.ndarray:
    return joint.sum(2, keepdims=True) * joint.sum(1, keepdims=True)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Zero where the denominator is nothing but rounding error, as for a constant map."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 1e-14)
