"""What `train` and `evaluate` print and save."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from retouchlab.reports import training_tables as tables
from retouchlab.reports.page import write_report
from retouchlab.reports.training import evaluation_section, training_section
from retouchlab.terminal import say, show_table
from retouchlab_inputs.files import check_replaceable, file_digest
from retouchlab_inputs.spreadsheets import write_csv
from retouchlab_metric.regression.accuracy import Accuracy, Result
from retouchlab_metric.regression.evaluation import Evaluation
from retouchlab_metric.regression.rated import Link
from retouchlab_metric.regression.training import Training

_TRAINING_MARKS = {"report.html": "<title>Training report", "held_out.csv": "item,group,rating,prediction,"}
_EVALUATION_MARKS = {"evaluation.html": "<title>Evaluation report", "evaluation.csv": ",simulated\n"}


def check_training_folder(folder: Path, *, subsets: bool) -> None:
    """Refuse, before the work, a folder in which `save_training` would replace the user's own files."""
    for name, mark in (_TRAINING_MARKS | ({"subsets.csv": "size,statistics,"} if subsets else {})).items():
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
    write_csv(
        table.assign(**pairs.measurement or {}, simulated=pairs.simulated).rename_axis("item"), made["predictions"]
    )
    if training.subsets is not None:
        made["subsets"] = folder / "subsets.csv"
        write_csv(training.subsets, made["subsets"])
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


def show_training(training: Training) -> None:
    """The main tables, in the terminal."""
    say(training.headline, bold=True)
    say(f"Validated by {training.folds.description}, with C and γ chosen inside each training set.")
    show_table(*tables.figures_table(training))
    show_table(*tables.baselines_table(training))
    if training.subsets is not None:
        show_table(*tables.subsets_table(training.subsets))
    if training.pairs.links:
        show_table(*tables.links_table(training.pairs.links))
    if (ceiling := training.pairs.ceiling) is not None:
        say(f"The ratings' noise puts a ceiling of {ceiling:.2f} on R.")
    say(training.curve.verdict)
    if training.comparison:
        say()
        show_evaluation(training.comparison)


def show_evaluation(evaluation: Evaluation) -> None:
    """The models side by side, in the terminal."""
    say(evaluation.headline, bold=True)
    show_table(*tables.evaluation_table(evaluation))
    if len(evaluation.results) > 1:
        show_table(*tables.differences_table(evaluation.results))
    if evaluation.links:
        show_table(*tables.links_table(evaluation.links))


def training_json(training: Training) -> dict[str, Any]:
    """Everything in the report, as plain data."""
    pairs, curve, held_out = training.pairs, training.curve, training.validation.held_out
    best = None if training.subsets is None else training.subsets.drop_duplicates("size").to_dict("records")
    return {
        "n_pairs": len(pairs),
        "n_groups": training.model.data.n_groups,
        "simulated": pairs.simulated,
        "features": training.features,
        "statistics": training.model.statistics,
        "scheme": training.folds.description,
        "optimistic": training.folds.optimistic,
        "setting": vars(training.validation.setting),
        "validation": _figures(training.accuracy),
        "baselines": {name: _compared(result) for name, result in training.baselines.items()},
        "paper": tables.PAPER_FIGURES,
        "ceiling": pairs.ceiling,
        "learning_curve": {
            "points": [{"pairs": size, **r._asdict()} for size, r in zip(curve.sizes, curve.pearson, strict=True)],
            "last_gain": curve.last_gain._asdict(),
            "verdict": curve.verdict,
        },
        "check": {"folds": held_out.checked_folds, "largest_difference": held_out.largest_difference},
        "subsets": best and {"exploratory": True, "best": best},
        "links": [_link(link) for link in pairs.links],
        "comparison": training.comparison and evaluation_json(training.comparison),
        "notes": training.notes,
    }


def evaluation_json(evaluation: Evaluation) -> dict[str, Any]:
    """Each model's figures, and their difference from the first model's."""
    return {
        "n_pairs": len(evaluation.pairs),
        "n_unseen": evaluation.unseen.sum(),
        "simulated": evaluation.simulated,
        "simulated_models": evaluation.simulated_models,
        "models": {
            name: _compared(result) | {"coverage": evaluation.coverage.get(name)}
            for name, result in evaluation.results.items()
        },
        "links": [_link(link) for link in evaluation.links],
        "notes": evaluation.notes,
    }


def _figures(accuracy: Accuracy) -> dict[str, Any]:
    intervals = {name: {"low": figure.low, "high": figure.high} for name, figure in accuracy.items()}
    return {**{name: figure.value for name, figure in accuracy.items()}, "intervals": intervals}


def _compared(result: Result) -> dict[str, Any]:
    return _figures(result.accuracy) | {"difference": _figures(result.difference)}


def _link(link: Link) -> Mapping[str, Any]:
    return link._asdict() | {"drift": link.drift._asdict()}
