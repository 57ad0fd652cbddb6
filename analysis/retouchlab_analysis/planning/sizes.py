"""The observers and items that give a wanted power."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from retouchlab_analysis.planning.power import OutcomeDesign, RatingDesign
from retouchlab_analysis.planning.sessions import Pay, whole
from retouchlab_inputs.errors import InputError

MOST_OBSERVERS, _MOST_ITEMS = 10**7, 10**6
_FEWEST = 5  # In a condition. With fewer, the analysis warns that its tests are rough.
_FEWEST_RATINGS = 2
_ENOUGH = 1.5  # Items are enough once the observers are at most this many times the fewest that any number would need.


@dataclass(frozen=True)
class Size:
    """A study. Of its `observers`, `analysed` are left after exclusions. A questionnaire's has no `items`."""

    items: int | None
    per_observer: int | None
    analysed: int
    observers: int
    power: float
    minutes: float
    hours: float
    cost: float


@dataclass(frozen=True)
class Aim:
    """A difference of `effect` points, to be found with a chance of `power`."""

    effect: float
    power: float

    def __post_init__(self) -> None:
        if not 0 < self.effect < 1e15:
            raise InputError(f"--effect is a difference in scale points and must be above 0, not {self.effect:g}.")
        if not 0.1 <= self.power <= 0.9999:
            raise InputError(f"--power is a fraction from 0.1 to 0.9999, not {self.power:g}: write 0.8 for 80%.")

    def least(self, counts: range, power: Callable[[int], float]) -> int | None:
        """The first of `counts` that has the power, if any does."""
        place = bisect_left(counts, self.power, key=power)
        return counts[place] if place < len(counts) else None

    def too_small(self) -> InputError:
        """The refusal for an effect that no study could show."""
        return InputError(f"No study could show an effect of {self.effect:g} points. Give --effect in scale points.")


@dataclass(frozen=True)
class RatingSizes:
    """The sizes of a study of ratings. A session has `longest` ratings at most, and takes `minutes`, or its `pace`."""

    design: RatingDesign
    aim: Aim
    pay: Pay
    longest: int
    pace: float
    minutes: float | None

    def power(self, analysed: int, items: int) -> float:
        """With so many observers and items."""
        return self.design.power(self.aim.effect, analysed, items, self.design.session(items, self.longest))

    def with_items(self, items: int) -> Size | None:
        """The least study of so many items, if any has the power."""
        analysed = self.aim.least(self._observers(items), lambda count: self.power(count, items))
        if analysed is None:
            return None
        session = self.design.session(items, self.longest)
        minutes = self.pace * session if self.minutes is None else self.minutes
        observers, hours, cost = self.pay.bill(analysed, minutes)
        return Size(items, session, analysed, observers, self.power(analysed, items), minutes, hours, cost)

    @cached_property
    def fewest_items(self) -> int:
        """With fewer, no number of observers has the power."""
        return self._items_for(MOST_OBSERVERS, fewest=2)

    @cached_property
    def enough_items(self) -> int:
        """More would save at most a third of the observers."""
        groups = self.design.groups
        counts = range(_FEWEST * groups, MOST_OBSERVERS, groups)
        fewest = self.aim.least(counts, lambda count: self.power(count, _MOST_ITEMS))
        if fewest is None:
            raise self.aim.too_small()
        return self._items_for(groups * math.floor(_ENOUGH * fewest / groups), fewest=_FEWEST)

    def curve(self, items: int, most: int) -> pd.DataFrame:
        """Power against the observers who are analysed."""
        counts = _some(self._observers(items), most)
        return pd.DataFrame({"items": items, "analysed": counts, "power": [self.power(each, items) for each in counts]})

    def _observers(self, items: int) -> range:
        groups = self.design.groups
        ratings = self.design.ratings_per_item(groups, items, self.design.session(items, self.longest))
        return range(groups * max(_FEWEST, whole(_FEWEST_RATINGS / ratings)), MOST_OBSERVERS + 1, groups)

    def _items_for(self, observers: int, fewest: int) -> int:
        step = self.design.item_step
        counts = range(max(fewest, self.design.levels * self.design.once) * step, _MOST_ITEMS + 1, step)
        items = self.aim.least(counts, lambda count: self.power(observers, count))
        if items is None:
            raise self.aim.too_small()
        return items


@dataclass(frozen=True)
class OutcomeSizes:
    """The sizes of a study whose outcome is a questionnaire's, in sessions of `minutes`."""

    design: OutcomeDesign
    aim: Aim
    pay: Pay
    minutes: float

    def power(self, analysed: int) -> float:
        """With so many observers."""
        return self.design.power(self.aim.effect, analysed)

    def least(self) -> Size:
        """The least study that has the power."""
        analysed = self.aim.least(self._observers, self.power)
        if analysed is None:
            raise self.aim.too_small()
        observers, hours, cost = self.pay.bill(analysed, self.minutes)
        return Size(None, None, analysed, observers, self.power(analysed), self.minutes, hours, cost)

    def curve(self, most: int) -> pd.DataFrame:
        """Power against the observers who are analysed."""
        counts = _some(self._observers, most)
        return pd.DataFrame({"items": None, "analysed": counts, "power": list(map(self.power, counts))})

    @property
    def _observers(self) -> range:
        return range(_FEWEST * self.design.levels, MOST_OBSERVERS, self.design.levels)


def _some(counts: range, most: int) -> list[int]:
    last = max((most - counts.start) // counts.step, 0)
    return [counts[place] for place in np.unique(np.geomspace(1, min(last + 1, len(counts)), 60).astype(int)) - 1]
