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
from typing import Self

import numpy as np

from retouchlab_metric.regression.solver.optimality import AT_BOUND, tube_edges
from retouchlab_metric.regression.solver.path import Responses, Workspace, follow_paths
from retouchlab_metric.regression.solver.svr import NU

RIDGE = 1e-7  # Keeps duplicate rows solvable; about the rounding of libsvm's single-precision kernel.
SOFTNESS = 1e-8  # Lets the equalities give a little, so that a side with no free vector needs no special case.
OPTIMAL = 1e-4  # Largest violation of the optimality conditions that is accepted.
MAX_RESTARTS = 20


@dataclass(frozen=True)
class Solution:
    """Coefficients (the slack last) and residuals (the slack's, then the tube's half-width, last).

    `kernel` has the ridge on its diagonal, and zeros for the slack and the tube.
    """

    kernel: np.ndarray
    ratings: np.ndarray
    cost: float
    coefficients: np.ndarray
    residuals: np.ndarray
    work: Workspace

    @classmethod
    def polish(cls, kernel: np.ndarray, ratings: np.ndarray, cost: float, coefficients: np.ndarray) -> Self:
        """Make libsvm's nearly optimal coefficients exact, by treating them as exact for slightly other ratings."""
        count, fitted = len(ratings), kernel @ coefficients
        slack = cost * NU * count - np.abs(coefficients).sum()
        with_slack = np.append(coefficients, slack * (slack > AT_BOUND * cost))
        upper, lower, _ = tube_edges(with_slack[None], fitted[None], ratings, cost, _nobody(count))[:, 0]
        tube, residuals = max((upper - lower) / 2, 0), ratings - fitted - (upper + lower) / 2
        sides = np.sign(np.where(coefficients == 0, residuals, coefficients))
        # Mirror a point that is on the wrong side of its edge: moving it onto the edge would make ties.
        distance = np.abs(sides * residuals - tube)
        outside, inside = tube + distance, np.maximum(tube - distance, 0)
        residuals = sides * np.select([np.abs(coefficients) >= cost, coefficients == 0], [outside, inside], tube)
        padded = np.zeros((count + 1, count + 2))
        padded[:count, :count] = kernel
        padded[range(count), range(count)] += RIDGE
        start = cls(padded, ratings, cost, with_slack, np.append(residuals, [0, tube]), Workspace.for_points(count + 1))
        return start._settle(start.responses)

    def with_cost(self, cost: float) -> Self:
        """The solution at another cost. Scaled by the ratio of costs, this one is exact for ratings scaled alike."""
        ratio = cost / self.cost
        if ratio == 1:
            return self
        start = replace(self, cost=cost, coefficients=self.coefficients * ratio, residuals=self.residuals * ratio)
        return start._settle(self.responses)

    def leave_out(self, removed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row of the mask: coefficients and intercept without those points, and whether they are optimal."""
        count, gone = len(self.ratings), np.zeros((len(removed), len(self.coefficients)), bool)
        gone[:, :-1] = removed
        coefficients = self.coefficients[None].repeat(len(removed), axis=0)
        if removed.any():
            self._follow(self.responses, coefficients, np.zeros(count + 2), gone)
        coefficients[gone] = 0
        # The conditions are worked out afresh from the kernel, so that no error of the path can pass.
        beta = coefficients[:, :-1]
        fitted = beta @ self.kernel[:count, :count]
        fitted -= RIDGE * beta
        upper, lower, violation = tube_edges(coefficients, fitted, self.ratings, self.cost, gone)
        return beta, (upper + lower) / 2, violation < OPTIMAL

    @cached_property
    def responses(self) -> Responses:
        """Invert the bordered kernel over the free set, and carry the result to every point."""
        count = len(self.ratings)
        free = np.flatnonzero((self.coefficients != 0) & (np.abs(self.coefficients) < self._bounds))
        # What each unknown adds to the fit: the free coefficients, the intercept and the tube's half-width.
        effects = np.zeros((len(free) + 2, count + 2))
        effects[:-2], effects[-2, :count] = self.kernel[free], 1
        bordered = -SOFTNESS * np.eye(len(effects))
        bordered[:, :-2] = effects[:, free]
        bordered[-1, :-2] = np.sign(self.coefficients[free])
        bordered[:-2, -2:] = bordered[-2:, :-2].T
        slots = -effects
        slots[:, free] = np.eye(len(bordered), len(free))
        slots[-1, -1] = 1
        return Responses(self.kernel, free, np.linalg.solve(bordered, slots))

    @property
    def _bounds(self) -> np.ndarray:
        bounds = np.full(len(self.coefficients), self.cost, float)
        bounds[-1] = np.inf
        return bounds

    def _settle(self, responses: Responses) -> Self:
        """Move the ratings for which this solution is exact to the true ones."""
        solution, count = self, len(self.ratings)
        for _ in range(MAX_RESTARTS):
            change = np.zeros(count + 2)
            change[:count] = self.ratings - (solution.coefficients @ self.kernel + solution.residuals)[:count]
            change[:count] -= change[:count].mean()
            at_free, change[responses.free] = change[responses.free], 0
            change += at_free @ responses.to_equations[:-2]
            coefficients = solution.coefficients.copy()
            finished = solution._follow(responses, coefficients[None], change, _nobody(count))
            solution = replace(self, coefficients=coefficients, residuals=self.work.residuals.copy())
            if finished:
                break
            responses = solution.responses
        return solution

    def _follow(self, responses: Responses, coefficients: np.ndarray, change: np.ndarray, gone: np.ndarray) -> bool:
        share = self.cost * NU
        return follow_paths(responses, self._bounds, coefficients, self.residuals, change, gone, share, self.work)


def _nobody(count: int) -> np.ndarray:
    return np.zeros((1, count + 1), bool)
