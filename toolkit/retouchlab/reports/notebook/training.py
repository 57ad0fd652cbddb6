"""A training or an evaluation in a notebook."""

from retouchlab.reports.notebook.view import frame_of, view
from retouchlab.reports.page import figure_uri
from retouchlab.reports.training import tables
from retouchlab.reports.training.plots import scatter_figure
from retouchlab_metric.regression.evaluation import Evaluation
from retouchlab_metric.regression.training import Training


def training_view(training: Training) -> str:
    """The held-out predictions, their accuracy and the baselines."""
    scatter = scatter_figure(
        "held out", training.pairs.table["rating"], training.result.predictions, training.pairs.scale
    )
    own = view(
        training.headline,
        [training.curve.verdict],
        warnings=training.notes,
        pictures={"Held-out predictions against ratings": figure_uri(scatter)},
        tables={
            "Accuracy": frame_of(tables.figures_table(training)),
            "Baselines": frame_of(tables.baselines_table(training)),
        },
    )
    return own + (evaluation_view(training.comparison) if training.comparison else "")


def evaluation_view(evaluation: Evaluation) -> str:
    """The models side by side."""
    ratings, scale = evaluation.pairs.table.loc[evaluation.unseen, "rating"], evaluation.pairs.scale
    scatters = {
        f"{name}: predictions against ratings": figure_uri(
            scatter_figure(f"model {name}", ratings, result.predictions, scale)
        )
        for name, result in evaluation.results.items()
    }
    shown = {"Accuracy": frame_of(tables.evaluation_table(evaluation))}
    return view(evaluation.headline, warnings=evaluation.notes, pictures=scatters, tables=shown)
