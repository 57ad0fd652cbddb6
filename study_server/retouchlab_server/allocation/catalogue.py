"""A study's items as its design sees them: the trials of each arm, with their keys and cells.

A *trial* is one item, or two to compare. Nobody gets two trials of one *key*, which is the `once_per` value or else
the trial itself. Everybody gets equally many of each *cell*, which is a combination of the `balance` levels.
"""

import difflib
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from random import Random

from retouchlab_inputs.errors import InputError, listed
from retouchlab_server.settings.design import Arm, Design
from retouchlab_server.storage.models import Kind

Trial = tuple[int, ...]
Cell = tuple[tuple[str, ...], ...]
NAMED_KINDS = (Kind.CALIBRATION, Kind.PRACTICE, Kind.GOLD)
MAX_COMPARISONS = 100_000


@dataclass(frozen=True)
class Item:
    """An item in use. `rated` is false for one that is there only to calibrate, to practise on, or as gold."""

    id: int
    name: str
    columns: Mapping[str, str] = field(default_factory=dict)
    change: float | None = None
    rated: bool = True
    calibrates: bool = False
    is_pair: bool = True


class Catalogue:
    """`pools` has each arm's trials, from the least change to the most. A study without arms has one, called None.

    `named` has the items that the researcher chose for everybody to see, by the kind of step. Under `once_per` they
    use up their keys, and other items with those keys are `set_aside`.
    """

    def __init__(self, items: Sequence[Item], design: Design, named: Mapping[Kind, Sequence[Item]]) -> None:
        self.design, self.items = design, {item.id: item for item in items}
        self._values = {item.id: {plain(name): fold(text) for name, text in item.columns.items()} for item in items}
        self._levels = {item.id: tuple(self.value(item.id, column) for column in design.balance) for item in items}
        self.named = {kind: self._trials(named.get(kind, [])) for kind in NAMED_KINDS}
        self.named_items = [item for own in named.values() for item in own]
        used_up = {self.key((item.id,)) for item in self.named_items if design.once_per}
        rated = [item for item in items if item.rated and self.key((item.id,)) not in used_up]
        arms: dict[str | None, list[Item]] = {arm.name: self._subset(arm, rated) for arm in design.arms}
        self.pools = {arm: sorted(self._trials(own), key=self.change) for arm, own in (arms or {None: rated}).items()}
        self.cells = {arm: {trial: self.cell(trial) for trial in pool} for arm, pool in self.pools.items()}
        self._distinct_cells = {arm: set(cells.values()) for arm, cells in self.cells.items()}
        self.calibration = sorted(((item.id,) for item in items if item.calibrates), key=self.change)
        shown = {item for trials in (*self.pools.values(), *self.named.values()) for trial in trials for item in trial}
        self.set_aside = [item for item in items if item.rated and item.id not in shown]

    def value(self, item: int, column: str) -> str:
        """An item's value in a column, without regard to letter case or spacing. It is empty if there is none."""
        return self._values[item].get(plain(column), "")

    def spelled(self, column: str, value: str) -> str:
        """A value as the table has it."""
        cells = (cell for item in self.items.values() for cell in item.columns.items())
        return next((text for name, text in cells if (plain(name), fold(text)) == (plain(column), value)), value)

    def key(self, trial: Trial) -> Hashable:
        return self.value(trial[0], self.design.once_per) if self.design.once_per else self.in_order(trial)

    def cell(self, trial: Trial) -> Cell:
        return tuple(sorted(self._levels[item] for item in trial))

    def change(self, trial: Trial) -> float:
        """How much an item was changed, or how much more than the one that it is compared with."""
        first, *second = (self.items[item].change or 0 for item in trial)
        return abs(first - sum(second))

    def in_order(self, trial: Sequence[int]) -> Trial:
        """A trial as the pools have it, whichever side its items were put on."""
        if len(trial) == 1 or not all(item in self.items for item in trial):
            return tuple(trial)
        return tuple(sorted(trial, key=lambda item: (self._levels[item], item)))

    def mended(self, arm: str | None, place: Sequence[Sequence[int]], rng: Random) -> list[Trial]:
        """A place's trials, with stand-ins for retired ones. It comes back short if the design allows no others."""
        cells, levels = self.cells[arm], self._distinct_cells[arm]
        room, keys = Counter(dict.fromkeys(levels, len(place) // max(len(levels), 1))), set()
        trials: list[Trial] = []

        def take(trial: Trial) -> bool:
            cell = cells.get(self.in_order(trial))
            if cell is None or not room[cell] or self.key(trial) in keys:
                return False
            room[cell] -= 1
            keys.add(self.key(trial))
            return True

        trials += filter(take, map(tuple, place))
        if room.total():
            for trial in filter(take, rng.sample(self.pools[arm], len(cells))):
                lead = sum(self.side(other) for other in trials if self.cell(other) == cells[trial])
                trials.append(trial[::-1] if (lead or sum(map(self.side, trials))) > 0 else trial)
        return trials

    def side(self, trial: Sequence[int]) -> int:
        """+1 for a trial in its own order, and -1 for one that is swapped."""
        return 1 if tuple(trial) == self.in_order(trial) else -1

    def _subset(self, arm: Arm, items: list[Item]) -> list[Item]:
        for column, values in arm.where.items():
            allowed = set(map(fold, values))
            items = [item for item in items if self.value(item.id, column) in allowed]
        return items

    def _trials(self, items: Sequence[Item]) -> list[Trial]:
        if not self.design.compare_within:
            return [(item.id,) for item in items]
        versions = defaultdict(list)
        for item in items:
            versions[self.value(item.id, self.design.compare_within)].append(item.id)
        if (count := sum(math.comb(len(ids), 2) for ids in versions.values())) > MAX_COMPARISONS:
            raise InputError(
                f"design.compare_within makes {count:,} comparisons; the limit is {MAX_COMPARISONS:,}. "
                "Name a column whose values are shared by fewer items."
            )
        return [self.in_order(two) for ids in versions.values() for two in combinations(ids, 2)]


@cache
def plain(column: str) -> str:
    """A column's name, however it was typed."""
    return "_".join(column.replace("-", " ").casefold().split())


def fold(value: str) -> str:
    """A cell's value, however it was typed."""
    return " ".join(value.casefold().split())


def suggestion(typed: str, known: Iterable[str], what: str) -> str:
    """The end of a message about a name that is not among the known ones."""
    names = {fold(name): name for name in known}
    nearest = difflib.get_close_matches(fold(typed), names, n=1)
    guess = f"Did you mean {names[nearest[0]]}? " if nearest else ""
    return f"{guess}The {what} are {listed(names.values(), most=20)}." if names else f"There are no {what}."
