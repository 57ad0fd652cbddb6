"""The account of every entry in the data that no figure rests on.

Each step that leaves entries out, from reading to screening, records them with `omitted`. `account` adds them up.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

NO_ANSWER = "that held no answer"
EXCLUDED = "from excluded observers"
REPEATED = "that repeated an observer's earlier rating of the item"
_ROLES = ("observer", "item")


@dataclass(frozen=True, eq=False)
class Omitted:
    """Entries that were left out for one ``reason``, which is worded to follow their number.

    ``observers`` and ``items`` name those that they belong to, as far as that is known.
    """

    reason: str
    entries: int
    observers: frozenset = frozenset()
    items: frozenset = frozenset()


@dataclass(frozen=True)
class Omission:
    """How many ``entries`` one ``reason`` removed, and how many ``observers`` and ``items`` it left with none."""

    reason: str
    entries: int
    observers: int
    items: int


def omitted(reason: str, rows: pd.DataFrame, entries_per_row: int = 1) -> Omitted:
    """Record rows that were left out. They may have the columns ``observer`` and ``item``."""
    return Omitted(reason, len(rows) * entries_per_row, *(_names(rows, role) for role in _ROLES))


def account(steps: Sequence[Omitted], kept: pd.DataFrame) -> tuple[Omission, ...]:
    """Count each step's losses, in order. An observer or item is lost at the step that takes its last entry."""
    observers, items = (_names(kept, role) for role in _ROLES)
    omissions = []
    for step in reversed([step for step in steps if step.entries]):
        omissions.append(Omission(step.reason, step.entries, len(step.observers - observers), len(step.items - items)))
        observers, items = observers | step.observers, items | step.items
    return tuple(reversed(omissions))


def _names(rows: pd.DataFrame, role: str) -> frozenset:
    return frozenset(rows[role].dropna().unique().tolist()) - {""} if role in rows else frozenset()
