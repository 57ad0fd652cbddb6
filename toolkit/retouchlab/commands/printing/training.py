"""A training or an evaluation in the terminal."""

from retouchlab.commands.terminal import say, show_table
from retouchlab.reports.training import tables
from retouchlab_metric.regression.evaluation import Evaluation
from retouchlab_metric.regression.training import Training


def show_training(training: Training) -> None:
    """The main tables, in the terminal."""
    say(training.headline, bold=True)
    say(f"Validated by {training.folds.description}, with every choice made inside each training set.")
    if None in training.validation.grid.gammas:
        say(f"On all pairs, the search chose {tables.choice_of(training, training.validation.setting)}.")
    show_table(*tables.figures_table(training))
    show_table(*tables.baselines_table(training))
    if off := [row for row in training.edit_errors if row.error.low > 0 or row.error.high < 0]:
        show_table(*tables.edit_errors_table(off))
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
