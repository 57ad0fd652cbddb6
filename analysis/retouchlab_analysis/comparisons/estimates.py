"""The tables of a comparison, from a fitted model.

A standardised effect is a difference over the deviation s of single ratings within a condition, the root of the sum of
all the variances (Westfall, Kenny and Judd, 2014). Its error also counts that of s: var(d) = se²/s² + d²·var(s²)/4s⁴.
Equivalence is by two one-sided t tests, and its p is the larger of theirs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from retouchlab_analysis.comparisons.cells import Cells
from retouchlab_analysis.comparisons.factors import Factor
from retouchlab_analysis.comparisons.sampling import RandomEffect, Sample
from retouchlab_analysis.estimate import TAIL
from retouchlab_analysis.mixed_models.inference import Inference

Columns = dict[str, np.ndarray]
_CURVE_POINTS = 25


@dataclass(frozen=True)
class Estimates:
    """Makes each table."""

    inference: Inference
    cells: Cells
    effects: Sequence[RandomEffect]
    samples: Sequence[Sample]
    smallest_effect: float | None

    def tests(self) -> pd.DataFrame:
        """A row for each term."""
        rows = [(term, *self.inference.test(weights)) for term, weights in self.cells.hypotheses().items()]
        return pd.DataFrame(rows, columns=["term", "F", "df1", "df2", "p"])

    def means(self, factors: Sequence[Factor]) -> pd.DataFrame:
        """A row for each combination of these factors' levels."""
        if not factors:
            return pd.DataFrame()
        names, weights = self.cells.means(factors)
        groups = np.ravel_multi_index([f.values for f in factors], [len(f.levels) for f in factors], order="F")
        counts = {f"{sample.noun}s": sample.counts(groups) for sample in self.samples}
        return pd.DataFrame({"level": names, **self._intervals(weights), "ratings": np.bincount(groups), **counts})

    def contrasts(self, factors: Sequence[Factor]) -> pd.DataFrame:
        """A row for each pair of those means."""
        if not factors:
            return pd.DataFrame()
        names, weights = self.cells.means(factors)
        a, b = np.triu_indices(len(names), 1)
        found = self._differences(weights[a] - weights[b])
        found |= {"p_holm": holm(found["p"])} | self._standardised(found) | self._equivalence(found)
        return pd.DataFrame({"a": np.take(names, a), "b": np.take(names, b), **found})

    def trends(self) -> pd.DataFrame:
        """A row for each trend's slope, and then for its slope at each level of the other factor."""
        parts = []
        for trend in (factor for factor in self.cells.factors if factor.is_trend):
            deviation, span = trend.values.std(), np.ptp(trend.values)
            slope = {trend.name: np.array([[0, 1 / deviation]])}
            levels: list[str | None] = [None]
            weights = self.cells.weights(slope)
            for other in self.cells.conditions:
                levels += other.levels
                weights = np.vstack([weights, self.cells.weights(slope | {other.name: np.eye(len(other.levels))})])
            found = self._differences(weights)
            found["p_holm"] = np.append(found["p"][0], holm(found["p"][1:]))
            found |= self._standardised(found, deviation) | self._equivalence(found, span)
            parts.append(pd.DataFrame({"term": trend.name, "level": levels, **found}))
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()

    def curves(self) -> pd.DataFrame:
        """The fitted line of each trend over its range, at each level of the other factor."""
        parts = []
        for trend in (factor for factor in self.cells.factors if factor.is_trend):
            other = next(iter(self.cells.conditions), None)
            for place, level in enumerate(other.levels if other else [None]):
                seen = trend.values[other.values == place] if other else trend.values
                points = np.linspace(seen.min(), seen.max(), _CURVE_POINTS)
                along = np.column_stack([np.ones(len(points)), (points - trend.values.mean()) / trend.values.std()])
                chosen = {trend.name: along} | ({other.name: np.eye(len(other.levels))[[place]]} if other else {})
                found = self._intervals(self.cells.weights(chosen))
                parts.append(pd.DataFrame({"term": trend.name, "level": level, "value": points, **found}))
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()

    def variances(self) -> pd.DataFrame:
        """A row for each random term and the residual. A slope's variance is per squared unit of its trend."""
        units = np.array([np.prod([trend.values.var() for trend in each.trends]) for each in self.effects] + [1])
        low, high = self.inference.variance_intervals()
        parts = self._shares * self.inference.variances
        return pd.DataFrame(
            {
                "term": [effect.name for effect in self.effects] + ["residual"],
                "meaning": [effect.meaning for effect in self.effects] + ["everything else"],
                "variance": self.inference.variances / units,
                "low": low / units,
                "high": high / units,
                "share": parts / parts.sum(),
            }
        )

    @property
    def _shares(self) -> np.ndarray:
        """What each variance adds to that of one rating, on average."""
        covariates = [effect.term.covariate for effect in self.effects]
        return np.array([1 if covariate is None else np.mean(covariate**2) for covariate in covariates] + [1])

    def _intervals(self, weights: np.ndarray) -> Columns:
        estimate, se, df = self.inference.estimate(weights)
        margin = scipy.special.stdtrit(df, 1 - TAIL) * se
        return {"estimate": estimate, "se": se, "df": df, "low": estimate - margin, "high": estimate + margin}

    def _differences(self, weights: np.ndarray) -> Columns:
        found = self._intervals(weights)
        t = found["estimate"] / found["se"]
        return found | {"t": t, "p": 2 * scipy.special.stdtr(found["df"], -np.abs(t))}

    def _standardised(self, found: Columns, unit: float = 1) -> Columns:
        total = self._shares @ self.inference.variances
        d = found["estimate"] * unit / np.sqrt(total)
        # Each part takes its own quantile, since few items may estimate the difference and many ratings the total.
        own = (found["high"] - found["estimate"]) * unit / np.sqrt(total)
        error = np.sqrt(self._shares @ self.inference.variance_covariance @ self._shares) / (2 * total)
        margin = np.hypot(own, scipy.special.ndtri(1 - TAIL) * d * error)
        return {"d": d, "d_low": d - margin, "d_high": d + margin}

    def _equivalence(self, found: Columns, span: float = 1) -> Columns:
        if self.smallest_effect is None:
            return {}
        estimate, se, df = found["estimate"], found["se"], found["df"]
        margin = scipy.special.stdtrit(df, 1 - 2 * TAIL) * se
        p = scipy.special.stdtr(df, (np.abs(estimate) - self.smallest_effect / span) / se)
        return {"low_90": estimate - margin, "high_90": estimate + margin, "p_equivalence": p}


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjusted p-values."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)
