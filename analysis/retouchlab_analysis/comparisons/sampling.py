"""The random part of the model, worked out from how each factor varies.

Observers, items and originals are all samples. Each gets an intercept, and an effect of every factor that varies within
it: a term for each level, or a slope for a trend. Leaving these out is what makes a test find effects that are not
there (Judd, Westfall and Kenny, 2012). A term that cannot be told from the residual or an earlier term is dropped.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from retouchlab_analysis.comparisons.factors import Factor, formula_name
from retouchlab_analysis.mixed_models.model import Term


@dataclass(frozen=True)
class Sample:
    """Observers, items or originals: their `column`, the `noun` for one, and the number of each rating's own."""

    column: str
    noun: str
    codes: np.ndarray

    @classmethod
    def of(cls, column: pd.Series, noun: str) -> "Sample":
        """Number a column's labels."""
        return cls(str(column.name), noun, pd.factorize(column)[0])

    def __len__(self) -> int:
        return int(self.codes.max()) + 1

    def varying(self, values: np.ndarray) -> int:
        """How many of them have two different values."""
        one = np.empty(len(self), values.dtype)
        one[self.codes] = values
        return int(np.count_nonzero(np.bincount(self.codes, values != one[self.codes])))

    def counts(self, groups: np.ndarray) -> np.ndarray:
        """How many of them each group of ratings has."""
        return np.bincount(pd.unique(groups * len(self) + self.codes) // len(self))


@dataclass(frozen=True)
class RandomEffect:
    """How the members of a `sample` differ: in their means, or in the effect of some `factors`."""

    sample: Sample
    factors: tuple[Factor, ...] = ()

    @property
    def trends(self) -> list[Factor]:
        """The factors whose slope this is."""
        return [factor for factor in self.factors if factor.is_trend]

    @property
    def name(self) -> str:
        """Such as ``observer:tool``."""
        return ":".join([self.sample.column, *(factor.name for factor in self.factors)])

    @property
    def meaning(self) -> str:
        """The same in words."""
        what = f"the effect of {' × '.join(factor.name for factor in self.factors)}" if self.factors else "their means"
        return f"{self.sample.noun}s differ in {what}"

    @property
    def formula(self) -> str:
        """The term as lme4 writes it."""
        groups = [self.sample.column, *(factor.name for factor in self.factors if not factor.is_trend)]
        slope = ":".join(formula_name(trend.name) for trend in self.trends)
        return f"({f'0+{slope}' if slope else 1}|{':'.join(map(formula_name, groups))})"

    @cached_property
    def term(self) -> Term:
        """The term as the solver takes it."""
        codes = self.sample.codes
        for factor in self.factors:
            codes = codes if factor.is_trend else pd.factorize(codes * len(factor.levels) + factor.values)[0]
        return Term(codes, np.prod([trend.standardised for trend in self.trends], axis=0) if self.trends else None)


def random_effects(factors: Sequence[Factor], samples: Sequence[Sample]) -> list[RandomEffect]:
    """Every term that the design calls for. `samples` are the observers, the items and perhaps the originals."""
    observers, items, *originals = samples
    crossed = [_effects(observers, factors), _effects(items, factors)]
    effects = [RandomEffect(observers), RandomEffect(items)]
    effects += sorted([*crossed[0], *crossed[1]], key=lambda effect: len(effect.factors))
    of_items = [factor for factor in factors if not items.varying(factor.values)]
    for sample in originals:
        effects += [RandomEffect(sample), *_effects(sample, of_items)]
    return effects


def _effects(sample: Sample, factors: Sequence[Factor]) -> list[RandomEffect]:
    within = tuple(factor for factor in factors if sample.varying(factor.values))
    singles = [RandomEffect(sample, (factor,)) for factor in within]
    return [*singles, RandomEffect(sample, within)] if len(within) > 1 else singles
