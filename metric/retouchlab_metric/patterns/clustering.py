"""Complete-link clustering of bands, and the graph-based Davies-Bouldin index that cuts the tree."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

MOST_CLUSTERS = 6  # That the repaired index considers.


def complete_link(distances: np.ndarray) -> np.ndarray:
    """SciPy's linkage matrix; it has no rows for fewer than two bands."""
    return _linkage(distances, "complete")


def cut(tree: np.ndarray, count: int) -> np.ndarray:
    """Each band's cluster number when the tree is cut into `count` clusters."""
    if count > len(tree):
        return np.arange(len(tree) + 1)
    return hierarchy.cut_tree(tree, count).ravel()


def count_by_index(tree: np.ndarray, distances: np.ndarray, *, repaired: bool) -> int:
    """The number of clusters with the least Davies-Bouldin index. The index cannot vote for a single cluster."""
    most = min(MOST_CLUSTERS, len(tree)) if repaired else len(tree)
    if most < 2:
        return len(distances)
    cuts = hierarchy.cut_tree(tree).T[::-1]
    return min(range(2, most + 1), key=lambda count: davies_bouldin(distances, cuts[count - 1], repaired=repaired))


def davies_bouldin(distances: np.ndarray, labels: np.ndarray, *, repaired: bool = False) -> float:
    """Pal and Biswas's form of the index, for two clusters or more. Lower is better.

    A cluster's spread is the longest edge of its minimum spanning tree, and two clusters are as far apart as their
    members are on average. A lone band has no spread, which rewards splitting; `repaired` gives it the largest spread.
    """
    members = np.unique(labels)[:, None] == labels
    sizes = members.sum(1)
    # Single linkage joins along the spanning tree's edges, and unlike a sparse graph it keeps those of length zero.
    spread = np.array([_linkage(distances[np.ix_(own, own)], "single")[:, 2].max(initial=0) for own in members])
    if repaired:
        spread[sizes == 1] = spread.max()
    separation = members @ distances @ members.T / np.outer(sizes, sizes)
    overlap = np.full(separation.shape, np.inf)
    np.divide(spread[:, None] + spread, separation, out=overlap, where=separation > 0)
    np.fill_diagonal(overlap, 0)
    return float(overlap.max(1).mean())


def _linkage(distances: np.ndarray, method: str) -> np.ndarray:
    if len(distances) < 2:
        return np.empty((0, 4))
    return hierarchy.linkage(squareform(distances, checks=False), method)
