"""Intraclass correlations on complete and incomplete designs.

Each is the share of variance that lies between items. With ρ = item variance / noise variance, the mean of k ratings
has ICC = kρ / (1 + kρ), so only ρ and its limits are estimated. The three cases differ in what is noise:

    1. rating = μ + item + error                 the error, which then includes observers' biases
    2. rating = μ + item + observer + error      observer + error
    3. the same model                            the error alone

Case 1. Item i has nᵢ ratings with mean ȳᵢ. With weights wᵢ = nᵢ / (1 + ρnᵢ) and the weighted mean ȳ,

    F(ρ) = Σ wᵢ (ȳᵢ − ȳ)² / (items − 1) / (mean square within items)

follows the F distribution at the true ρ and falls as ρ grows. Setting it to F's quantiles gives the limits (Wald,
1940). The estimate maximises the restricted likelihood; at equal counts it solves F(ρ) = 1.

Cases 2 and 3. With mean squares B between items, J between observers and E of error, k ratings an item and m an
observer, ρ = (B − E) / k / noise, where the noise is E + (J − E) / m or E. The limits divide B by F's quantiles,
in case 2 with Satterthwaite's degrees of freedom.

Shrout and Fleiss (1979), Psychological Bulletin 86, 420–428. McGraw and Wong (1996), Psychological Methods 1, 30–46.
Wald (1940), Annals of Mathematical Statistics 11, 96–100.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc, fdtri

from retouchlab_analysis.estimate import TAIL, Estimate
from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.reliability.variance import Variances

MCGRAW_WONG = {
    "ICC(1,1)": "ICC(1)",
    "ICC(2,1)": "ICC(A,1)",
    "ICC(3,1)": "ICC(C,1)",
    "ICC(1,k)": "ICC(k)",
    "ICC(2,k)": "ICC(A,k)",
    "ICC(3,k)": "ICC(C,k)",
}
_HUGE = 1e15  # An F ratio with no noise under it: finite, so that it survives JSON and arithmetic.
_LOG_STEP = 1e-12


def one_way_iccs(design: Design) -> dict[str, Estimate]:
    """ICC(1,1) and ICC(1,k), which treat every rating of an item as coming from a fresh observer.

    With unequal counts the variances come from REML, the interval is Wald's exact one, and k is the harmonic mean
    of the counts. With equal counts these are the textbook formulas.
    """
    design.require_replicates()
    model = _OneWay.of(design)
    df_within = _effective_df(design.items.centre(design.values), model.df[1], design)
    limits = (model.ratio_at(fdtri(model.df[0], df_within, tail)) for tail in (1 - TAIL, TAIL))
    return _single_and_average(1, (model.best_ratio(), *limits), design, (model.f_ratio(0), *model.df))


def two_way_iccs(design: Design, variances: Variances) -> dict[str, Estimate]:
    """ICC(2,·), absolute agreement, and ICC(3,·), which forgives each observer a constant bias.

    A complete design uses its mean squares. An incomplete one uses those that the REML ``variances`` imply, at the
    ratings per item that remain once observers' biases are estimated.
    """
    n, items, observers = len(design.values), len(design.items), len(design.observers)
    df_item, df_observer, df_error = items - design.islands, observers - design.islands, design.residual_df
    left = design.noise
    error = _mean_square(left, df_error, design)
    between_items = _mean_square(design.observers.centre(design.values) - left, df_item, design)
    test = (_divide(between_items, error), df_item, df_error)
    k = (n - observers) / df_item * design.items.harmonic_count / (n / items)
    m = (n - items) / df_observer * design.observers.harmonic_count / (n / observers)
    if design.complete:
        between_observers = _mean_square(design.items.centre(design.values) - left, df_observer, design)
    else:
        error = variances.residual
        between_items, between_observers = error + k * variances.item, error + m * variances.observer
    # Each noise term is a sum of mean squares, given as (size, degrees of freedom).
    df_noise = _effective_df(left, df_error, design)
    noise = {2: [(between_observers / m, observers - 1), (error * (1 - 1 / m), df_noise)], 3: [(error, df_noise)]}
    results: dict[str, Estimate] = {}
    for case, terms in noise.items():
        ratios = _signal_to_noise(between_items, items - 1, error, k, terms)
        results |= _single_and_average(case, ratios, design, test)
    return results


def _signal_to_noise(
    between: float, df: int, error: float, k: float, terms: list[tuple[float, float]]
) -> tuple[float, ...]:
    """Item variance over noise variance with its limits; for two terms, Satterthwaite's approximation."""
    noise = sum(size for size, _ in terms)
    ratio = _divide((between - error) / k, noise)
    parts = np.array([k * ratio * size for size, _ in terms])
    parts[-1] += error
    dfs = np.array([term_df for _, term_df in terms])
    pooled_df = max(parts.sum() ** 2 / np.sum(parts**2 / dfs), 1) if parts.any() else dfs[-1]
    limits = (_divide((between / fdtri(df, pooled_df, tail) - error) / k, noise) for tail in (1 - TAIL, TAIL))
    return ratio, *limits


