"""Crossed variance components by restricted maximum likelihood (REML).

    y = μ + Z₁a + Z₂b + e,    a ~ N(0, γ₁σ²),    b ~ N(0, γ₂σ²),    e ~ N(0, σ²)

Z₁ and Z₂ mark each rating's item and observer, with the more numerous factor first. The n ratings have covariance
σ²V, where V = I + γ₁Z₁Z₁' + γ₂Z₂Z₂'. With P = V⁻¹ − V⁻¹1 (1'V⁻¹1)⁻¹ 1'V⁻¹, the best σ² is y'Py / (n − 1), and the
ratios γ minimise

    deviance = log|V| + log(1'V⁻¹1) + (n − 1) log(y'Py)
    gradient = tr(Zⱼ'PZⱼ) − y'Puⱼ / σ²,                      where uⱼ = ZⱼZⱼ'Py
    average information = (uⱼ'Puₖ − (y'Puⱼ)(y'Puₖ) / y'Py) / σ²

Newton steps take the average information for the Hessian, and keep γ ≥ 0. V is never formed. Z₁'Z₁ is diagonal, so
A = (I + γ₁Z₁Z₁')⁻¹ only subtracts shrunken means, and by Woodbury's identity V⁻¹ = A − γ₂AZ₂S⁻¹Z₂'A. The one dense
matrix is the Schur complement S = I + γ₂Z₂'AZ₂.

Gilmour, Thompson and Cullis (1995), Biometrics 51, 1440–1450.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy import sparse

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.ratings.design import Design, Factor

MAX_LEVELS = 10_000
"""The smaller of the numbers of items and observers sets the side of a dense matrix: 800 MB at this limit."""

_ZERO = 1e-8  # A variance ratio this small stands for the boundary.
_JITTER = 1e-7  # Residual variance added to standardised ratings, so that a perfect fit has an optimum.
_BLOCK = 256


@dataclass(frozen=True)
class Variances:
    """The variance between items, between observers, and left over, in squared scale points."""

    item: float
    observer: float
    residual: float


@dataclass(frozen=True)
class _Evaluation:
    """The profiled REML deviance at one pair of variance ratios, with its derivatives."""

    deviance: float
    gradient: np.ndarray
    information: np.ndarray
    residual: float
    residual_slope: np.ndarray


def crossed_variances(design: Design) -> Variances:
    """Fit the model that lme4 writes ``rating ~ 1 + (1|item) + (1|observer)``."""
    design.require_replicates()
    if not design.shows_biases:
        raise NotEstimable(
            "Too few observers share several items, so an observer's bias cannot be told from noise. "
            "The one-way figures, ICC(1,1) and ICC(1,k), do not need it."
        )
    if min(len(design.items), len(design.observers)) > MAX_LEVELS:
        raise NotEstimable(f"Crossed REML is limited to {MAX_LEVELS:,} items or observers, whichever are fewer.")
    spread = design.values.std()
    values = (design.values - design.values.mean()) / spread
    items_are_many = len(design.items) >= len(design.observers)
    many, few = (design.items, design.observers) if items_are_many else (design.observers, design.items)
    incidence = design.incidence if items_are_many else design.incidence.T.tocsr()
    ratios, residual = _minimise(_Model(many, few, incidence, values, design.residual_df))
    item, observer = (ratios if items_are_many else ratios[::-1]) * residual * spread**2
    return Variances(float(item), float(observer), float(residual * spread**2) if residual > 10 * _JITTER else 0.0)


@dataclass(frozen=True)
class _Model:
    """The mixed-model equations, with the larger factor eliminated: only the smaller needs a dense matrix."""

    many: Factor
    few: Factor
    incidence: sparse.csr_array
    values: np.ndarray
    residual_df: int

    def starting_ratios(self) -> np.ndarray:
        """Fixed-point REML with the dense matrix replaced by its diagonal: nearly exact on large crowd designs."""
        pairs = ((self.many, self.few), (self.few, self.many))
        ratios, used = np.ones(2), np.zeros(2)
        effects = [np.zeros(len(self.many)), np.zeros(len(self.few))]
        for _ in range(20):
            for side, (own, other) in enumerate(pairs):
                shrunk = own.sum(self.values - effects[1 - side][other.codes]) / (own.counts + 1 / ratios[side])
                effects[side] = shrunk - shrunk.mean()
                shared = own.sum((1 / (other.counts + 1 / ratios[1 - side]))[other.codes])
                information = ratios[side] * (own.counts - shared)
                used[side] = np.mean(information / (1 + information)) * (len(own) - 1)
            left = self.values - effects[0][self.many.codes] - effects[1][self.few.codes]
            residual = left.var() * len(left) / max(len(left) - 1 - used.sum(), 1)
            variances = np.array([effect @ effect for effect in effects]) / used
            ratios = np.clip(variances / (residual + _JITTER), 1e-4, 1e4)
        return ratios

    def evaluate(self, ratios: np.ndarray) -> _Evaluation:
        """The deviance, its exact gradient and the average information (Gilmour, Thompson and Cullis, 1995)."""
        weights = ratios[0] / (1 + ratios[0] * self.many.counts)
        inverse, log_determinant = self._invert_schur_complement(weights, ratios[1])

        def absorb(vector: np.ndarray) -> np.ndarray:
            return vector - (weights * self.many.sum(vector))[self.many.codes]

        def whiten(vector: np.ndarray) -> np.ndarray:
            absorbed = absorb(vector)
            return absorbed - absorb(ratios[1] * (inverse @ self.few.sum(absorbed))[self.few.codes])

        constant = whiten(np.ones(len(self.values)))

        def project(vector: np.ndarray) -> np.ndarray:
            return whiten(vector) - constant * (constant @ vector) / constant.sum()

        left, df = project(self.values), len(self.values) - 1
        squares = self.values @ left + _JITTER * self.residual_df
        factors = (self.many, self.few)
        traces = self._traces(inverse, weights, ratios)
        traces -= [np.sum(factor.sum(constant) ** 2) / constant.sum() for factor in factors]
        working = np.array([factor.sum(left)[factor.codes] for factor in factors])
        explained = working @ left
        curvature = working @ np.array([project(row) for row in working]).T - np.outer(explained, explained) / squares
        log_determinant += np.log1p(ratios[0] * self.many.counts).sum() + np.log(constant.sum())
        residual = squares / df
        deviance = log_determinant + df * np.log(squares)
        return _Evaluation(deviance, traces - explained / residual, curvature / residual, residual, -explained / df)

    def _invert_schur_complement(self, weights: np.ndarray, ratio: float) -> tuple[np.ndarray, float]:
        matrix = np.empty((len(self.few), len(self.few)))
        weighted = sparse.diags_array(-ratio * weights) @ self.incidence
        transposed = self.incidence.T.tocsr()
        for rows in _blocks(len(self.few)):
            matrix[rows] = (transposed[rows] @ weighted).toarray()
        matrix[np.diag_indices_from(matrix)] += 1 + ratio * self.few.counts
        factor, _ = scipy.linalg.lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        log_determinant = 2 * np.log(np.diag(factor)).sum()
        inverse = scipy.linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T
        for rows in _blocks(len(inverse)):  # LAPACK fills one triangle; mirror it without a second matrix.
            inverse[rows, : rows.stop] += np.triu(inverse[: rows.stop, rows], 1 - rows.start).T
        return inverse, float(log_determinant)

    def _traces(self, inverse: np.ndarray, weights: np.ndarray, ratios: np.ndarray) -> np.ndarray:
        """The trace of Z'V⁻¹Z for each factor."""
        kept = 1 / (1 + ratios[0] * self.many.counts)
        weighted = sparse.diags_array(kept**2) @ self.incidence
        transposed = self.incidence.T.tocsr()
        coupling = sum(
            np.vdot((transposed[rows] @ weighted).toarray(), inverse[rows]) for rows in _blocks(len(inverse))
        )
        return np.array([self.many.counts @ kept - ratios[1] * coupling, np.sum(1 - np.diag(inverse)) / ratios[1]])


