"""The four similarities that come from a joint histogram, for every pair in a stack of maps."""

from collections.abc import Callable

import numpy as np
from scipy.special import entr, rel_entr

MAX_BINS = 256


def joint_histograms(maps: np.ndarray, bins: int) -> np.ndarray:
    """The normalised joint histogram of each pair of maps, in the order of `numpy.triu_indices`, diagonal included.

    Each map has `bins` equal bins over its own range.
    """
    # Numba is slow to import, and the default measure does without it.
    from retouchlab_metric.patterns.counting import count_pairs

    codes = np.stack([_bin_numbers(values, bins).ravel() for values in maps])
    return count_pairs(codes, bins)[np.triu_indices(len(maps))] / codes.shape[1]


def mutual_information(joint: np.ndarray) -> np.ndarray:
    """Normalised mutual information, 2I / (H(X) + H(Y))."""
    separate = entr(joint.sum(1)).sum(1) + entr(joint.sum(2)).sum(1)
    return _ratio(2 * (separate - entr(joint).sum((1, 2))), separate)


def correlation_ratio(joint: np.ndarray) -> np.ndarray:
    """The larger of η²(X given Y) and η²(Y given X)."""
    return np.maximum(_explained_variance(joint), _explained_variance(joint.swapaxes(1, 2)))


def toussaint(joint: np.ndarray) -> np.ndarray:
    """Toussaint's divergence from independence, over its largest possible value."""
    independent = _independent(joint)
    divergence = 1 - _ratio(2 * joint * independent, joint + independent).sum((1, 2))
    return divergence / (1 - 2 / (joint.shape[1] + 1))


def lin_k(joint: np.ndarray) -> np.ndarray:
    """Lin's K divergence from independence, over its largest possible value."""
    bins = joint.shape[1]
    return rel_entr(joint, (joint + _independent(joint)) / 2).sum((1, 2)) / np.log(2 * bins / (bins + 1))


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


def _independent(joint: np.ndarray) -> np.ndarray:
    return joint.sum(2, keepdims=True) * joint.sum(1, keepdims=True)


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Zero where the denominator is nothing but rounding error, as for a constant map."""
    return np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 1e-14)
