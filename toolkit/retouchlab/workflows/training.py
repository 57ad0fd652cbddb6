"""Training the metric on mean ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retouchlab.progress import progress_bar
from retouchlab.reports.figures import check_figures
from retouchlab.reports.training.files import check_training_folder, save_training
from retouchlab.reports.training.plain_data import training_json
from retouchlab.workflows.result import PathName, Result
from retouchlab.workflows.sources.models import Models, load_models
from retouchlab.workflows.sources.pairs import Source
from retouchlab.workflows.sources.rated_pairs import RatingOptions, Sources, load_rated
from retouchlab.workflows.sources.statistics import Wanted
from retouchlab_metric import regression
from retouchlab_metric.regression.features import GROUPS, statistics_named
from retouchlab_metric.regression.training import Training


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TrainingResult(Result, Training):
    """A `model`, with its held-out `accuracy`, its `baselines` and its learning `curve`."""

    command = "train"

    @property
    def simulated(self) -> bool:
        """Whether the ratings were simulated."""
        return self.pairs.simulated

    def to_dict(self) -> dict[str, Any]:
        """What ``train --json`` prints."""
        return training_json(self)

    def _write(self, folder: Path) -> dict[str, Path]:
        """Write model.json, the report and the held-out predictions."""
        check_training_folder(folder, subsets=self.subsets is not None)
        return save_training(self, folder)

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.training import training_view

        return training_view(self)


def train(
    sources: Sources,
    *,
    out: PathName | None = None,
    figures: str | None = None,
    target: str | None = None,
    question: str | None = None,
    features: str | None = None,
    columns: str | Sequence[str] | None = None,
    with_table: Source | None = None,
    regions: PathName | None = None,
    person: int | None = None,
    subsets: bool = False,
    compare: Models | None = None,
    scale: tuple[float, float] | None = None,
    reliability: float | None = None,
    screen: str | None = None,
    link: bool | None = None,
    sheet: str | None = None,
    progress: bool = False,
) -> TrainingResult:
    """Fit the metric to mean ratings, and validate it.

    Args:
        sources: A study, or a table or data frame of pairs or of ready statistics with their ratings. Or a list.
        out: A folder for model.json and the report.
        figures: "svg" or "pdf", to save each figure in `out` too, with its numbers as CSV.
        target: A table's column of ratings. For a study, "mean" (the default) or "score".
        question: Which question's ratings to predict, if a study asks several.
        features: "paper" (the default) for the eight statistics, "extended" to add colour and more, or "learned" to
            add a pretrained network's distances to those.
        columns: Columns to train on, beside `features` if those are given: statistics, named edits ("edits" stands
            for all of them) or your own.
        with_table: The option --with: a table or data frame with your own numbers for each pair, by `item` or by
            `before` and `after`. Each column becomes a baseline, unless `columns` makes it a feature.
        regions: "auto" (the default), "whole" or the path of a mask.
        person: Whom to measure, counting from 1 at the left. By default, whoever was retouched.
        subsets: Also explore all subsets of the statistics.
        compare: Older models to set against the new one.
        scale: The lowest and highest rating on a table's scale.
        reliability: The ICC(1,k) of a table's ratings, for the ceiling on R.
        screen: Whom to exclude from a study, as in `analyze`.
        link: Whether to link several sources' scales through the pairs that they share. By default, yes.
        sheet: The sheet to read, if the table is a workbook.
        progress: Whether to show progress bars.
    """
    check_figures(figures, out)
    chosen = (features or "paper") if columns is None else _named(columns, features)
    older = {} if compare is None else load_models(compare)
    names = (*statistics_named(chosen), *(name for model in older.values() for name in model.statistics))
    if out is not None:
        check_training_folder(Path(out), subsets=subsets)
    options = RatingOptions(
        target=target, question=question, screen=screen, sheet=sheet, scale=scale, link=link, reliability=reliability
    )
    wanted = Wanted(tuple(dict.fromkeys(names)), regions, person, progress, models=tuple(older.values()))
    pairs = load_rated(sources, options, wanted.joining(with_table, as_baselines=True), to_train=True)
    with progress_bar("Training and validating", progress) as advance:
        training = regression.train(pairs, chosen, subsets=subsets, compare=older, on_progress=advance)
    return TrainingResult.of(training).saved_to(out, figures)


def _named(columns: str | Sequence[str], features: str | None) -> list[str]:
    given = [name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns) if name.strip()]
    names = [each for name in given for each in (GROUPS["edits"] if name == "edits" else [name])]
    return [*statistics_named(features), *names] if features else names
