"""Everything that an analysis found."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from retouchlab_analysis.comparisons import Comparison
from retouchlab_analysis.ratings.omissions import Omission
from retouchlab_analysis.reliability.figures import FIGURES, Headline
from retouchlab_analysis.reliability.variance import Variances
from retouchlab_analysis.screening.verdicts import Screening
from retouchlab_inputs.errors import counted

_PLAIN_FIELDS = ("flow", "sample", "session_minutes", "notes", "warnings", "methods", "seed", "versions", "score_model")


@dataclass(frozen=True, repr=False)
class Analysis:
    """The result of `analyze`. Figures are of the kept observers' first ratings, except where said."""

    n_items: int
    n_observers: int
    n_ratings: int
    """These three count the table as it was read: before screening, and with repeats."""
    scale: tuple[float, float]
    headline: Headline
    reliability: pd.DataFrame
    """A row per figure that the data support: ``value``, ``low``, ``high``, the F test, and McGraw and Wong's name."""
    variance: Variances | None
    ratings_per_item: float
    """The k of the ICCs: the harmonic mean of the items' counts."""
    scores: pd.DataFrame
    """A row per item: ``n``, ``mean`` (``mean_low``, ``mean_high``), ``score`` (``low``, ``high``), ``p910``."""
    score_model: str
    observers: pd.DataFrame
    """A row per observer, kept or not: behaviour, agreement, P.910's ``bias`` and ``inconsistency``, and verdict."""
    screening: Screening
    sensitivity: pd.DataFrame
    """A row per screening: whom it would exclude, its ICC(1,k), and how far it would move the means."""
    consistency: dict[str, float] | None
    """The ``mean`` and ``median`` over ``observers`` of the deviation of their ``repeats``, if there are enough."""
    effects: pd.DataFrame
    unavailable: dict[str, str]
    """Why each absent figure is absent."""
    flow: dict[str, int]
    sample: dict[str, dict[str, int]]
    """The kept observers' answers to each question, counted."""
    session_minutes: float | None
    """The median length of the kept observers' sessions."""
    kept: pd.DataFrame
    """The ratings behind the figures."""
    comparison: Comparison | None
    """Whether those ratings differ between conditions, if that was asked."""
    left_out: tuple[Omission, ...]
    """Every other entry in the data, counted by its reason: from reading to screening and repeats."""
    notes: tuple[str, ...]
    """How the ratings were read."""
    warnings: tuple[str, ...]
    changed_thresholds: dict[str, tuple[float, float]]
    """Each threshold that differs from the study's launch, with its value then and now."""
    simulated: bool
    seed: int
    versions: dict[str, str]
    methods: str = ""
    """A paragraph for a paper's methods section."""

    @property
    def excluded(self) -> dict[Hashable, list[str]]:
        """The observers who were left out, each with their reasons."""
        return self.screening.excluded

    @property
    def flagged(self) -> dict[Hashable, list[str]]:
        """The observers who were kept although strict screening would exclude them."""
        return self.screening.flagged

    def __repr__(self) -> str:
        ratings = counted(self.n_ratings, "simulated rating" if self.simulated else "rating")
        answer = f". {self.comparison.answer}" if self.comparison else ""
        return (
            f"<Analysis of {ratings} of {counted(self.n_items, 'item')} by {counted(self.n_observers, 'observer')}, "
            f"{len(self.excluded):,} excluded: {self.headline}{answer}>"
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, with None where a figure is absent: what ``analyze --json`` prints."""
        figures = _records(self.reliability)
        absent = dict.fromkeys(("value", "low", "high"))
        screening = self.screening
        return {
            **{name: getattr(self, name) for name in ("n_items", "n_observers", "n_ratings", "scale", "simulated")},
            "comparison": self.comparison and self.comparison.to_dict(),
            "headline": asdict(self.headline),
            "reliability": {name: figures.get(name) or absent | {"why": self.unavailable[name]} for name in FIGURES},
            "variance": asdict(self.variance) if self.variance else dict.fromkeys(("item", "observer", "residual")),
            "ratings_per_item": self.ratings_per_item,
            "consistency": self.consistency,
            "effects": _records(self.effects),
            "unavailable": self.unavailable,
            "screening": {
                "screen": screening.screen,
                "rules": screening.applied,
                "unsupported": screening.unsupported,
                "thresholds": asdict(screening.thresholds),
                "changed_after_launch": self.changed_thresholds,
            },
            "left_out": [asdict(omission) for omission in self.left_out],
            "n_analysed": len(self.kept),
            "excluded": self.excluded,
            "flagged": self.flagged,
            "sensitivity": _records(self.sensitivity),
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "scores": _records(self.scores),
            "observers": _records(self.observers),
        }


def _records(table: pd.DataFrame) -> dict:
    return table.astype(object).where(table.notna(), None).to_dict("index")
