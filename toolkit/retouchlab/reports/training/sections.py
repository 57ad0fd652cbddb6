"""The report's sections on a trained model and on an evaluation."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from retouchlab.reports.page import figure_uri, image_uri, render
from retouchlab.reports.training import tables
from retouchlab.reports.training.plots import curve_figure, scatter_figure, subsets_figure
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.images import read_image
from retouchlab_metric.edits.vocabulary import KINDS
from retouchlab_metric.regression.edit_errors import FEWEST_GROUPS
from retouchlab_metric.regression.evaluation import Evaluation
from retouchlab_metric.regression.subsets import SUBSET_GRID
from retouchlab_metric.regression.training import Training

EXAMPLES = 4
EDITS_SHOWN = 5


class Example(NamedTuple):
    """A pair to show, with the addresses of its photos if they are at hand, and its edits if they were measured."""

    item: str
    rating: float
    prediction: float
    photos: list[str]
    edits: str


def training_section(training: Training) -> Markup:
    """The validation, baselines, examples, learning curve and whatever else was asked for."""
    pairs, predictions = training.pairs, training.result.predictions
    by_error = np.argsort(np.abs(predictions - pairs.ratings))
    return render(
        "training.html",
        training=training,
        tables=tables,
        fewest_with_edit=FEWEST_GROUPS,
        subset_grid=SUBSET_GRID,
        scatter=figure_uri(scatter_figure("held out", pairs.table["rating"], predictions, pairs.scale)),
        curve=figure_uri(curve_figure(training.curve, pairs.ceiling)),
        subsets=None if training.subsets is None else figure_uri(subsets_figure(training.subsets)),
        examples={
            "Best predicted pairs": [_example(training, row) for row in by_error[:EXAMPLES]],
            "Worst predicted pairs": [_example(training, row) for row in by_error[::-1][:EXAMPLES]],
        },
        comparison=evaluation_section(training.comparison) if training.comparison else "",
    )


def evaluation_section(evaluation: Evaluation) -> Markup:
    """Models on pairs that none of them has seen."""
    ratings, scale = evaluation.pairs.table.loc[evaluation.unseen, "rating"], evaluation.pairs.scale
    scatters = {
        name: figure_uri(scatter_figure(f"model {name}", ratings, result.predictions, scale))
        for name, result in evaluation.results.items()
    }
    return render("training_evaluation.html", evaluation=evaluation, tables=tables, scatters=scatters)


def _example(training: Training, row: int) -> Example:
    pair = training.pairs.table.iloc[row]
    try:
        photos = [image_uri(read_image(path)) for path in pair[["before", "after"]] if pair["after"]]
    except InputError:  # A table of ready statistics may name photos that are elsewhere.
        photos = []
    edits = _edits(training.pairs.statistics.iloc[row])
    return Example(str(pair.name), pair["rating"], training.result.predictions[row], photos, edits)


def _edits(statistics: pd.Series) -> str:
    """The largest named edits among a pair's statistics, in words."""
    amounts = statistics.filter(KINDS).dropna()
    found = sorted(amounts[amounts != 0].items(), key=lambda edit: -abs(edit[1]) / KINDS[edit[0]].plain)
    words = [KINDS[name].text(amount) for name, amount in found]
    return "" if amounts.empty else listed(words, EDITS_SHOWN) or "no edit was found"
