"""The figure of a plan for power."""

from matplotlib.figure import Figure

from retouchlab.reports.figures import described
from retouchlab.reports.style import GREY, INK, new_figure, styled
from retouchlab_analysis.planning.power_plan import PowerPlan

CAPTION = "Power against the observers who are left after exclusions. The dot is the study to run."


@styled
def power_figure(plan: PowerPlan) -> Figure:
    """How power grows with observers, for each number of items."""
    figure, axes = new_figure(9, 4)
    axes.axhline(plan.wanted_power, color=GREY, linewidth=0.8, linestyle="--")
    for items, curve in plan.curves.groupby("items", dropna=False):
        label = f"{items:,} items" if plan.items else None
        axes.plot(curve["analysed"], curve["power"], linewidth=2.4 if items == plan.items else 1.4, label=label)
    size = plan.suggested
    axes.plot(size.analysed, size.power, "o", color=INK, label=f"{size.analysed:,} of {size.observers:,} observers")
    axes.set(xlabel="Observers analysed", ylabel=f"Power for {plan.effect:g} points", xlim=(0, None), ylim=(0, 1.02))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:.0%}")
    figure.legend(loc="outside right upper")
    return described(figure, "power", plan.curves)
