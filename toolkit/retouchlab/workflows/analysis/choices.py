"""The result of analysing forced choices."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retouchlab.reports.choices.files import write_choices
from retouchlab.workflows.result import SourceResult
from retouchlab_analysis import CompareOptions
from retouchlab_analysis.choices import ChoiceAnalysis
from retouchlab_analysis.choices.observers import THRESHOLDS
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.options import refuse_options


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChoicesResult(SourceResult, ChoiceAnalysis):
    """The `scores` in JOD units, each original's in `contents`, their `differences`, and a `paragraph` for a paper."""

    def _write(self, folder: Path) -> dict[str, Path]:
        return write_choices(self, folder, self.source, self.outcomes)

    def _own_values(self) -> dict[str, Any]:
        return ChoiceAnalysis.to_dict(self)

    def _own_view(self) -> str:
        from retouchlab.reports.notebook.choices import choices_view

        return choices_view(self)


def conditions_column(comparing: CompareOptions | None, threshold: Mapping[str, object] | None) -> str | None:
    """What ``--by`` names for choices, after refusing the options that are only for ratings."""
    if unused := [name for name in threshold or () if name not in THRESHOLDS]:
        raise InputError(f"The threshold {unused[0]} judges ratings. For choices there are {listed(THRESHOLDS)}.")
    if not comparing:
        return None
    only_ratings = {"smallest_effect": comparing.smallest_effect, "categorical": comparing.categorical or None}
    refuse_options("these are forced choices", **only_ratings)
    if len(comparing.by) > 1:
        raise InputError("A scale of choices has one list of conditions. Give --by one column.")
    return comparing.by[0]
