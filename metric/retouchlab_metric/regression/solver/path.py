"""Follow a ν-SVR's solution while its data change: Cauwenberghs and Poggio's update, with a second equality for ν.

The solution is piecewise linear. At each break one point moves between three sets: free (on the tube's edge, its
coefficient varies), bounded (outside the tube) and inactive (inside). A break is a rank-one update of the inverse
of the bordered kernel. The updates are kept as a product and applied only to the one column that the next break
needs, so a break costs O(points) for each earlier break, whatever the size of the free set.

A *response* says how the solution answers a change of data. It has a slot for each point, which holds the change of
its coefficient if it is free and of its residual if not, and a last slot for the tube's half-width. The last point is
the slack: it has no kernel and no bound, and takes up the unspent budget once the tube has closed.

`solution` states the problem and the linear system. At a break at point p, on side s of the tube, let c be the
response to a unit more of p's coefficient at an unchanged budget (if p joins the free set) or of its rating (if it
leaves). Every other response d then becomes d + a·c, where a restores the condition that p must now meet:

    joins, so its residual follows the edge:    a = (s·d[tube] − d[p]) / (c[p] − s·c[tube])
    leaves, so its coefficient stays:           a = −d[p] / c[p]

Cauwenberghs and Poggio (2001), Advances in Neural Information Processing Systems 13, 409–415.
"""

import numpy as np
from numba import njit

MAX_BREAKS = 256
STILL = 1e-12  # A rate this small is rounding error.


@njit(cache=True, nogil=True, error_model="numpy")
def follow_paths(
    to_coefficient: np.ndarray,
    to_rating: np.ndarray,
    to_budget: np.ndarray,
    bounds: np.ndarray,
    coefficients: np.ndarray,
    residuals: np.ndarray,
    directions: np.ndarray,
    removed: np.ndarray,
    finished: np.ndarray,
) -> None:
    """Move each row of `coefficients` and `residuals` (tube last) one unit along its direction, in place.

    All rows start at the solution whose responses are given. `removed` points keep their coefficient, which the
    direction is expected to cancel. `finished` is set for the paths that ended within `MAX_BREAKS`.
    """
    columns = np.empty((MAX_BREAKS, to_budget.size))
    breaks = np.empty((MAX_BREAKS, 3), np.int64)
    sides = np.empty(bounds.size, np.int64)
    for path in range(len(directions)):
        beta, residual, direction, gone = coefficients[path], residuals[path], directions[path], removed[path]
        for point in range(bounds.size):
            sides[point] = np.sign(beta[point]) if abs(beta[point]) < bounds[point] else 0
        remaining = 1.0
        for count in range(MAX_BREAKS):
            step, point, side = _next_break(beta, residual, sides, bounds, direction, gone, remaining)
            tube = residual[-1] = residual[-1] + step * direction[-1]
            for slot in range(bounds.size):
                move = step * direction[slot]
                beta[slot] += move if sides[slot] else 0.0
                residual[slot] = sides[slot] * tube if sides[slot] else residual[slot] + move
            remaining -= step
            if point < 0:
                finished[path] = True
                break
            column, joins = columns[count], sides[point] == 0
            for slot in range(column.size):
                column[slot] = to_coefficient[point, slot] - side * to_budget[slot] if joins else to_rating[point, slot]
            breaks[count, 0], breaks[count, 1], breaks[count, 2] = point, side, joins
            for earlier in range(count):
                _update(column, columns[earlier], breaks[earlier])
            _update(direction, column, breaks[count])
            sides[point] = side if joins else 0
            residual[point] = side * tube
            if not joins and not gone[point]:
                beta[point] = side * bounds[point] if abs(beta[point]) > bounds[point] / 2 else 0.0


@njit(nogil=True, error_model="numpy")
def _next_break(
    beta: np.ndarray,
    residual: np.ndarray,
    sides: np.ndarray,
    bounds: np.ndarray,
    direction: np.ndarray,
    gone: np.ndarray,
    step: float,
) -> tuple[float, int, int]:
    """The distance to the first point that changes set, that point (-1 if none does) and its side of the tube."""
    first, first_side = -1, 0
    tube, widening = residual[-1], direction[-1]
    for point in range(bounds.size - 1, -1, -1):  # The slack first, so that the tube stays open over the step.
        side, rate = sides[point], direction[point]
        if gone[point]:
            if side:
                return 0.0, point, side
            continue
        if side:
            room = bounds[point] - side * beta[point] if side * rate > 0 else side * beta[point]
            speed = abs(rate)
        elif beta[point]:
            side = 1 if beta[point] > 0 else -1
            room, speed = side * residual[point] - tube, widening - side * rate
        else:
            # Only the edge nearer to where the point would end can be crossed.
            side = 1 if residual[point] + step * rate >= 0 or point == bounds.size - 1 else -1
            room, speed = tube - side * residual[point], side * rate - widening
        if room < step * speed and speed > STILL:
            step, first, first_side = (room / speed if room > 0 else 0.0), point, side
    return step, first, first_side


@njit(nogil=True, error_model="numpy", fastmath={"contract"})
def _update(response: np.ndarray, column: np.ndarray, change: np.ndarray) -> None:
    """Carry a response across one break: a point joins the free set, or leaves it."""
    point, side, joins = change[0], change[1], change[2]
    if joins:
        amount = (side * response[-1] - response[point]) / (column[point] - side * column[-1])
    else:
        amount = -response[point] / column[point]
    for slot in range(response.size):
        response[slot] += amount * column[slot]
    response[point] = amount if joins else side * response[-1] - amount
