"""A plan for power as rows of formatted cells, the same in the terminal, a notebook and the report."""

from retouchlab.reports.rows import Rows
from retouchlab_analysis.planning.power_plan import PowerPlan, percent


def size_rows(plan: PowerPlan) -> Rows:
    """The studies that would do."""
    headings = ("Items", "Per observer", "Observers", "Analysed", "Power", "Hours", "Cost")
    rows = [
        (
            *((f"{size.items:,}", f"{size.per_observer:,}") if size.items else ()),
            *(f"{size.observers:,}", f"{size.analysed:,}", percent(size.power)),
            *(f"{size.hours:,.1f}", f"{size.cost:,.2f}"),
        )
        for size in plan.alternatives
    ]
    return Rows(headings[-len(rows[0]) :], rows, text_columns=0)
