"""An analysis as rows of formatted cells, the same in the terminal and in the report."""

from dataclasses import asdict

import pandas as pd

from retouchlab.reports.rows import Rows
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_analysis.results.session_effects import EFFECTS
from retouchlab_analysis.screening.rules import RULES

_MEANINGS = {
    "ICC(1,1)": "One rating; observers differ from item to item",
    "ICC(2,1)": "One rating; absolute agreement",
    "ICC(3,1)": "One rating; observers' biases forgiven",
    "ICC(1,k)": "An item's mean; observers differ from item to item",
    "ICC(2,k)": "An item's mean; absolute agreement",
    "ICC(3,k)": "An item's mean; observers' biases forgiven",
    "alpha_nominal": "One rating; only the same answer agrees",
    "alpha_ordinal": "One rating; answers are ranks",
    "alpha_interval": "One rating; answers are distances",
    "split_half": "An item's mean; random halves of its observers",
}


def _number(value: float | None, digits: int = 3) -> str:
    return "" if value is None or pd.isna(value) else f"{value:,.{digits}f}"


def _interval(low: float, high: float, digits: int = 3) -> str:
    return "" if pd.isna(low) else f"{low:,.{digits}f} to {high:,.{digits}f}"


def _p(value: float) -> str:
    return "" if pd.isna(value) else "< 0.001" if value < 0.001 else f"{value:.3f}"


def reliability_rows(analysis: Analysis) -> Rows:
    """Each reliability figure, with its F test where it has one."""
    rows = []
    for name, row in analysis.reliability.to_dict("index").items():
        size = "∞" if row["F"] > 1e12 else f"{row['F']:,.1f}"
        test = "" if pd.isna(row["F"]) else f"F({row['df1']:.0f}, {row['df2']:.0f}) = {size}"
        figures = _number(row["value"]), _interval(row["low"], row["high"]), test, _p(row["p"])
        rows.append((name, row["mcgraw_wong"], _MEANINGS[name], *figures))
    return Rows(("Figure", "McGraw, Wong", "Reliability of", "Value", "95% interval", "Test", "p"), rows, 3)


def variance_rows(analysis: Analysis) -> Rows:
    """The crossed variance components."""
    parts = asdict(analysis.variance) if analysis.variance else {}
    rows = [
        (name.capitalize(), f"{value:.4g}", f"{value**0.5:.3g}", f"{value / sum(parts.values()):.0%}")
        for name, value in parts.items()
    ]
    return Rows(("Source", "Variance", "Deviation", "Share"), rows)


def rule_rows(analysis: Analysis) -> Rows:
    """Each screening rule: what it asks, what is done about it, and how many it catches."""
    screening, rows = analysis.screening, []
    for name, rule in RULES.items():
        action = "Excludes" if name in screening.applied else "Reports"
        if name in screening.unsupported:
            rows.append((rule.title, f"Not judged. {screening.unsupported[name]}", "", ""))
        else:
            rows.append(
                (rule.title, f"Observers who {screening.wording[name]}.", action, f"{len(screening.caught[name]):,}")
            )
    return Rows(("Rule", "Catches", "Action", "Caught"), rows, 3)


def sensitivity_rows(analysis: Analysis) -> Rows:
    """The results under each screening."""
    rows = [
        (
            f"{name} (used)" if name == analysis.screening.screen else name,
            f"{row['excluded']:,} ({row['share']:.1%})",
            _number(row["value"]),
            _interval(row["low"], row["high"]),
            _number(row["largest_shift"], 2),
        )
        for name, row in analysis.sensitivity.to_dict("index").items()
    ]
    return Rows(("Screening", "Excluded", "ICC(1,k)", "95% interval", "Largest shift of a mean"), rows)


def verdict_rows(analysis: Analysis, most: int) -> Rows:
    """The excluded observers and then the flagged ones, each with reasons."""
    judged = analysis.observers.query("verdict != 'kept'").sort_values("verdict", kind="stable").head(most)
    rows = [(str(who), row["verdict"], row["reasons"]) for who, row in judged.to_dict("index").items()]
    return Rows(("Observer", "Verdict", "Reasons"), rows, 3)


def effect_rows(analysis: Analysis) -> Rows:
    """Drift and toggling."""
    rows = [
        (EFFECTS[name], f"{row['value']:+.3f}", _interval(row["low"], row["high"]), _p(row["p"]))
        for name, row in analysis.effects.to_dict("index").items()
    ]
    return Rows(("Change in", "Scale points", "95% interval", "p"), rows)


def score_rows(analysis: Analysis, most: int) -> Rows:
    """Items from the highest mean down."""
    rows = [
        (
            str(item),
            f"{row['n']:,}",
            _number(row["mean"], 2),
            _interval(row["mean_low"], row["mean_high"], 2),
            _number(row["score"], 2),
            _interval(row["low"], row["high"], 2),
            _number(row["p910"], 2),
        )
        for item, row in analysis.scores.nlargest(most, "mean").to_dict("index").items()
    ]
    return Rows(("Item", "Ratings", "Mean", "95% interval", "Score", "95% interval", "P.910"), rows)


def absences(analysis: Analysis, names: set[str] | None = None) -> list[str]:
    """Why figures are absent, each reason once."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in analysis.unavailable.items():
        if names is None or name in names:
            by_reason.setdefault(reason, []).append(name)
    return [f"No figure for {', '.join(absent)}. {reason}" for reason, absent in by_reason.items()]
