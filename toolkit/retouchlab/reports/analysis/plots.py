"""The plots of an analysis."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from retouchlab.reports.figures import described
from retouchlab.reports.style import BLUE, GREY, INK, ORANGE, RED, SKY, plain_figure, styled
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_analysis.results.session_effects import session_progress

_VERDICTS = {"kept": (BLUE, "o"), "flagged": (ORANGE, "^"), "excluded": (RED, "X")}
_MOST_INTERVALS = 500


@styled
def analysis_plots(analysis: Analysis) -> dict[str, Figure]:
    """Every plot that these ratings support, by name."""
    observers, judged = analysis.observers, analysis.screening.caught
    has_scores = len(analysis.scores) > 0
    wanted = {
        "items": (_items, has_scores),
        "answers": (_answers, has_scores),
        "growth": (_growth, 0 < analysis.reliability["value"].get("ICC(1,1)", 0) < 1),
        "agreement": (_agreement, observers["agreement"].notna().any()),
        "paper_rule": (_paper_rule, "paper" in judged),
        "drift": (_drift, "drift" in analysis.effects.index),
    }
    return {name: draw(analysis) for name, (draw, possible) in wanted.items() if possible}


def _items(analysis: Analysis) -> Figure:
    figure, axes = plain_figure(10, 3.6)
    scores = analysis.scores.sort_values("score")
    ranks = np.unique(np.linspace(1, len(scores), _MOST_INTERVALS).round().astype(int))
    shown, few = scores.iloc[ranks - 1], len(ranks) <= 120
    axes.vlines(ranks, shown["low"], shown["high"], color=SKY, linewidth=2 if few else 0.9, label="95% interval")
    axes.plot(ranks, shown["score"], "o", color=BLUE, markersize=4 if few else 1.5, label="Score")
    axes.plot(ranks, shown["mean"], "_" if few else ".", color=INK, markersize=7 if few else 2, label="Plain mean")
    axes.set(xlabel="Items, in order of score", ylabel="Rating")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper left", markerscale=1 if few else 3)
    return described(figure, "items", scores[["score", "low", "high", "mean"]].assign(rank=np.arange(len(scores)) + 1))


def _answers(analysis: Analysis) -> Figure:
    figure, axes = plain_figure()
    shares = analysis.kept["rating"].value_counts(normalize=True).sort_index()
    if len(shares) <= 11:
        axes.bar(shares.index, shares, width=0.7 * np.diff(shares.index).min(initial=np.ptp(analysis.scale) or 1))
        axes.set_xticks(shares.index)
    else:
        axes.hist(shares.index, bins=20, weights=shares, edgecolor="white")
    axes.set(xlabel="Answer", ylabel="Share of ratings")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return described(figure, "answers", shares.to_frame("share"))


def _growth(analysis: Analysis) -> Figure:
    figure, axes = plain_figure()
    single, now = analysis.reliability.loc["ICC(1,1)"], analysis.ratings_per_item
    k = np.geomspace(1, max(2 * now, 10), 200)

    def stepped_up(icc: float, ratings: np.ndarray | float) -> np.ndarray | float:
        return ratings * icc / (1 + (ratings - 1) * icc)

    low, high = stepped_up(max(single["low"], 0), k), stepped_up(single["high"], k)
    axes.fill_between(k, low, high, color=SKY, alpha=0.4, linewidth=0, label="95% interval")
    axes.plot(k, stepped_up(single["value"], k), color=BLUE)
    axes.plot(now, stepped_up(single["value"], now), "o", color=INK, label="These ratings")
    axes.set(xlabel="Ratings an item", ylabel="ICC(1,k)", ylim=(0, 1.03), xscale="log" if now > 200 else "linear")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.legend(loc="lower right")
    numbers = {"ratings_per_item": k, "reliability": stepped_up(single["value"], k), "low": low, "high": high}
    return described(figure, "growth", pd.DataFrame(numbers))


def by_verdict(name: str, observers: pd.DataFrame, across: str, up: str) -> Figure:
    """Observers as points, marked by whether they were kept."""
    figure, axes = plain_figure()
    size = 28 if len(observers) < 150 else 12 if len(observers) < 1000 else 5
    for verdict, (colour, marker) in _VERDICTS.items():
        if len(group := observers[observers["verdict"] == verdict]):
            label = f"{verdict.capitalize()} ({len(group):,})"
            axes.scatter(group[across], group[up], size, colour, marker=marker, alpha=0.75, linewidths=0, label=label)
    figure.legend(loc="upper right", borderaxespad=0, ncols=3, handletextpad=0.1, markerscale=(28 / size) ** 0.5)
    return described(figure, name, observers[[across, up, "verdict"]])


def _agreement(analysis: Analysis) -> Figure:
    figure = by_verdict("agreement", analysis.observers, "bias", "agreement")
    axes = figure.axes[0]
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(xlabel="Bias, in scale points", ylabel="Correlation with the others")
    return figure


def _paper_rule(analysis: Analysis) -> Figure:
    figure = by_verdict("paper rule", analysis.observers, "single_toggle_share", "repeat_deviation")
    axes, limits = figure.axes[0], analysis.screening.thresholds
    axes.axvline(limits.single_toggle_share, color=GREY, linewidth=0.8, linestyle="--")
    axes.axhline(limits.repeat_deviation * np.ptp(analysis.scale), color=GREY, linewidth=0.8, linestyle="--")
    axes.set(xlabel="Trials with one toggle at most", ylabel="Deviation on repeats", xlim=(-0.03, 1.03))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _drift(analysis: Analysis) -> Figure:
    figure, axes = plain_figure(10, 2.6)
    kept = analysis.kept.dropna(subset="trial")
    offsets = kept["rating"] - kept.groupby("item")["rating"].transform("mean")
    offsets -= offsets.groupby(kept["observer"]).transform("mean")
    tenths = offsets.groupby(np.minimum(session_progress(kept) * 10 // 1, 9)).agg(["mean", "sem"])
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.errorbar((tenths.index + 0.5) / 10, tenths["mean"], 1.96 * tenths["sem"], fmt="o", color=BLUE, ecolor=SKY)
    axes.set(xlabel="Progress through the session", ylabel="Rating less the expected", xlim=(0, 1))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return described(figure, "drift", tenths.set_axis((tenths.index + 0.5) / 10).rename_axis("progress"))
