"""Tests and intervals from a fitted mixed model, with Satterthwaite's degrees of freedom.

A combination l'β has variance v = σ²l'Φl. With g its gradient in θ = (γ, log σ²), and A the covariance of θ, which is
twice the inverse Hessian of the deviance, its degrees of freedom are 2v²/g'Ag. Several combinations are tested together
by making them uncorrelated and pooling their degrees of freedom. This is lmerTest's method (Kuznetsova, Brockhoff and
Christensen, 2017). As there, a variance at zero counts as known.

The derivatives of Φ and of the traces tₖ are forward differences; the rest of the Hessian is exact.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from retouchlab_analysis.estimate import TAIL, NotEstimable
from retouchlab_analysis.mixed_models.reml import NO_NOISE, ZERO, Fit, evaluate, suitable_threads

_LARGEST_RATIO = 2e4  # Beyond this, rounding swamps the differences.


_SHORT_STEP, _LONG_STEP = 1e-5, 1e-2


@dataclass(frozen=True)
class Inference:
    """The fixed `coefficients` and the `variances`, the residual's last, with what is known of their errors."""

    coefficients: np.ndarray
    covariance: np.ndarray
    covariance_slopes: np.ndarray
    """The derivative of `covariance` in each of θ."""
    parameter_covariance: np.ndarray
    variances: np.ndarray
    variance_covariance: np.ndarray
    """From the expected information, which unlike the Hessian also holds at zero."""
    variance_df: np.ndarray
    """The degrees of freedom that each term's mean square would have."""

    @classmethod
    def of(cls, fit: Fit) -> "Inference":
        """Differentiate around the optimum, which takes one more solution for each term."""
        model, ratios = fit.model, fit.ratios
        if not fit.residual or ratios.max() > _LARGEST_RATIO:
            raise NotEstimable(NO_NOISE)
        with suitable_threads(fit.layout):
            at = evaluate(model, fit.layout, ratios)
            # Near zero a term's trace has lost half its digits, so it is differenced only over its own, longer step.
            faint = ratios * at.traces < 1e-4 * model.sizes
            # All rounding grows with how far a group's effect outweighs its noise.
            usual = np.clip(1e-8 * np.max(ratios * len(model.values) / model.sizes), _SHORT_STEP, _LONG_STEP)
            steps = np.where(faint, _LONG_STEP, usual) * model.sizes / at.traces
            near = [(evaluate(model, fit.layout, ratios + move), move.sum()) for move in np.diag(steps)]
        overlaps = np.array([(at.traces - there.traces) / step for there, step in near])
        overlaps *= (at.traces / np.diag([there.traces for there, _ in near]))[:, None]  # Traces fall as 1/γ.
        overlaps[np.ix_(~faint, faint)] = overlaps.T[np.ix_(~faint, faint)]
        overlaps = (overlaps + overlaps.T) / 2
        slopes = [(there.unscaled_covariance - at.unscaled_covariance) / step for there, step in near]
        hessian = np.block([[2 * at.curvature - overlaps, at.explained[:, None]], [at.explained, model.df]])
        expected = np.block([[overlaps, at.traces[:, None]], [at.traces, model.df]])
        free = np.append(ratios > ZERO, True)
        variances = np.append(np.where(free[:-1], ratios, 0), 1) * at.residual
        to_variances = np.column_stack([at.residual * np.eye(len(free), len(ratios)), variances])
        variance_covariance = to_variances @ _covariance(expected) @ to_variances.T
        term_df = model.overlaps[0, 1:] ** 2 / np.diag(model.overlaps)[1:]
        return cls(
            coefficients=at.coefficients,
            covariance=at.residual * at.unscaled_covariance,
            covariance_slopes=at.residual * np.array([*slopes, at.unscaled_covariance])[free],
            parameter_covariance=_covariance(hessian[np.ix_(free, free)]),
            variances=variances,
            variance_covariance=variance_covariance,
            variance_df=np.maximum(np.append(term_df, 2 * at.residual**2 / variance_covariance[-1, -1]), 1),
        )

    def estimate(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimate, standard error and degrees of freedom of each row's combination of the coefficients."""
        variances = np.einsum("ij,ij->i", weights @ self.covariance, weights)
        gradients = np.array([np.einsum("ij,ij->i", weights @ slope, weights) for slope in self.covariance_slopes])
        df = 2 * variances**2 / np.einsum("ki,ki->i", self.parameter_covariance @ gradients, gradients)
        return weights @ self.coefficients, np.sqrt(variances), df

    def test(self, weights: np.ndarray) -> tuple[float, int, float, float]:
        """F, its two degrees of freedom and p, for the hypothesis that every row's combination is zero."""
        directions = np.linalg.eigh(weights @ self.covariance @ weights.T).eigenvectors
        estimates, errors, df = self.estimate(directions.T @ weights)
        statistic, count = float(np.mean((estimates / errors) ** 2)), len(weights)
        if df.min() > 2:
            mean = np.mean(df / (df - 2))  # Of the squared t's. Choose the F that has the same mean.
            pooled = 2 * mean / (mean - 1)
        else:
            pooled = df.mean() if np.ptp(df) < 1e-3 else 2.0
        return statistic, count, float(pooled), float(scipy.special.fdtrc(count, pooled, statistic))

    def variance_intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """Limits for each variance, taken as a mean square with the variance's standard error, less a constant."""
        df = self.variance_df
        mean_squares = np.sqrt(np.diag(self.variance_covariance) * df / 2)
        low, high = (self.variances + mean_squares * (df / scipy.special.chdtri(df, p) - 1) for p in (TAIL, 1 - TAIL))
        return np.maximum(low, 0), high


def _covariance(hessian: np.ndarray) -> np.ndarray:
    """Twice the inverse, over the directions in which the deviance curves upward."""
    scale = np.sqrt(np.abs(np.diag(hessian)))
    strengths, directions = np.linalg.eigh(hessian / np.outer(scale, scale))
    kept = directions[:, strengths > 1e-9] / scale[:, None]
    return 2 * kept / strengths[strengths > 1e-9] @ kept.T
