"""The plots of an outcome."""

import numpy as np
from matplotlib.figure import Figure

from retouchlab.reports.comparison.plots import differences_plot, dot_look, draw_intervals, name_rows
from retouchlab.reports.figures import described
from retouchlab.reports.style import BLUE, new_figure, styled
from retouchlab_analysis.outcomes import Outcome

_MOST_PAIRS = 21


@styled
def outcome_plots(outcome: Outcome) -> dict[str, Figure]:
    """Each plot by its caption. The first shows the arms with their observers."""
    plots = [_arms(outcome)]
    if len(outcome.contrasts) <= _MOST_PAIRS and (len(outcome.contrasts) > 1 or outcome.smallest_effect):
        caption, figure = differences_plot(outcome, outcome.name)
        plots.append((caption, described(figure, f"outcome {outcome.name} differences", outcome.contrasts)))
    return dict(plots)


def _arms(outcome: Outcome) -> tuple[str, Figure]:
    scores, means = outcome.ratings, outcome.means
    rows = np.arange(len(means))
    heights = scores["arm"].cat.codes + np.random.default_rng(0).uniform(-0.28, 0.28, len(scores))
    figure, axes = new_figure(9, 0.9 + len(rows) * (0.7 if len(rows) <= 6 else 0.35))
    axes.scatter(scores["rating"], heights, color=BLUE, **dot_look(len(scores) / len(rows) * 2, large=True))
    draw_intervals(axes, means, rows, 7)
    name_rows(axes, rows, list(means["level"]), large=True)
    axes.set(xlabel=outcome.name, ylabel="Arm")
    # The counts are all that the dots show, and name nobody.
    counts = scores.groupby(["arm", "rating"], observed=True).size().rename("observers").reset_index()
    numbers = means[["level", "estimate", "low", "high"]].merge(
        counts.astype({"arm": str}), left_on="level", right_on="arm"
    )
    caption = (
        f"Each arm's {'adjusted ' if outcome.earlier else ''}mean with its 95% interval. Each small dot is one "
        "observer's score. Intervals may overlap although their difference is clear."
    )
    numbers = numbers.drop(columns="arm").rename(columns={"rating": "score"})
    return caption, described(figure, f"outcome {outcome.name}", numbers)
