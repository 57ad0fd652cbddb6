"""A comparison as rows of formatted cells, the same in the terminal, a notebook and the report."""

from typing import Any

import pandas as pd

from retouchlab.reports.rows import Rows
from retouchlab_analysis.comparisons.findings import Findings
from retouchlab_analysis.comparisons.phrases import degrees, number, p_value


def comparison_tables(comparison: Findings, most_rows: int) -> dict[str, Rows]:
    """Every table that applies, by its title. One that is cut to `most_rows` says so there."""
    tables = {"Type III tests": _tests(comparison.tests)}
    if len(comparison.trends):
        tables["Slopes, in points a unit"] = _slopes(comparison.trends)
    averaged = comparison.by if len(comparison.marginal_means) else ()
    families = {f" by {name}": (comparison.means_of(name), comparison.effects_of(name)) for name in averaged}
    if len(comparison.means):
        trend = next((name for name in comparison.by if comparison.is_trend(name)), None)
        families[" of the cells" if averaged else f" at the average {trend}" if trend else ""] = (
            comparison.means,
            comparison.contrasts,
        )
    for what, (means, contrasts) in families.items():
        tables[f"Means{what}{_cut(means, 'highest', most_rows)}"] = _means(_top(means, "estimate", most_rows))
        contrasts = contrasts.assign(size=contrasts["t"].abs())
        title = f"Differences{what}{_cut(contrasts, 'clearest', most_rows)}"
        tables[title] = _contrasts(_top(contrasts, "size", most_rows))
    if len(comparison.variances):
        tables["Variance components of the model"] = _variances(comparison.variances)
    return tables


def _top(table: pd.DataFrame, column: str, most: int) -> pd.DataFrame:
    return table if len(table) <= most else table.nlargest(most, column)


def _cut(table: pd.DataFrame, which: str, most: int) -> str:
    return f" (the {most} {which} of {len(table):,})" if len(table) > most else ""


def _span(low: float, high: float, precision: float = 1) -> str:
    return f"{number(low, precision)} to {number(high, precision)}"


def _tests(tests: pd.DataFrame) -> Rows:
    rows = [(t.term, f"{t.F:.2f}", str(t.df1), degrees(t.df2), p_value(t.p)) for t in tests.itertuples()]
    return Rows(("Term", "F", "df", "Error df", "p"), rows)


def _means(means: pd.DataFrame) -> Rows:
    counts = means.filter(["items", "observers", "ratings"]).map("{:,}".format)
    rows = [
        (m.level, number(m.estimate, m.se), _span(m.low, m.high, m.se), number(m.se, m.se), *counted)
        for m, counted in zip(means.itertuples(), counts.to_numpy(), strict=True)
    ]
    return Rows(("Level", "Mean", "95% interval", "SE", *counts.columns.str.capitalize()), rows)


def _effects(table: pd.DataFrame, headings: tuple[str, str], names: list[str]) -> Rows:
    tests = {"p": "p"} | ({"p_holm": "Holm's p"} if len(table) > 1 else {})
    tests |= {"p_equivalence": "Equivalence p"} if "p_equivalence" in table else {}
    rows = [
        (name, *_size(row), *(p_value(getattr(row, column)) for column in tests))
        for name, row in zip(names, table.itertuples(), strict=True)
    ]
    return Rows((*headings, "95% interval", "d", "Its interval", "df", *tests.values()), rows)


def _size(row: Any) -> tuple[str, ...]:
    raw = number(row.estimate, row.se), _span(row.low, row.high, row.se)
    return *raw, number(row.d), _span(row.d_low, row.d_high), degrees(row.df)


def _contrasts(contrasts: pd.DataFrame) -> Rows:
    return _effects(contrasts, ("Pair", "Difference"), [f"{row.a} − {row.b}" for row in contrasts.itertuples()])


def _slopes(trends: pd.DataFrame) -> Rows:
    names = [row.term if pd.isna(row.level) else f"{row.term}, for {row.level}" for row in trends.itertuples()]
    return _effects(trends, ("Trend", "Slope"), names)


def _variances(variances: pd.DataFrame) -> Rows:
    rows = []
    for part in variances.itertuples():
        precision = min(part.high / 10, 0.005)
        size = number(part.variance, precision), _span(part.low, part.high, precision)
        rows.append((part.term, part.meaning, *size, f"{part.share:.0%}"))
    return Rows(("Term", "Meaning", "Variance", "95% interval", "Share"), rows, text_columns=2)
