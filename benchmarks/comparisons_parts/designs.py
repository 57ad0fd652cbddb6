"""Simulated studies with five-point ratings, in which observers and items differ in their effects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from retouchlab_analysis.comparisons import Comparison, compare, simulate_conditions


@dataclass(frozen=True)
class Design:
    """Who rates what, the deviation of each random term beyond those of observers and items, and what to compare."""

    layout: Callable[[], pd.DataFrame]
    deviations: Mapping[str, float]
    by: str
    content: str | None = None
    options: Mapping[str, object] = field(default_factory=dict)

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.layout()

    def ratings(self, seed: int, effect: pd.Series | float = 0.0) -> pd.DataFrame:
        deviations = {"observer": 0.4, "item": 0.4, **self.deviations}
        return simulate_conditions(self.table, deviations, effect=effect, seed=[seed, len(self.table)])

    def compared(self, seed: int, effect: pd.Series | float = 0.0) -> Comparison:
        return compare(self.ratings(seed, effect), self.by, self.content, **self.options)


def crossed(observers: int, originals: int, share: float = 1.0, **levels: list) -> pd.DataFrame:
    """Each original in every combination of `levels`. Each observer rates about a `share` of these items."""
    items = pd.MultiIndex.from_product([range(originals), *levels.values()], names=["source", *levels]).to_frame(False)
    table = pd.DataFrame({"observer": range(observers)}).merge(items.reset_index(names="item"), how="cross")
    return table.sample(frac=share, random_state=0).sort_index(ignore_index=True)


def dealt(table: pd.DataFrame, name: str, to: str, levels: list) -> pd.DataFrame:
    """Deal levels in turn to the values of the column, or of the sum of columns, `to`."""
    return table.assign(**{name: np.take(levels, table.eval(to).to_numpy(), mode="wrap")})


AB, ABC, AMOUNTS = ["a", "b"], ["a", "b", "c"], [0.0, 10.0, 20.0, 40.0]
BY_TOOL = {"observer:tool": 0.3}
ALL_WITHIN = {"observer:tool": 0.3, "observer:size": 0.2, "observer:tool:size": 0.25}
SLOPES = {"observer:amount": 0.2, "source": 0.3, "source:amount": 0.15}

NULL_DESIGNS = {
    "within-observer": Design(lambda: crossed(30, 12, 0.7, tool=ABC), BY_TOOL | {"source": 0.3}, "tool", "source"),
    "between-item": Design(lambda: dealt(crossed(40, 30, 0.6), "tool", "item", AB), BY_TOOL, "tool"),
    "between-arm": Design(lambda: dealt(crossed(40, 24, 0.8), "arm", "observer", AB), {"item:arm": 0.25}, "arm"),
    "2 x 2 within-observer": Design(lambda: crossed(24, 10, tool=AB, size=["large", "small"]), ALL_WITHIN, "tool,size"),
    "trend": Design(lambda: crossed(30, 12, 0.6, amount=AMOUNTS), SLOPES, "amount", "source"),
}

OTHER_DESIGNS = {
    "2 x 2 of ten originals": Design(
        lambda: crossed(24, 10, tool=AB, size=["large", "small"]),
        ALL_WITHIN | {"source": 0.3, "source:tool": 0.2, "source:size": 0.2},
        "tool,size",
        "source",
    ),
    "Latin square": Design(
        lambda: dealt(crossed(27, 21, 0.9), "tool", "item + observer", ABC),
        BY_TOOL | {"item:tool": 0.3},
        "tool",
        options={"smallest_effect": 0.4},
    ),
    "3 x 4, unbalanced": Design(
        lambda: crossed(25, 8, 0.4, tool=ABC, size=list("wxyz"), take=[1, 2]),
        ALL_WITHIN | {"source": 0.3, "source:tool": 0.2, "source:size": 0.2, "source:tool:size": 0.2},
        "tool,size",
        "source",
    ),
    "arms by tools": Design(
        lambda: dealt(crossed(31, 10, 0.5, tool=ABC), "arm", "observer", ["x", "y", "z", "z"]),
        BY_TOOL | {"item:arm": 0.3, "source": 0.3},
        "arm,tool",
        "source",
    ),
    "a trend by tools": Design(
        lambda: crossed(25, 9, 0.5, tool=ABC, amount=AMOUNTS),
        BY_TOOL | SLOPES | {"observer:tool:amount": 0.15, "source:tool": 0.2},
        "tool,amount",
        "source",
    ),
    "two trends": Design(
        lambda: dealt(crossed(40, 10, 0.5, amount=AMOUNTS), "age", "observer", [19.0, 23.0, 30.0, 44.0, 61.0]),
        {"observer:amount": 0.2, "item:age": 0.2},
        "amount,age",
    ),
    "an empty cell": Design(
        lambda: crossed(20, 8, 0.7, tool=ABC, size=["large", "small"]).query("tool != 'a' or size != 'large'"),
        ALL_WITHIN,
        "tool,size",
    ),
    "a singular fit": Design(lambda: crossed(12, 6, 0.8, tool=ABC), {"item": 0.0}, "tool", "source"),
    "one item a condition": Design(lambda: crossed(30, 1, 0.9, tool=list("abcde")), {}, "tool"),
    "one rating an observer": Design(
        lambda: dealt(crossed(200, 20).query("observer % 20 == item"), "tool", "item", AB), {}, "tool"
    ),
}

DESIGNS = NULL_DESIGNS | OTHER_DESIGNS
