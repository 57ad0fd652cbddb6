"""The numbers of a comparison."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

ALPHA = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Tables that do not apply to a design are empty. Intervals, from ``low`` to ``high``, are 95%."""

    by: tuple[str, ...]
    content: str | None
    smallest_effect: float | None
    formula: str
    """The model as lme4 writes it. Trends are centred on their means."""
    varies: dict[str, dict[str, str]]
    """Whether each factor varies "within" or "between" the ``observers``, the ``items`` and any ``originals``."""
    tests: pd.DataFrame
    """Type III tests: ``term``, ``F``, ``df1``, ``df2``, ``p``."""
    means: pd.DataFrame
    """A row per ``level``, or per cell ``a:b`` of two factors: ``estimate``, ``se``, ``df``, and counts."""
    contrasts: pd.DataFrame
    """Mean ``a`` less mean ``b``: ``estimate``, ``se``, ``df``, ``t``, ``p``, ``p_holm``, ``d``, ``p_equivalence``."""
    marginal_means: pd.DataFrame
    marginal_contrasts: pd.DataFrame
    """With two factors of conditions, the same for each ``factor``, averaged over the other's levels."""
    trends: pd.DataFrame
    """Each trend's slope per unit, overall and then at each ``level``. Its ``d`` is per deviation of the trend."""
    curves: pd.DataFrame
    """The fitted ``estimate`` along each trend's ``value``."""
    variances: pd.DataFrame
    """A row per random ``term`` and the residual: ``variance``, and its ``share`` of a rating's."""
    empty_cells: tuple[str, ...]
    unsampled: tuple[str, ...]
    """Those of "observers", "items" and "originals" that are too few for the result to hold for others."""
    ratings: pd.DataFrame
    """The rows that were compared."""
    notes: tuple[str, ...]
    """How the model was chosen."""
    warnings: tuple[str, ...]

    @property
    def singular(self) -> bool:
        """Whether some variance was estimated as zero."""
        return bool((self.variances["variance"] == 0).any())

    def is_trend(self, factor: str) -> bool:
        """Whether a factor was taken as amounts, and not as conditions."""
        return not isinstance(self.ratings[factor].dtype, pd.CategoricalDtype)

    def means_of(self, term: str) -> pd.DataFrame:
        """The means that a term of `tests` is about, if it is a factor of conditions."""
        return _of(self.marginal_means, term) if len(self.marginal_means) else self.means

    def effects_of(self, term: str) -> pd.DataFrame:
        """The contrasts that a term of `tests` is about, or a trend's overall slope."""
        if term in self.by and self.is_trend(term):
            return self.trends[self.trends["term"] == term].head(1)
        return _of(self.marginal_contrasts, term) if len(self.marginal_contrasts) else self.contrasts

    def simple_effects(self) -> pd.DataFrame:
        """A trend's slope, or the difference of a first factor of two levels, at each ``level`` of the other factor."""
        if len(self.trends):
            return self.trends.dropna(subset="level")
        if self.marginal_means.empty or len(self.means_of(self.by[0])) > 2:
            return pd.DataFrame()
        a, b = np.triu_indices(len(self.means), 1)
        return self.contrasts[a // 2 == b // 2].assign(level=self.means_of(self.by[1])["level"].to_numpy())


def _of(table: pd.DataFrame, factor: str) -> pd.DataFrame:
    return table[table["factor"] == factor]
