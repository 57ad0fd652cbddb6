"""An exact ν-SVR solution, and what follows from it without refitting: another cost, or fewer points.

For n ratings y with kernel matrix K, the coefficients β solve

    minimise ½ β'Kβ − y'β    subject to    Σ βᵢ = 0,    Σ |βᵢ| + slack = Cνn,    |βᵢ| ≤ C,    slack ≥ 0

The multipliers of the two equalities are the intercept b and the tube's half-width ε. With residuals r = y − Kβ − b,
a feasible β is optimal exactly when the slack is 0 unless ε is, and each point is

    inactive:  βᵢ = 0         and  |rᵢ| ≤ ε
    free:      0 < |βᵢ| < C   and  rᵢ = sᵢε,      where sᵢ is the sign of βᵢ
    bounded:   |βᵢ| = C       and  sᵢrᵢ ≥ ε

While no point changes its set, the free points F answer a change Δ of the data through the bordered kernel:

    | K_FF  1  s |  | Δβ_F |     | Δy_F − K_FO Δβ_O   |
    | 1'    0  0 |  | Δb   |  =  | −Σ Δβ_O            |       (O are the other points)
    | s'    0  0 |  | Δε   |     | Δ(Cνn) − Σ Δ|β_O|  |

Leaving a point out moves its β to 0 and takes Cν from the budget. Scaling β and y alike gives the solution at a scaled
C, so a new cost is a change of ratings. `path` follows either across the changes of set.

Ratings here are divided by their `rating_unit`, so tolerances are absolute.

Chang and Lin (2002), Neural Computation 14, 1959–1977, give this form of the problem.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from retouchlab_metric.regression.solver.path import follow_paths
from retouchlab_metric.regression.solver.svr import NU

RIDGE = 1e-7  # Keeps duplicate rows solvable; about the rounding of libsvm's single-precision kernel.
SOFTNESS = 1e-8  # Lets the equalities give a little, so that a side with no free vector needs no special case.
AT_BOUND = 1e-6  # Share of the cost within which a coefficient counts as zero or as bounded.
OPTIMAL = 1e-4  # Largest violation of the optimality conditions that is accepted.
MAX_RESTARTS = 20


class Responses(NamedTuple):
    """How a solution answers a unit more of a point's coefficient, of its rating, and of the budget Σ|β|."""

    to_coefficient: np.ndarray
    to_rating: np.ndarray
    to_budget: np.ndarray