def _single_and_average(
    case: int, ratios: tuple[float, ...], design: Design, test: tuple[float, int, int]
) -> dict[str, Estimate]:
    F, df1, df2 = test
    tested = Estimate(0, F=float(F), df1=df1, df2=df2, p=float(fdtrc(df1, df2, F)))
    results = {}
    for name, k in (("1", 1.0), ("k", design.items.harmonic_count)):
        value, low, high = (round(_divide(k * ratio, 1 + k * ratio), 14) for ratio in ratios)
        results[f"ICC({case},{name})"] = replace(tested, value=value, low=min(low, value), high=max(high, value))
    return results


def _mean_square(deviations: np.ndarray, df: int, design: Design) -> float:
    """Exactly zero where the deviations are only rounding error."""
    return 0.0 if design.is_rounding_error(deviations) else float(deviations @ deviations / df)


def _effective_df(deviations: np.ndarray, df: int, design: Design) -> float:
    """Fewer degrees of freedom where observers differ in noise, so that it matters which of them took part.

    Complete designs keep the textbook's intervals, as do those whose observers give too few ratings for it to matter.
    """
    observers = design.observers
    if design.complete or observers.counts.mean() < 10:
        return df
    squares = observers.sum(deviations**2)
    spread = len(observers) * np.var(squares - observers.counts * squares.sum() / len(deviations), ddof=1)
    return float(np.clip(_divide(2 * squares.sum() ** 2, spread), min(len(observers) - 1, df), df))


def _divide(top: float, bottom: float) -> float:
    """A ratio whose denominator cannot be negative, and may vanish."""
    if bottom * _HUGE > abs(top):
        return float(top / bottom)
    return float(np.sign(top) * _HUGE)


@dataclass(frozen=True)
class _OneWay:
    """Item means and the variance within items. A "ratio" is the variance between items over that within."""

    counts: np.ndarray
    means: np.ndarray
    within: float
    df: tuple[int, int]

    @classmethod
    def of(cls, design: Design) -> "_OneWay":
        items = design.items
        df = (len(items) - 1, len(design.values) - len(items))
        within = _mean_square(items.centre(design.values), df[1], design)
        return cls(items.counts, items.mean(design.values), within, df)

    def f_ratio(self, ratio: float) -> float:
        """Follows the F distribution at the true ratio, and falls as the ratio grows."""
        weights, deviations = self._weighted_deviations(ratio)
        return _divide(weights @ deviations**2 / self.df[0], self.within)

    def ratio_at(self, F: float) -> float:
        if self._balanced:
            return (self.f_ratio(0) / F - 1) / self.counts[0]
        return self._root(lambda ratio: self.f_ratio(ratio) - F)

    def best_ratio(self) -> float:
        return self.ratio_at(1) if self._balanced else self._root(self._reml_slope)

    @property
    def _balanced(self) -> bool:
        return bool(np.ptp(self.counts) == 0)

    def _weighted_deviations(self, ratio: float) -> tuple[np.ndarray, np.ndarray]:
        weights = self.counts / (1 + ratio * self.counts)
        return weights, self.means - np.average(self.means, weights=weights)

    def _reml_slope(self, ratio: float) -> float:
        weights, deviations = self._weighted_deviations(ratio)
        residual = (self.within * self.df[1] + weights @ deviations**2) / sum(self.df)
        return np.sum((weights * deviations) ** 2) / residual - weights.sum() + weights @ weights / weights.sum()

    @staticmethod
    def _root(falling: Callable[[float], float]) -> float:
        """Where a function of the ratio reaches zero, or else the nearer end."""
        if falling(0) <= 0:
            return 0.0
        if falling(_HUGE) >= 0:
            return _HUGE
        # By bisection, since SciPy's root finders would add a tenth to the memory of a study's server.
        steps = range(int(math.log1p(2 * _HUGE) / _LOG_STEP))
        return math.expm1(_LOG_STEP * bisect_left(steps, True, key=lambda n: falling(math.expm1(_LOG_STEP * n)) <= 0))
