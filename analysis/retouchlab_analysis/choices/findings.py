"""All that is found in one question's choices."""

from dataclasses import dataclass

import pandas as pd

from retouchlab_analysis.choices.observers import Reasons
from retouchlab_analysis.estimate import Estimate
from retouchlab_analysis.ratings.omissions import Omission
from retouchlab_analysis.screening.thresholds import Thresholds


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Findings:
    """Scores are in JOD units, and each scale has mean zero.

    Attributes:
        scores: The one scale of all items, or of the conditions that originals share. Empty if there is no such scale.
        separate_scores: The scales of single originals, or of sets of items that no choice connects. ``jod_scale``
            names each item's scale.
        differences: Each two items of a small scale. ``jod_scale`` is empty for those of `scores`.
        reliability: The split-half reliability of the ``overall`` and the ``separate`` scores.
        side_bias: The share of choices by which the first item is chosen more than the scale expects.
        unavailable: Why any of those three is missing.
        kept: The choices that were scaled, with any ``first_condition`` and ``second_condition``.
    """

    scores: pd.DataFrame
    separate_scores: pd.DataFrame
    differences: pd.DataFrame
    reliability: dict[str, Estimate]
    side_bias: Estimate | None
    unavailable: dict[str, str]
    observers: pd.DataFrame
    excluded: Reasons
    flagged: Reasons
    screen: str
    thresholds: Thresholds
    changed_thresholds: dict[str, tuple[float, float]]
    kept: pd.DataFrame
    n_choices: int
    left_out: tuple[Omission, ...]
    notes: tuple[str, ...]
    simulated: bool

    @property
    def contents(self) -> dict[str, pd.DataFrame]:
        """Each of the separate scales, by its name."""
        scales = self.separate_scores.groupby("jod_scale", sort=False)
        return {str(name): rows.drop(columns="jod_scale") for name, rows in scales}

    @property
    def n_observers(self) -> int:
        """Those who were excluded too."""
        return len(self.observers)

    @property
    def n_items(self) -> int:
        """Each original's items count by themselves."""
        return len(self.separate_scores) or len(self.scores)

    @property
    def n_originals(self) -> int:
        """0 if the choices name none."""
        return self.kept["content"].nunique() if "content" in self.kept else 0

    @property
    def overall_differences(self) -> pd.DataFrame:
        """The `differences` between `scores`."""
        return self.differences[self.differences["jod_scale"] == ""]
