"""Whether coefficients solve the ν-SVR's problem, by the conditions that `solution` states."""

import numpy as np

from retouchlab_metric.regression.solver.path import compiled
from retouchlab_metric.regression.solver.svr import NU

AT_BOUND = 1e-6  # Share of the cost within which a coefficient counts as zero or as bounded.


def tube_edges(
    coefficients: np.ndarray,
    fitted: np.ndarray,
    sources: np.ndarray,
    removed: np.ndarray,
    ratings: np.ndarray,
    cost: float,
) -> np.ndarray:
    """For each row of the mask `removed`: the tube's upper and lower edge, and the largest violation.

    `sources` says which row of the `coefficients` (the slack last) and of their `fitted` ratings is on trial for it.
    Each edge is the midpoint of the interval that the points allow, as in libsvm: a single value if a vector is free.
    """
    found = np.empty((3, len(removed)))
    _tube_edges(coefficients, fitted, sources, removed, ratings, cost, found)
    found[2, np.isnan(fitted[sources, 0])] = np.inf  # `max` would pass over a NaN.
    return found


@compiled(cache=True, nogil=True)
def _tube_edges(
    coefficients: np.ndarray,
    fitted: np.ndarray,
    sources: np.ndarray,
    removed: np.ndarray,
    ratings: np.ndarray,
    cost: float,
    found: np.ndarray,
) -> None:
    margin = AT_BOUND * cost
    for row in range(len(removed)):
        source = sources[row]
        below_upper = below_lower = -np.inf
        above_upper = above_lower = np.inf
        unspent = total = largest = 0.0
        for point in range(len(ratings)):
            beta, error = coefficients[source, point], ratings[point] - fitted[source, point]
            kept = not removed[row, point]
            below_upper = max(below_upper, error if kept & (beta < cost - margin) else -np.inf)
            above_upper = min(above_upper, error if beta > margin else np.inf)
            below_lower = max(below_lower, error if beta < -margin else -np.inf)
            above_lower = min(above_lower, error if kept & (beta > margin - cost) else np.inf)
            unspent, total = unspent + (kept * cost * NU - abs(beta)), total + beta
            largest = max(largest, abs(beta))
        slack = coefficients[source, -1]
        if slack > margin:  # The tube has closed.
            above_upper, below_lower = above_lower, below_upper
        crossed = max(below_upper - above_upper, below_lower - above_lower)
        infeasible = max(max(abs(unspent - max(slack, 0.0)), abs(total)), largest - cost)
        found[0, row], found[1, row] = (below_upper + above_upper) / 2, (below_lower + above_lower) / 2
        found[2, row] = max(crossed, infeasible)
