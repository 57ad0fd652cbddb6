"""The plots of a comparison."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from retouchlab.reports.figures import described
from retouchlab.reports.style import BLUE, COLOURS, GREY, INK, new_figure, shortened, styled
from retouchlab_analysis.comparisons import Comparison
from retouchlab_analysis.comparisons.findings import Findings

_MOST_IN_GIVEN_ORDER = 12
_MOST_LINES = 40
_MOST_PAIRS = 21
_MOST_DOTS = 10_000


@styled
def comparison_plots(comparison: Comparison) -> dict[str, Figure]:
    """Each plot by its caption. The first shows the conditions with their items."""
    trends = [name for name in comparison.by if comparison.is_trend(name)]
    plots = [_trend(comparison, name) for name in trends] or [_conditions(comparison)]
    if 0 < len(comparison.contrasts) <= _MOST_PAIRS and (len(comparison.contrasts) > 1 or comparison.smallest_effect):
        plots.append(differences_plot(comparison))
    return dict(plots)


def _conditions(comparison: Comparison) -> tuple[str, Figure]:
    by, means = list(comparison.by), comparison.means
    cells = comparison.ratings.groupby(by[::-1], observed=True)  # In the order of the means.
    keys = cells.size().index.to_frame(index=False)[by]
    few = len(means) <= _MOST_IN_GIVEN_ORDER
    order = keys.sort_values(by).index if few else means.sort_values("estimate", ascending=False).index
    rows = np.argsort(order)
    colours = np.take(COLOURS, keys[by[1]].cat.codes, mode="wrap") if len(by) > 1 else np.full(len(means), BLUE)
    dots = _item_means(comparison, comparison.ratings.assign(_cell=cells.ngroup()), ["item", "_cell"])
    heights = rows[dots["_cell"]] + np.random.default_rng(0).uniform(-0.22, 0.22, len(dots))

    figure, axes = new_figure(9, 0.9 + len(means) * (0.62 if len(means) <= 4 else 0.42 if few else 0.17))
    axes.scatter(dots["rating"], heights, c=colours[dots["_cell"]], **dot_look(len(dots) / len(means), few))
    caption = "Each condition's estimated mean with its 95% interval. Each small dot is the mean of one item's ratings."
    if len(by) == 1 and few and (link := _link(comparison, dots)):
        for _, own in dots.assign(_height=heights).sort_values("_cell").groupby(link, observed=True):
            axes.plot(own["rating"], own["_height"], color=GREY, linewidth=0.5, alpha=0.4, zorder=0)
        caption += f" Lines join the same {link}."
    draw_intervals(axes, means, rows, 7 if few else 3.5)
    name_rows(axes, rows, [" · ".join(key) for key in keys.to_numpy()], few)
    axes.set(xlabel="Rating", ylabel=" · ".join(by))
    items = dots.assign(level=means["level"].to_numpy()[dots["_cell"]]).drop(columns="_cell").sort_index()
    numbers = pd.concat([means[["level", "estimate", "low", "high"]], items], ignore_index=True)
    caption += " Intervals may overlap although their difference is clear."
    return caption, described(figure, "conditions", numbers)


def _link(comparison: Comparison, dots: pd.DataFrame) -> str | None:
    """The column, if any, of which there are a few with one dot in each of several conditions."""
    for name in filter(None, ("item", comparison.content)):
        if dots[name].nunique() <= min(_MOST_LINES, len(dots) - 1) and not dots.duplicated([name, "_cell"]).any():
            return name
    return None


def _trend(comparison: Comparison, name: str) -> tuple[str, Figure]:
    others = [other for other in comparison.by if not comparison.is_trend(other)]
    of_observers = comparison.varies[name]["observers"] == "between"
    unit = "observer" if of_observers else "item"
    dots = _item_means(comparison, comparison.ratings, [unit, name, *others])
    curves = comparison.curves[comparison.curves["term"] == name]
    lines = list(curves.groupby("level", sort=False, dropna=False))
    figure, axes = new_figure(9, 4)
    for place, (level, curve) in enumerate(lines):
        colour = COLOURS[place % len(COLOURS)]
        own = dots[dots[others[0]] == level] if others else dots
        beside = (place - (len(lines) - 1) / 2) / max(len(lines), 3) * 0.03 * np.ptp(dots[name])
        axes.scatter(own[name] + beside, own["rating"], color=colour, **dot_look(len(dots) / 4, large=True))
        axes.fill_between(curve["value"], curve["low"], curve["high"], color=colour, alpha=0.15, linewidth=0)
        axes.plot(curve["value"], curve["estimate"], color=colour, linewidth=2)
    if others and len(lines) <= len(COLOURS):
        figure.legend(axes.lines, [shortened(level) for level, _ in lines], title=others[0], loc="outside right upper")
    axes.set(xlabel=name, ylabel="Rating")
    return (
        f"The fitted trend in {name} with its 95% band. Each dot is the mean of one {unit}'s ratings. "
        "If the dots follow a curve, a straight line understates the effect."
    ), described(figure, f"trend {name}", pd.concat([curves, dots.sort_index()], ignore_index=True))


@styled
def differences_plot(comparison: Findings, of: str = "rating") -> tuple[str, Figure]:
    """Each contrast, with its caption."""
    contrasts, bound = comparison.contrasts, comparison.smallest_effect
    rows = np.arange(len(contrasts))
    figure, axes = new_figure(9, 0.9 + 0.24 * len(rows))
    axes.axvline(0, color=GREY, linewidth=0.8)
    caption = "Each difference with its 95% interval, which is not corrected for the number of pairs."
    if bound:
        axes.axvspan(-bound, bound, color=BLUE, alpha=0.1, linewidth=0)
        axes.hlines(rows, contrasts["low_90"], contrasts["high_90"], color=INK, linewidth=3.5)
        caption += f" Where the thick 90% interval lies inside the band of ±{bound:g}, equivalence is shown."
    draw_intervals(axes, contrasts, rows, 6)
    name_rows(axes, rows, [f"{shortened(pair.a)} − {shortened(pair.b)}" for pair in contrasts.itertuples()], large=True)
    axes.set(xlabel=f"Difference in {of}")
    return caption, described(figure, "differences", contrasts)


def _item_means(comparison: Comparison, ratings: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    keys = [*keys, comparison.content] if comparison.content and "item" in keys else keys
    dots = ratings.groupby(keys, observed=True, as_index=False)["rating"].mean()
    return dots.sample(min(len(dots), _MOST_DOTS), random_state=0)


def dot_look(count: float, large: bool) -> dict[str, float]:
    """The more dots, the fainter."""
    return {"s": 18 if large else 5, "alpha": float(np.clip(4 / np.sqrt(count), 0.15, 0.6)), "linewidths": 0}


def draw_intervals(axes: Axes, table: pd.DataFrame, rows: np.ndarray, size: float) -> None:
    """Each estimate with its interval, on its row."""
    axes.hlines(rows, table["low"], table["high"], color=INK, linewidth=size / 4)
    axes.plot(table["estimate"], rows, "o", color=INK, markersize=size, markeredgecolor="white", markeredgewidth=0.6)


def name_rows(axes: Axes, rows: np.ndarray, names: list[str], large: bool) -> None:
    """Label the rows, from the top down."""
    axes.set_yticks(rows, [shortened(name, 64) for name in names], fontsize=None if large else 7.5)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.grid(axis="x", color=GREY, alpha=0.15)
