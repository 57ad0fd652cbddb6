"""An outcome as rows of formatted cells, the same in the terminal, a notebook and the report."""

import pandas as pd

from retouchlab.reports.comparison.tables import comparison_tables
from retouchlab.reports.rows import Rows
from retouchlab_analysis.comparisons.phrases import number
from retouchlab_analysis.outcomes import Outcome
from retouchlab_analysis.outcomes.scales import Consistency


def outcome_tables(outcome: Outcome, most_rows: int) -> dict[str, Rows]:
    """Every table that applies, by its title."""
    adjusted = "Adjusted means" if outcome.earlier else "Means"
    tables = {
        title.replace("Type III tests", "Test").replace("Means", adjusted): table
        for title, table in comparison_tables(outcome, most_rows).items()
    }
    tables |= {"Scores as given: mean (SD)": _plain(outcome), "Observers": _flow(outcome.flow)}
    if scale := outcome.scale:
        alpha = f"{number(scale.alpha)} ({number(scale.low)} to {number(scale.high)})"
        tables[f"The grid's rows: alpha = {alpha}"] = _rows(scale)
    return tables


def _plain(outcome: Outcome) -> Rows:
    times = ({"before_": "Before"} if outcome.earlier else {}) | {"": "After"}
    rows = [
        (arm["level"], *(f"{number(arm[f'{time}mean'])} ({number(arm[f'{time}sd'])})" for time in times))
        for arm in outcome.means.to_dict("records")
    ]
    return Rows(("Arm", *times.values()), rows)


def _flow(flow: pd.DataFrame) -> Rows:
    rows = [(arm, *map("{:,}".format, counts)) for arm, *counts in flow.itertuples()]
    return Rows(("Arm", *flow.columns.str.capitalize()), rows)


def _rows(scale: Consistency) -> Rows:
    rows = [
        (
            f"{row.row} (reversed)" if row.reversed else row.row,
            f"{row.n:,}",
            *("" if pd.isna(value) else number(value) for value in (row.mean, row.r_with_rest, row.alpha_without)),
        )
        for row in scale.rows.itertuples()
    ]
    return Rows(("Row", "Answers", "Mean", "r with the rest", "Alpha without it"), rows)
