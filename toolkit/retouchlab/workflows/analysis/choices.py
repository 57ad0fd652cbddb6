"""The result of analysing forced choices."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retouchlab.reports.choices.files import write_choices
from retouchlab.workflows.result import SourceResult
from retouchlab_analysis import CompareOptions, Ratings
from retouchlab_analysis.choices import ChoiceAnalysis, Choices
from retouchlab_analysis.choices.conditions import SIDES
from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.choices.observers import THRESHOLDS
from retouchlab_analysis.choices.reading import described_by
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.tables import name_key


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


def study_choices(answers: Ratings, within: str, content: str | None) -> Choices:
    """`within` is the setting ``compare_within``. Without it, a trial shows a pair's two photos, which make a scale."""
    if name_key(content or within) != name_key(within):
        refuse_options("a study knows which items it compared", content=content)
    rows, notes = answers.table, answers.notes
    if not within:  # What describes the pair describes its after photo.
        of_pairs = rows.loc[:, "response_ms":].columns.drop(["response_ms", "arm"], errors="ignore")
        of_photos = {f"{s}_{name}": rows[name].where(rows[s] == "after", "before") for s in SIDES for name in of_pairs}
        rows = rows.assign(**of_photos)
    described = [f"{side}_{name}" for name in described_by(rows.columns) for side in SIDES]
    table = rows[["observer", *SIDES, "chosen", "response_ms", *described]].astype({"chosen": "str"})
    keys = {name_key(name) for name in ((within, f"item_{within}") if within else ("item",))}
    if column := next((name for name in rows.columns[::-1] if name_key(name) in keys), None):
        originals = rows[column].groupby(rows[column].str.lower().str.split().str.join(" ")).transform("first")
    else:  # The column `group` is not among the answers.
        originals = Contests.of(table).scale_names()
    if "arm" in rows and rows["arm"].nunique() > 1:
        notes += ("The choices of all arms are pooled. For one arm, analyse the export's ratings.csv with --where.",)
    return Choices(table.assign(content=originals), notes, answers.simulated, answers.left_out)
