"""What goes into reading a table of ratings, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from retouchlab_analysis.ratings.omissions import Omitted
from retouchlab_inputs.errors import counted


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a table does not say for itself. Each field is also an option of ``retouchlab analyze``."""

    item: str | None = None
    """The column of items, or several joined by ``+``."""
    observer: str | None = None
    rating: str | None = None
    rows: str | None = None
    """Makes the table wide: each row is one of the ``items`` or one of the ``observers``."""
    labels: Sequence[str] = ()
    """Text answers from lowest to highest. They count as 1, 2, 3 and so on."""
    scale: tuple[float, float] | None = None
    missing: Sequence[str] = ()
    """Answers that mean "no rating", such as ``99``."""
    ignore: Sequence[str] = ()
    """Columns to pass over."""
    where: Mapping[str, str] = field(default_factory=dict)
    """Keep only the rows that have these values in these columns."""
    sheet: str | None = None
    header: bool | None = None
    match_case: bool | None = None
    """Whether ids that differ only in letter case or spacing are different. Needed only if there are such ids."""


@dataclass(frozen=True, repr=False)
class Ratings:
    """A long ``table`` (``observer``, ``item``, ``rating``), ``notes`` on its reading, and what was ``left_out``."""

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    scale: tuple[float, float] | None = None
    simulated: bool = False
    left_out: tuple[Omitted, ...] = ()

    def __repr__(self) -> str:
        ratings = counted(len(self.table), "simulated rating" if self.simulated else "rating")
        items, observers = (counted(self.table[role].nunique(), role) for role in ("item", "observer"))
        return f"<Ratings: {ratings} of {items} by {observers}>"


@dataclass(frozen=True)
class Layout:
    """What one row of a table holds: so many ``entries``, and the ``observer`` or ``item`` named in these ``columns``.

    A column of None means that each row is another one.
    """

    columns: Mapping[str, str | None]
    entries: int = 1
    wide: bool = False
