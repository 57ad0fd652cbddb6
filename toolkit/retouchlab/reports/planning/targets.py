"""The figure of a plan for reliability."""

from matplotlib.figure import Figure

from retouchlab.reports.figures import described
from retouchlab.reports.style import BLUE, INK, new_figure, styled
from retouchlab_analysis import Plan


@styled
def targets_figure(plan: Plan) -> Figure:
    """What each level of reliability costs."""
    figure, axes = new_figure()
    targets = plan.table()
    is_dearest = plan.cost > targets["cost"].max() / 2
    axes.plot(targets["cost"], targets["reliability"], "o-", color=BLUE)
    axes.plot(plan.cost, plan.reliability, "o", color=INK, markersize=9)
    label = f"This plan: {plan.observers:,} observers"
    axes.annotate(
        label,
        (plan.cost, plan.reliability),
        (-6, -16) if is_dearest else (8, -12),
        textcoords="offset points",
        ha="right" if is_dearest else "left",
    )
    axes.set(xlabel="Cost", ylabel="Expected ICC(1,k)", xlim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return described(figure, "targets", targets)
