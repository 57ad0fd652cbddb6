"""The correlation coefficient of energy maps, and the distance that is made from it."""

import numpy as np
from numpy.typing import ArrayLike

CHUNK = 2**15  # Samples of each map that are centred at a time, so that the stack is never copied whole.


def correlation_matrix(maps: np.ndarray) -> np.ndarray:
    """Pearson's ρ for every pair in a stack of maps. A constant map correlates with nothing."""
    rows = max(1, CHUNK // maps[0, 0].size)
    sums, products = np.zeros(len(maps)), np.zeros((len(maps), len(maps)))
    # Measuring from one of its own samples keeps the sums small, and a constant map's exactly zero.
    origin = maps[:, *[0] * (maps.ndim - 1), None].astype(float)
    for start in range(0, maps.shape[1], rows):
        chunk = maps[:, start : start + rows].reshape(len(maps), -1) - origin
        sums += chunk.sum(1)
        products += chunk @ chunk.T
    return cosines(products - np.outer(sums, sums) / maps[0].size)


def cosines(products: np.ndarray) -> np.ndarray:
    """The cosines between vectors, from the matrix of their inner products; zero for a vector of no length."""
    lengths = np.sqrt(np.maximum(products.diagonal(), 0))
    lengths[lengths == 0] = np.inf
    return np.clip(products / np.outer(lengths, lengths), -1, 1)


def correlation_distance(correlation: ArrayLike) -> np.ndarray:
    """The paper's D_ρ: 0 for ρ = 1, 0.086 for ρ = 0, and 1 for ρ = -1."""
    return (1 - np.sqrt((1 + np.asarray(correlation)) / 2)) ** 2
