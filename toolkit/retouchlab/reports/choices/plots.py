"""The plots of scaled choices."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from retouchlab.reports.analysis.plots import by_verdict
from retouchlab.reports.figures import described
from retouchlab.reports.style import BLUE, GREY, INK, SKY, new_figure, shortened, styled
from retouchlab_analysis.choices import ChoiceAnalysis

_MOST_NAMED, _MOST_PANELS, _MOST_INTERVALS = 40, 24, 500
_SHOWN = ["score", "low", "high"]


@styled
def choice_plots(found: ChoiceAnalysis) -> dict[str, Figure]:
    """Each plot by its caption. The first shows the scores."""
    plots = [_overall(found)] if len(found.scores) else []
    if found.separate_scores["jod_scale"].nunique() > 1:
        plots.append(_separate(found))
    if found.observers["agreement"].notna().any():
        plots.append(_observers(found))
    return dict(plots)


def _overall(found: ChoiceAnalysis) -> tuple[str, Figure]:
    scores, separate = found.scores, found.separate_scores
    is_named = len(scores) <= _MOST_NAMED
    figure, axes = new_figure(9, 0.9 + len(scores) * (0.42 if len(scores) <= 12 else 0.2) if is_named else 4)
    _draw_scale(axes, scores)
    axes.set_xlabel("Score, in JOD units")
    caption = "Each score with its 95% interval. A difference of 1 is a 75% preference."
    numbers = scores[_SHOWN].assign(jod_scale="overall")
    if is_named and found.n_originals > 1:
        rows = scores.index.get_indexer(_labels(separate))
        heights = rows + np.random.default_rng(0).uniform(-0.22, 0.22, len(rows))
        look = {"s": 18, "alpha": float(np.clip(4 / np.sqrt(found.n_originals), 0.15, 0.6)), "linewidths": 0}
        axes.scatter(separate["score"][rows >= 0], heights[rows >= 0], color=BLUE, **look)
        caption += " Each small dot is the score on one original's own scale."
        numbers = pd.concat([numbers, separate[["score", "jod_scale"]]])
    return caption + " Intervals may overlap although their difference is clear.", described(figure, "scores", numbers)


def _separate(found: ChoiceAnalysis) -> tuple[str, Figure]:
    scales = dict(iter(found.separate_scores.groupby("jod_scale", sort=False)))
    shown = sorted(scales, key=lambda name: -len(scales[name]))[:_MOST_PANELS]
    columns = 2 if len(shown) in (2, 4) else 3
    rows, tallest = -(-len(shown) // columns), min(len(scales[shown[0]]), _MOST_NAMED)
    figure, panels = new_figure(10, 0.4 + rows * (0.7 + 0.19 * tallest), rows, columns, sharex=True, squeeze=False)
    for name, axes in zip(shown, panels.flat, strict=False):
        scores = scales[name]
        if len(found.scores):  # In one order, so that originals can be compared at a glance.
            scores = scores.iloc[np.argsort(found.scores.index.get_indexer(_labels(scores)))]
        _draw_scale(axes, scores, size=4.5, longest=22)
        axes.set_title(shortened(str(name), 34), fontweight="bold")
        axes.tick_params(labelbottom=True, labelsize=8)
    for axes in panels.flat[len(shown) :]:
        axes.remove()
    figure.supxlabel("Score, in JOD units", fontsize=9.5)
    part = f" These are {len(shown)} of the {len(scales):,}." if len(shown) < len(scales) else ""
    caption = f"The separate scales, with 95% intervals. Each has its own zero, which is its mean.{part}"
    return caption, described(
        figure, "separate scales", pd.concat(scales[name] for name in shown)[["jod_scale", *_SHOWN]]
    )


def _labels(separate: pd.DataFrame) -> pd.Series | pd.Index:
    return separate.get("condition", separate.index)


def _draw_scale(axes: Axes, scores: pd.DataFrame, size: float = 7, longest: int = 50) -> None:
    rows = np.unique(np.linspace(1, len(scores), _MOST_INTERVALS).round().astype(int))
    shown, is_named = scores.iloc[rows - 1], len(scores) <= _MOST_NAMED
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    axes.hlines(
        rows - 1, shown["low"], shown["high"], color=INK if is_named else SKY, linewidth=size / 4 if is_named else 0.8
    )
    axes.plot(shown["score"], rows - 1, "o", color=INK, markersize=size if is_named else 1.5)
    if is_named:
        axes.set_yticks(rows - 1, [shortened(name, longest) for name in shown.index])
    else:
        axes.set_ylabel("Number of items that scored higher")
    margin = max(0.6, 0.02 * len(scores))
    axes.set_ylim(len(scores) - 1 + margin, -margin)
    axes.grid(axis="x", color=GREY, alpha=0.15)


def _observers(found: ChoiceAnalysis) -> tuple[str, Figure]:
    figure = by_verdict("observers", found.observers.dropna(subset="agreement"), "first_share", "agreement")
    figure.set_size_inches(9, 3.4)
    axes = figure.axes[0]
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(xlabel="Choices of the first or left item", ylabel="Agreement with the others", xlim=(-0.03, 1.03))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return "Each observer. Agreement is about 1 for one who chooses as the others do, and 0 for random choices.", figure
