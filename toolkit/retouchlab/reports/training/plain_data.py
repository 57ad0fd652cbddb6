"""A training or an evaluation as plain data."""

from collections.abc import Mapping
from typing import Any

from retouchlab.reports.training import tables
from retouchlab_metric.regression.accuracy import Accuracy, Performance
from retouchlab_metric.regression.evaluation import Evaluation
from retouchlab_metric.regression.rated_pairs import Link
from retouchlab_metric.regression.training import Training


def training_json(training: Training) -> dict[str, Any]:
    """Everything in the report, as plain data."""
    pairs, curve, held_out = training.pairs, training.curve, training.validation.held_out
    setting = training.validation.setting
    best = None if training.subsets is None else training.subsets.drop_duplicates("size").to_dict("records")
    return {
        "n_pairs": len(pairs),
        "n_groups": training.model.data.n_groups,
        "simulated": pairs.simulated,
        "features": training.features,
        "statistics": training.model.statistics,
        "scheme": training.folds.description,
        "optimistic": training.folds.optimistic,
        "setting": {"cost": setting.cost, "gamma": setting.gamma},
        "kernel": "gaussian" if setting.gamma else "linear",
        "feature_groups": training.groups_in(setting),
        "validation": _figures(training.accuracy),
        "baselines": {name: _compared(result) for name, result in training.baselines.items()},
        "edit_errors": [
            {"name": row.name, "sign": row.sign, "pairs": row.pairs, **row.error._asdict(), "verdict": row.verdict}
            for row in training.edit_errors
        ],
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


def _compared(result: Performance) -> dict[str, Any]:
    return _figures(result.accuracy) | {"difference": _figures(result.difference)}


def _link(link: Link) -> Mapping[str, Any]:
    return link._asdict() | {"drift": link.drift._asdict()}
