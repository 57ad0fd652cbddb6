"""A training or an evaluation as files in a folder."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from retouchlab.reports.page import write_report
from retouchlab.reports.training.sections import evaluation_section, training_section
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_replaceable, file_digest
from retouchlab_inputs.spreadsheets import write_csv
from retouchlab_metric.regression.evaluation import Evaluation
from retouchlab_metric.regression.training import Training

_TRAINING_MARKS = {"report.html": "<title>Training report", "held_out.csv": "item,group,rating,prediction,"}
_SUBSETS_MARK = "size,statistics,"
_EVALUATION_MARKS = {"evaluation.html": "<title>Evaluation report", "evaluation.csv": ",simulated\n"}


def check_training_folder(folder: Path, *, subsets: bool) -> None:
    """Refuse, before the work, a folder in which `save_training` would replace the user's own files."""
    for name, mark in (_TRAINING_MARKS | ({"subsets.csv": _SUBSETS_MARK} if subsets else {})).items():
        check_replaceable(folder / name, mark)


def check_evaluation_folder(folder: Path) -> None:
    """The same for `save_evaluation`."""
    for name, mark in _EVALUATION_MARKS.items():
        check_replaceable(folder / name, mark)


def save_training(training: Training, folder: Path) -> dict[str, Path]:
    """Write the model, the report and the tables. A different model that was there is kept under another name."""
    made = {"model": folder / "model.json", "report": folder / "report.html", "predictions": folder / "held_out.csv"}
    if made["model"].is_file() and made["model"].read_bytes() != training.model.to_json().encode():
        made["earlier_model"] = made["model"].replace(folder / f"model-{file_digest(made['model'])[:8]}.json")
    training.model.save(made["model"])
    pairs = training.pairs
    columns = {"group": pairs.groups + 1, "rating": pairs.ratings, "prediction": training.result.predictions}
    table = pd.concat([pd.DataFrame(columns, pairs.table.index), pairs.statistics], axis=1)
    table = table.loc[:, ~table.columns.duplicated()]  # One of the user's columns may be called "rating" too.
    write_csv(
        table.assign(**pairs.measurement or {}, simulated=pairs.simulated).rename_axis("item"), made["predictions"]
    )
    if training.subsets is not None:
        made["subsets"] = folder / "subsets.csv"
        write_csv(training.subsets, made["subsets"])
    else:
        with suppress(InputError):  # An earlier training's table goes, but not a file of the user's by that name.
            check_replaceable(folder / "subsets.csv", _SUBSETS_MARK)
            (folder / "subsets.csv").unlink(missing_ok=True)
    write_report(made["report"], "Training report", [training_section(training)], simulated=pairs.simulated)
    return made


def save_evaluation(evaluation: Evaluation, folder: Path) -> dict[str, Path]:
    """Write the report and each model's predictions."""
    made = {"report": folder / "evaluation.html", "predictions": folder / "evaluation.csv"}
    predictions = {name: result.predictions for name, result in evaluation.results.items()}
    table = evaluation.pairs.table.loc[evaluation.unseen, ["rating"]].assign(**predictions)
    write_csv(table.assign(simulated=evaluation.simulated).rename_axis("item"), made["predictions"])
    write_report(made["report"], "Evaluation report", [evaluation_section(evaluation)], simulated=evaluation.simulated)
    return made
