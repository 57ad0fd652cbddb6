"""The tables of a training or an evaluation as formatted text, for the report and the terminal alike."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from retouchlab_inputs.errors import counted
from retouchlab_metric.edits.vocabulary import KINDS
from retouchlab_metric.regression.accuracy import Estimate, Performance
from retouchlab_metric.regression.edit_errors import EditError
from retouchlab_metric.regression.evaluation import Evaluation
from retouchlab_metric.regression.rated_pairs import Link
from retouchlab_metric.regression.solver.svr import SVRSetting
from retouchlab_metric.regression.training import Training

FIGURE_NAMES = {
    "pearson": "Pearson's R",
    "spearman": "Spearman's ρ",
    "mae": "Mean absolute error",
    "median_error": "Median absolute error",
    "sd_error": "Deviation of the absolute error",
    "max_error": "Largest absolute error",
    "under_0.5": "Errors under 0.5",
    "under_0.75": "Errors under 0.75",
    "under_1.0": "Errors under 1.0",
}
BASELINE_NAMES = {
    "paper": "The paper's eight statistics",
    "extended": "The extended statistics",
    "linear": "Linear SVR",
    "network": "DINOv2's distances, linear SVR",
    "ssim": "Plain SSIM, mean and deviation",
    "mse": "Mean squared error",
    "texture": "Texture change by band",
}
GROUP_NAMES = {
    "paper": "the paper's statistics",
    "extended": "the extended additions",
    "network": "the network's distances",
    "edits": "named edits",
    "other": "your other columns",
}

# Kee and Farid's own results, on their 468 pairs and their scale of 1 to 5.
PAPER_FIGURES = {
    "pearson": 0.80,
    "mae": 0.30,
    "median_error": 0.24,
    "sd_error": 0.24,
    "max_error": 1.19,
    "under_0.5": 0.814,
    "under_0.75": 0.944,
    "under_1.0": 0.991,
}
PAPER_BASELINES = {"paper": 0.80, "linear": 0.72, "ssim": 0.52, "mse": 0.30}
PAPER_SUBSETS = {1: 0.58, 2: 0.69, 3: 0.76, 6: 0.80, 8: 0.80}


class TextTable(NamedTuple):
    """Headings and rows of formatted cells."""

    headings: list[str]
    rows: list[list[str]]


def figures_table(training: Training) -> TextTable:
    """Each figure beside the paper's."""
    rows = []
    for name, label in FIGURE_NAMES.items():
        style = ".1%" if name.startswith("under") else ".2f"
        rows.append([label, _interval(training.accuracy[name], style), _plain(PAPER_FIGURES.get(name), style)])
    return TextTable(["Held-out figure", "These pairs (95% interval)", "The paper's pairs"], rows)


def baselines_table(training: Training) -> TextTable:
    """The model and its baselines."""
    own = PAPER_FIGURES["pearson"] if training.features == "paper" else None
    theirs = PAPER_BASELINES if own else PAPER_BASELINES | {"linear": None}
    statistics = counted(len(training.model.statistics), "statistic")
    rows = [[f"This model ({statistics})", *_summary(training.result), "", _plain(own)]]
    for name, result in training.baselines.items():
        difference = _interval(result.difference["pearson"], "+.2f")
        rows.append([BASELINE_NAMES.get(name, name), *_summary(result), difference, _plain(theirs.get(name))])
    return TextTable(["Predictor", "R", "Spearman", "Mean error", "R less this model's", "The paper's R"], rows)


def choice_of(training: Training, setting: SVRSetting) -> str:
    """A setting's kernel and statistics, in words."""
    *groups, last = (GROUP_NAMES[group] for group in training.groups_in(setting))
    return f"a {'Gaussian' if setting.gamma else 'linear'} kernel on {', '.join(groups)}{' and ' * bool(groups)}{last}"


def choices_table(training: Training) -> TextTable:
    """How often the folds' own searches made each choice."""
    choices = Counter(choice_of(training, setting) for setting in training.validation.fold_settings)
    return TextTable(["The search chose", "Folds"], [[choice, f"{count:,}"] for choice, count in choices.most_common()])


def edit_errors_table(errors: Sequence[EditError]) -> TextTable:
    """The mean error of the pairs with each kind of edit."""
    rows = [[edit_words(row), row.verdict, f"{row.pairs:,}", _interval(row.error, "+.2f")] for row in errors]
    return TextTable(["Edit", "It is", "Pairs", "Prediction less rating (interval)"], rows)


def edit_words(row: EditError) -> str:
    """A kind of edit without its amount, such as "waist narrower"."""
    kind = KINDS[row.name]
    return (kind.more if row.sign > 0 else kind.less).split(" (")[0].replace(" {}", "")


def subsets_table(subsets: pd.DataFrame) -> TextTable:
    """The best subset of each size."""
    rows = [
        [str(best.size), best.statistics.replace(" ", ", "), _plain(best.pearson), _plain(PAPER_SUBSETS.get(best.size))]
        for best in subsets.drop_duplicates("size").itertuples()
    ]
    return TextTable(["Size", "Best subset (exploratory)", "R", "The paper's R"], rows)


def links_table(links: Sequence[Link]) -> TextTable:
    """How each source's ratings were put on the reference scale."""
    rows = [
        [
            link.source,
            str(link.shared),
            _interval(link.drift, "+.2f"),
            _plain(link.correlation),
            f"{link.slope:.2f} × rating {link.offset:+.2f}",
        ]
        for link in links
    ]
    return TextTable(["Ratings of", "Shared pairs", "Drift (95% interval)", "Agreement (R)", "Mapped to"], rows)


def evaluation_table(evaluation: Evaluation) -> TextTable:
    """Each model on the unseen pairs."""
    rows = [
        [name, *_summary(result), _plain(evaluation.coverage.get(name), ".0%")]
        for name, result in evaluation.results.items()
    ]
    return TextTable(["Model", "R", "Spearman", "Mean error", "Inside 90% intervals"], rows)


def differences_table(results: Mapping[str, Performance]) -> TextTable:
    """Each later model's paired difference from the first."""
    first, *others = results
    rows = [
        [name, *(_interval(results[name].difference[figure], "+.3f") for figure in ("pearson", "spearman", "mae"))]
        for name in others
    ]
    return TextTable([f"Less {first}", "R", "Spearman", "Mean error"], rows)


def _summary(result: Performance) -> list[str]:
    return [_interval(result.accuracy[name]) for name in ("pearson", "spearman", "mae")]


def _interval(estimate: Estimate, style: str = ".2f") -> str:
    return f"{estimate.value:{style}} ({estimate.low:{style}} to {estimate.high:{style}})"


def _plain(value: float | None, style: str = ".2f") -> str:
    return "" if value is None else f"{value:{style}}"