@dataclass(frozen=True)
class Solution:
    """Coefficients (the slack last) and residuals (the slack's, then the tube's half-width, last)."""

    kernel: np.ndarray
    ratings: np.ndarray
    cost: float
    coefficients: np.ndarray
    residuals: np.ndarray

    @classmethod
    def polish(cls, kernel: np.ndarray, ratings: np.ndarray, cost: float, coefficients: np.ndarray) -> Self:
        """Make libsvm's nearly optimal coefficients exact, by treating them as exact for slightly other ratings."""
        slack = cost * NU * len(ratings) - np.abs(coefficients).sum()
        closed = slack > AT_BOUND * cost
        errors = ratings - kernel @ coefficients
        upper, lower, _ = _tube_edges(coefficients, errors, cost, np.array(closed), np.array(True))
        tube, residuals = max((upper - lower) / 2, 0), errors - (upper + lower) / 2
        sides = np.sign(np.where(coefficients == 0, residuals, coefficients))
        # Mirror a point that is on the wrong side of its edge: moving it onto the edge would make ties.
        distance = np.abs(sides * residuals - tube)
        outside, inside = tube + distance, np.maximum(tube - distance, 0)
        residuals = sides * np.select([np.abs(coefficients) >= cost, coefficients == 0], [outside, inside], tube)
        start = cls(kernel, ratings, cost, np.r_[coefficients, slack * closed], np.r_[residuals, 0, tube])
        return start._settle(start.responses)

    def with_cost(self, cost: float) -> Self:
        """The solution at another cost. Scaled by the ratio of costs, this one is exact for ratings scaled alike."""
        ratio = cost / self.cost
        start = replace(self, cost=cost, coefficients=self.coefficients * ratio, residuals=self.residuals * ratio)
        return start._settle(self.responses)

    def leave_out(self, removed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row of the mask: coefficients and intercept without those points, and whether they are optimal."""
        responses = self.responses
        directions = np.outer(-self.cost * NU * removed.sum(axis=1), responses.to_budget)
        paths, points = np.nonzero(removed)
        beta = self.coefficients[points, None]
        np.add.at(directions, paths, np.abs(beta) * responses.to_budget - beta * responses.to_coefficient[points])
        coefficients, _, _ = self._follow(responses, directions, removed)
        coefficients, slack = coefficients[:, :-1], coefficients[:, -1]
        coefficients[removed] = 0
        return coefficients, *self._check(coefficients, slack, ~removed)

    @cached_property
    def responses(self) -> Responses:
        """Invert the bordered kernel over the free set, and carry the result to every point."""
        count = len(self.ratings)
        free = np.flatnonzero((self.coefficients != 0) & (np.abs(self.coefficients) < self._bounds))
        kernel = np.zeros((count + 1, count + 2))
        kernel[:count, :count] = self.kernel
        np.fill_diagonal(kernel[:count], self.kernel.diagonal() + RIDGE)
        # What each unknown adds to the fit: the free coefficients, the intercept and the tube's half-width.
        effects = np.vstack([kernel[free], np.arange(count + 2) < count, np.zeros(count + 2)])
        bordered = np.diag(np.full(len(effects), -SOFTNESS))
        bordered[:, :-2] = effects[:, free]
        bordered[-1, :-2] = np.sign(self.coefficients[free])
        bordered[:-2, -2:] = bordered[-2:, :-2].T
        slots = -effects
        slots[:, free] = np.eye(len(bordered), len(free))
        slots[-1, -1] = 1
        to_equations = np.linalg.solve(bordered, slots)
        kernel[:, free] = 0
        to_rating = np.eye(count + 1, count + 2)
        to_rating[free] = to_equations[:-2]
        return Responses(-effects[:, :-1].T @ to_equations - kernel, to_rating, to_equations[-1].copy())

    @property
    def _bounds(self) -> np.ndarray:
        return np.append(np.full(len(self.ratings), self.cost), np.inf)

    def _settle(self, responses: Responses) -> Self:
        """Move the ratings for which this solution is exact to the true ones."""
        solution = self
        for _ in range(MAX_RESTARTS):
            beta = solution.coefficients[:-1]
            change = self.ratings - self.kernel @ beta - RIDGE * beta - solution.residuals[:-2]
            direction = (change - change.mean()) @ responses.to_rating[:-1]
            coefficients, residuals, finished = solution._follow(responses, direction[None])
            solution = replace(self, coefficients=coefficients[0], residuals=residuals[0])
            if finished[0]:
                break
            responses = solution.responses
        return solution

    def _follow(
        self, responses: Responses, directions: np.ndarray, removed: np.ndarray | bool = False
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        coefficients = np.tile(self.coefficients, (len(directions), 1))
        residuals = np.tile(self.residuals, (len(directions), 1))
        finished = np.zeros(len(directions), bool)
        gone = np.zeros(coefficients.shape, bool)
        gone[:, :-1] = removed
        follow_paths(*responses, self._bounds, coefficients, residuals, directions, gone, finished)
        return coefficients, residuals, finished

    def _check(self, coefficients: np.ndarray, slack: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Intercepts, and the optimality conditions, worked out afresh from the kernel."""
        margin = AT_BOUND * self.cost
        errors = self.ratings - coefficients @ self.kernel
        upper, lower, violation = _tube_edges(coefficients, errors, self.cost, slack > margin, kept)
        sizes = np.abs(coefficients)
        unspent = self.cost * NU * kept.sum(axis=1) - sizes.sum(axis=1) - np.maximum(slack, 0)
        infeasible = np.max([np.abs(unspent), np.abs(coefficients.sum(axis=1)), sizes.max(axis=1) - self.cost], axis=0)
        return (upper + lower) / 2, np.maximum(violation, infeasible) < OPTIMAL


def _tube_edges(
    coefficients: np.ndarray, errors: np.ndarray, cost: float, closed: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tube's upper and lower edge, and how far points lie on the wrong side of them.

    Each edge is the midpoint of the interval that the points allow, as in libsvm: a single value if a vector is free.
    """
    margin = AT_BOUND * cost
    below_upper = np.where((coefficients < cost - margin) & kept, errors, -np.inf).max(axis=-1)
    above_lower = np.where((coefficients > margin - cost) & kept, errors, np.inf).min(axis=-1)
    above_upper = np.where(closed, above_lower, np.where(coefficients > margin, errors, np.inf).min(axis=-1))
    below_lower = np.where(closed, below_upper, np.where(coefficients < -margin, errors, -np.inf).max(axis=-1))
    violation = np.maximum(below_upper - above_upper, below_lower - above_lower)
    return (below_upper + above_upper) / 2, (below_lower + above_lower) / 2, violation
