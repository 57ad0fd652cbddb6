"""What reading gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from retouchlab_analysis.ratings.omissions import Omitted
from retouchlab_inputs.errors import counted


@dataclass(frozen=True, repr=False)
class Ratings:
    """A long ``table``, ``notes`` on its reading, and what was ``left_out``.

    The table has ``observer``, ``item`` and ``rating``, then ``question`` if there are several, then other columns.
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    scale: tuple[float, float] | None = None
    simulated: bool = False
    left_out: tuple[Omitted, ...] = ()
    parts: Mapping[str, "Ratings"] = field(default_factory=dict)
    """Each question's ratings, where they differ in more than their rows: in scale, say."""

    def by_question(self) -> dict[str, "Ratings"]:
        """Each question's ratings alone. Without a ``question`` column there is one, called ``rating``."""
        if self.parts or "question" not in self.table:
            return dict(self.parts) or {"rating": self}
        groups = self.table.groupby("question", sort=False, dropna=False)
        return {str(name): replace(self, table=rows.drop(columns="question")) for name, rows in groups}

    def __repr__(self) -> str:
        ratings = counted(len(self.table), "simulated rating" if self.simulated else "rating")
        items, observers = (counted(self.table[role].nunique(), role) for role in ("item", "observer"))
        questions = f", for {counted(self.table['question'].nunique(), 'question')}" if "question" in self.table else ""
        return f"<Ratings: {ratings} of {items} by {observers}{questions}>"
