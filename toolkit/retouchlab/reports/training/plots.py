"""The figures of the training report."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from retouchlab.reports.figures import described
from retouchlab.reports.style import BLUE, GREY, ORANGE, new_figure, styled
from retouchlab.reports.training.tables import PAPER_SUBSETS
from retouchlab_metric.regression.learning_curve import LearningCurve


@styled
def scatter_figure(name: str, ratings: pd.Series, predictions: np.ndarray, scale: tuple[float, float] | None) -> Figure:
    """Predictions against ratings, as in the paper's third figure."""
    figure, axes = new_figure(5, 4.2)
    ends = np.r_[ratings, predictions, scale or ()]
    limits = np.array([ends.min(), ends.max()]) + np.ptp(ends) * np.array([-0.03, 0.03])
    axes.plot(limits, limits, color=GREY, linewidth=1)
    size = float(np.clip(6000 / len(ratings), 4, 30))
    axes.scatter(ratings, predictions, s=size, color=BLUE, alpha=0.6, linewidths=0)
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel="Mean rating", ylabel="Predicted rating")
    numbers = pd.DataFrame({"rating": ratings, "prediction": predictions}).rename_axis("item")
    return described(figure, name, numbers)


@styled
def curve_figure(curve: LearningCurve, ceiling: float | None) -> Figure:
    """R against the number of training pairs."""
    figure, axes = new_figure(5, 4.2)
    values, low, high = np.transpose(curve.pearson)
    axes.fill_between(curve.sizes, low, high, color=BLUE, alpha=0.15, linewidth=0, label="95% interval")
    axes.plot(curve.sizes, values, "o-", color=BLUE, label="Held-out R")
    if ceiling is not None:
        axes.axhline(ceiling, color=ORANGE, linestyle="--", label="Ceiling set by the ratings' noise")
    axes.set(xscale="log", xlabel="Training pairs", ylabel="Pearson's R", ylim=(min(0, low.min()), 1.02))
    axes.set_xticks(curve.sizes, [f"{size:,}" for size in curve.sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.legend()
    numbers = {"pairs": curve.sizes, "pearson": values, "low": low, "high": high, "ceiling": ceiling}
    return described(figure, "learning curve", pd.DataFrame(numbers))


@styled
def subsets_figure(subsets: pd.DataFrame) -> Figure:
    """Every subset's R by its size."""
    figure, axes = new_figure(10, 3.8)
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(subsets))
    axes.scatter(subsets["size"] + jitter, subsets["pearson"], s=10, color=GREY, alpha=0.6, lw=0, label="A subset")
    axes.plot(subsets.groupby("size")["pearson"].max(), "o-", color=BLUE, label="The best of each size")
    axes.plot(list(PAPER_SUBSETS), list(PAPER_SUBSETS.values()), "D", color=ORANGE, label="The paper's, on its pairs")
    axes.set(xlabel="Number of statistics", ylabel="Pearson's R", xticks=subsets["size"].unique())
    axes.legend()
    return described(figure, "subsets", subsets)
