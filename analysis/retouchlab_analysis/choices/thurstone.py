"""Thurstone's (1927) model V, with Firth's (1993) bias reduction.

Item i is chosen over j with probability Φ(η), where η = β_i - β_j. Let X have a row for each pair that was shown n
times, with 1 for i and -1 for j. The expected information is X'WX, where w = n φ(η)² / (Φ(η) Φ(-η)). Within a set of
connected items, its pseudo-inverse V is the covariance of scores that have mean zero, and h = w (V_ii + V_jj - 2 V_ij)
is a pair's leverage. The estimate solves the adjusted score equations of Kosmidis and Firth (2009), as R's brglm2 does
with type "AS_mean":

    X' (wins m(η) - losses m(-η) - h η / 2) = 0,    where m(η) = φ(η) / Φ(η).

With h held still, that is the gradient of the concave function log L - Σ h η² / 4. So each round takes one Newton step
on that function, by conjugate gradients, and then works out h afresh.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import cg
from scipy.special import erfcx

from retouchlab_analysis.choices.contests import Contests
from retouchlab_inputs.errors import InputError

JOD = 1.4826
"""1 / Φ⁻¹(0.75): a difference of one just-objectionable difference is a 75% preference."""
MOST_ITEMS = 5000
_MOST_ROUNDS = 500


@dataclass(frozen=True, eq=False)
class Fit:
    """Each item's `estimate` in probits, each scale's plain covariance, and each pair's `leverage`."""

    estimate: np.ndarray
    covariances: list[np.ndarray]
    leverage: np.ndarray


def mills(eta: np.ndarray) -> np.ndarray:
    """m(η), which is the slope of log Φ(η)."""
    return np.sqrt(2 / np.pi) / erfcx(-eta / np.sqrt(2))


def fit_scales(contests: Contests) -> Fit:
    """Scale each set of connected items by itself."""
    if (largest := np.bincount(contests.scale).max()) > MOST_ITEMS:
        raise InputError(
            f"The choices connect {largest:,} items, but one scale holds at most {MOST_ITEMS:,}. "
            "Scale a part of them, with --where, or each original by itself, with --content."
        )
    tallies, estimate = contests.tallies(), np.zeros(len(contests.items))
    for _ in range(_MOST_ROUNDS):
        eta = contests.design @ estimate
        covariances, leverage = _invert(contests, tallies.sum(0) * mills(eta) * mills(-eta))
        step = _newton_step(contests, tallies, estimate, leverage)
        estimate = estimate + step
        if np.abs(step).max() < 3e-7:
            return Fit(estimate, covariances, leverage)
    raise InputError("The scale did not settle. Each item needs more choices, against items that are close to it.")


def refit(contests: Contests, fit: Fit, counted: np.ndarray) -> np.ndarray:
    """The estimate from the `counted` choices alone.

    It keeps the leverages of all choices, which say nothing of who won. So an item that is left with no choice lies
    among those that it was shown with.
    """
    tallies, estimate = contests.tallies(counted), np.zeros(len(contests.items))
    for _ in range(_MOST_ROUNDS):
        estimate += (step := _newton_step(contests, tallies, estimate, fit.leverage))
        if np.abs(step).max() < 1e-2:
            break
    return estimate


def _invert(contests: Contests, weights: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """V for each scale, and h for each pair. Adding 1/k to each cell of X'WX makes it invertible, and adds 1/k to V."""
    covariances, leverage = [], np.empty(len(weights))
    diagonal = np.bincount(np.r_[contests.low, contests.high], np.tile(weights, 2))
    for items, pairs in contests.spans:
        size, low, high = (
            items.stop - items.start,
            contests.low[pairs] - items.start,
            contests.high[pairs] - items.start,
        )
        matrix = np.diag(diagonal[items]) + 1 / size
        matrix[low, high] -= weights[pairs]
        lower = lapack.dpotri(lapack.dpotrf(matrix.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]
        plain = lower + np.tril(lower, -1).T - 1 / size
        leverage[pairs] = weights[pairs] * (plain[low, low] + plain[high, high] - 2 * plain[low, high])
        covariances.append(plain)
    return covariances, leverage


def _newton_step(contests: Contests, tallies: np.ndarray, estimate: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    design, (wins, losses) = contests.design, tallies
    eta = design @ estimate
    up, down = mills(eta), mills(-eta)
    gradient = design.T @ (wins * up - losses * down - leverage * eta / 2)
    curvature = wins * up * (up + eta) + losses * down * (down - eta) + leverage / 2
    hessian = design.T.tocsr() @ design.multiply(curvature[:, None]).tocsr()
    scaling = sparse.diags_array(1 / hessian.diagonal())
    return contests.centred(cg(hessian, contests.centred(gradient), rtol=1e-4, atol=1e-12, M=scaling)[0])