def _blocks(size: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]


def _minimise(model: _Model) -> tuple[np.ndarray, float]:
    """Newton steps on the two variance ratios, kept inside their bounds."""
    # The average information nears the Hessian as levels grow, so there the last step leaves far less than its size.
    tolerance = min(1e-6 * len(model.few), 3e-3)
    ratios = model.starting_ratios()
    current = model.evaluate(ratios)
    target = _newton_target(ratios, current)
    for _ in range(200):
        if np.all(np.abs(target - ratios) <= tolerance * ratios):
            break
        trial = model.evaluate(target)
        if trial.deviance <= current.deviance:
            ratios, current, target = target, trial, _newton_target(target, trial)
        else:
            target = (ratios + target) / 2
    return np.where(target > _ZERO, target, 0), current.residual + current.residual_slope @ (target - ratios)


def _newton_target(ratios: np.ndarray, at: _Evaluation) -> np.ndarray:
    """The minimum of the quadratic model over non-negative ratios."""
    # The ridge keeps a step finite where a factor's effects are all zero, and with them its information.
    information = at.information + np.diag(1e-9 / (1 + ratios) ** 2)
    root = np.linalg.cholesky(information).T
    unbounded = ratios - np.linalg.solve(information, at.gradient)
    return np.maximum(scipy.optimize.nnls(root, root @ unbounded)[0], _ZERO)
