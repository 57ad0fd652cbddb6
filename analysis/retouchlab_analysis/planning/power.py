"""The power to show a difference between two conditions.

In each condition, n observers give m ratings each to q items, which thus get r = nm/q. The difference has variance

    2T / nm,    T = E + mO + rI.

E is the residual variance. O is the variance of an observer's effect, plus that of their mean if they meet only one
condition, since it then does not cancel. I is the same for items. Where k items in each condition come from one
original, I gains k times the same for originals, and it is the originals that are counted as the sample.

With u = 1 − m/q the share of items that an observer passes over, T is a sum of three mean squares,

    observers' E + mO + uI,  plus items' E + rI + uO,  less the rest's E + uO + uI,

which gives it Satterthwaite's degrees of freedom. Power is then that of a noncentral t. For u = 0 this is the method of
Westfall, Kenny and Judd (2014). As n grows the variance falls only to 2I/q, so few items set a limit to power.

An answer to a questionnaire, with deviation σ and a correlation ρ with the same answer beforehand, has a difference of
variance 2σ²(1 − ρ²)/n. Estimating the slope multiplies that by 1 + 1/(df − 1) (Cox and McCullagh, 1982).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import scipy

from retouchlab_analysis.comparisons.cells import MOST_CELLS
from retouchlab_analysis.comparisons.findings import ALPHA
from retouchlab_inputs.errors import InputError

_SURE = 1e4  # A squared noncentrality at which power is 1.


@dataclass(frozen=True)
class Conditions:
    """Some `levels`, of which two are to be shown to differ."""

    levels: int

    def __post_init__(self) -> None:
        if not 2 <= self.levels <= MOST_CELLS:
            raise InputError(f"--levels counts the conditions, from 2 to {MOST_CELLS}, not {self.levels}.")

    @property
    def alpha(self) -> float:
        """The strictest level to which Holm's correction can hold a pair."""
        return ALPHA / math.comb(self.levels, 2)

    def _power(self, effect: float, variance: float, df: float) -> float:
        critical = scipy.special.stdtrit(df, self.alpha / 2) ** 2
        return float(1 - scipy.special.ncfdtr(1, df, min(effect**2 / variance, _SURE), critical))


@dataclass(frozen=True)
class RatingDesign(Conditions):
    """How a factor varies, and how much the ratings do."""

    within: tuple[str, ...]
    """Those of "observer", "item" and "original" that meet every condition."""
    variances: Mapping[str, float] = field(hash=False)
    """Of "residual", of those three, and of their effects, such as "observer:condition". Absent ones are zero."""
    versions: int | None = None
    """The items that an original has in a condition, if items share originals."""
    once: bool = False
    """Whether an observer meets an original, or an item, in only one condition."""
    one_version: bool = False
    """Whether an observer meets at most one of the items that an original has in a condition."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (all(0 <= each < 1e30 for each in self.variances.values()) and self.variances.get("residual")):
            raise InputError("The residual variance must be above zero, and no variance can be negative.")

    @property
    def deviation(self) -> float:
        """That of single ratings within a condition."""
        return math.sqrt(sum(self.variances.values()))

    @property
    def groups(self) -> int:
        """The number of groups that the observers are split into."""
        return 1 if "observer" in self.within else self.levels

    @property
    def item_step(self) -> int:
        """The items that one more of the sample, in every condition, comes to."""
        return 1 if "item" in self.within else self.levels * (self.versions or 1)

    def session(self, items: int, longest: int) -> int:
        """The ratings that an observer can give: equally many in each condition that they meet."""
        met, offered = self.levels // self.groups, self._in_a_condition(items)
        offered //= (self.versions or 1) if self.one_version else 1
        return met * max(min(longest // met, offered // met if self.once else offered), 1)

    def ratings_per_item(self, observers: int, items: int, per_observer: int) -> float:
        """In one condition."""
        return observers * per_observer / self.levels / self._in_a_condition(items)

    def power(self, effect: float, observers: int, items: int, per_observer: int) -> float:
        """For a true difference of `effect` points. The counts are of the whole study."""
        n, q = observers / self.groups, self._in_a_condition(items)
        m = per_observer * self.groups / self.levels
        r, passed_over, sampled = n * m / q, max(1 - m / q, 0), q / (self.versions or 1)
        residual, observer = self.variances["residual"], self._uncancelled("observer")
        item = self._uncancelled("item") + (self.versions or 0) * self._uncancelled("original")
        total = residual + m * observer + r * item
        squares = [
            (residual + m * observer + passed_over * item, self._df("observer", n)),
            (residual + r * item + passed_over * observer, self._df("original" if self.versions else "item", sampled)),
            (residual + passed_over * (observer + item), self.levels * (n - 1) * (q - 1) * m / q),
        ]
        return self._power(effect, 2 * total / (n * m), total**2 / sum(square**2 / df for square, df in squares))

    def _in_a_condition(self, items: int) -> int:
        return items if "item" in self.within else items // self.levels

    def _uncancelled(self, sample: str) -> float:
        own_mean = 0 if sample in self.within else self.variances.get(sample, 0)
        return own_mean + self.variances.get(f"{sample}:condition", 0)

    def _df(self, sample: str, count: float) -> float:
        return (count - 1) * (self.levels - (sample in self.within))


@dataclass(frozen=True)
class OutcomeDesign(Conditions):
    """Arms, and an answer's `deviation` within one, with its `correlation` with the same answer beforehand."""

    deviation: float
    correlation: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.deviation < 1e15:
            raise InputError(f"--deviation must be above zero, not {self.deviation:g}.")
        if not -1 < (self.correlation or 0) < 1:
            raise InputError(f"--correlation must lie between -1 and 1, such as 0.6, not {self.correlation:g}.")

    def power(self, effect: float, observers: int) -> float:
        """For a true difference of `effect` points, with `observers` in all."""
        variance, df = 2 * self.deviation**2 * self.levels / observers, observers - self.levels
        if self.correlation is None:
            return self._power(effect, variance, df)
        return self._power(effect, variance * (1 - self.correlation**2) * (1 + 1 / (df - 2)), df - 1)
