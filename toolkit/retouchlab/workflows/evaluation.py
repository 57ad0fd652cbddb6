"""Judging trained models on fresh ratings."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from retouchlab.reports.figures import check_figures
from retouchlab.reports.training.files import check_evaluation_folder, save_evaluation
from retouchlab.reports.training.plain_data import evaluation_json
from retouchlab.workflows.result import PathName, Result
from retouchlab.workflows.sources.models import Models, load_models
from retouchlab.workflows.sources.pairs import Source
from retouchlab.workflows.sources.rated_pairs import RatingOptions, Sources, load_rated
from retouchlab.workflows.sources.statistics import Wanted
from retouchlab_metric import regression
from retouchlab_metric.regression.evaluation import Evaluation


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EvaluationResult(Result, Evaluation):
    """Each model's `results` on the pairs that none of them has seen."""

    command = "evaluate"

    def to_dict(self) -> dict[str, Any]:
        """What ``evaluate --json`` prints."""
        return evaluation_json(self)

    def _write(self, folder: Path) -> dict[str, Path]:
        """Write the report and each model's predictions."""
        check_evaluation_folder(folder)
        return save_evaluation(self, folder)

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.training import evaluation_view

        return evaluation_view(self)


def evaluate(
    sources: Sources,
    *,
    model: Models,
    out: PathName | None = None,
    figures: str | None = None,
    target: str | None = None,
    question: str | None = None,
    regions: PathName | None = None,
    person: int | None = None,
    with_table: Source | None = None,
    scale: tuple[float, float] | None = None,
    screen: str | None = None,
    link: bool | None = None,
    sheet: str | None = None,
    progress: bool = False,
) -> EvaluationResult:
    """Judge existing models on fresh ratings, counting only pairs that none has seen.

    Args:
        sources: What `train` takes. The options from `target` on are also those of `train`, but `regions` is by
            default as the first model's pairs were measured, and `with_table` only supplies the models' own columns.
        model: The result of `train`, or the path of its model.json. Several, as a list or a dictionary by name, are
            compared with the first.
        out: A folder for the report and the predictions.
        figures: "svg" or "pdf", to save each figure in `out` too, with its numbers as CSV.
    """
    check_figures(figures, out)
    models = load_models(model)
    if out is not None:
        check_evaluation_folder(Path(out))
    options = RatingOptions(target=target, question=question, screen=screen, sheet=sheet, scale=scale, link=link)
    wanted = Wanted.for_models(list(models.values()), regions, person, progress).joining(with_table)
    pairs = load_rated(sources, options, wanted, to_train=False)
    evaluation = regression.evaluate(models, pairs)
    return EvaluationResult.of(replace(evaluation, notes=(*pairs.notes, *evaluation.notes))).saved_to(out, figures)
