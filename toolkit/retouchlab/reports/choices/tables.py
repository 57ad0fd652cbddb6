"""Scaled choices as rows of formatted cells, the same in the terminal, a notebook and the report."""

from typing import Any

import pandas as pd

from retouchlab.reports.rows import Rows
from retouchlab_analysis.choices import ChoiceAnalysis
from retouchlab_analysis.comparisons.phrases import number, p_value


def choice_tables(found: ChoiceAnalysis, most_rows: int) -> dict[str, Rows]:
    """Every table that has rows, by its title. One that is cut to `most_rows` says so there."""
    overall = "Overall scores" if len(found.separate_scores) else "Scores"
    judged = found.observers[found.observers["verdict"] != "kept"].sort_values("verdict", kind="stable")
    wanted = {
        f"{overall}, in JOD units": (_scores, found.scores),
        "Differences, the clearest first": (_differences, found.overall_differences.sort_values("p")),
        "Scores on the separate scales, in JOD units": (_scores, found.separate_scores),
        "Excluded and flagged observers": (_observers, judged),
        "Trials that were left out": (_left_out, pd.DataFrame(map(vars, found.left_out))),
    }
    return {
        title + (f" (the first {most_rows} of {len(table):,})" if len(table) > most_rows else ""): show(
            table[:most_rows]
        )
        for title, (show, table) in wanted.items()
        if len(table)
    }


def _span(row: Any) -> str:
    return f"{number(row.low, row.high - row.low)} to {number(row.high, row.high - row.low)}"


def _scores(scores: pd.DataFrame) -> Rows:
    names = {"jod_scale": "Scale", "Index": "Item"} if "jod_scale" in scores else {"Index": "Item"}
    rows = [
        (
            *(getattr(row, name) for name in names),
            *(number(row.score, row.high - row.low), _span(row), number(row.se, row.se)),
            *(f"{row.wins:,} of {row.choices:,}", f"{row.observers:,}"),
        )
        for row in scores.itertuples()
    ]
    return Rows((*names.values(), "Score", "95% interval", "SE", "Chosen", "Observers"), rows, len(names))


def _differences(differences: pd.DataFrame) -> Rows:
    rows = [
        (
            f"{row.a} − {row.b}",
            number(row.estimate),
            _span(row),
            f"{row.preference:.0%}",
            *map(p_value, (row.p, row.p_holm)),
        )
        for row in differences.itertuples()
    ]
    return Rows(("Pair", "Difference", "95% interval", "Preference", "p", "Holm's p"), rows)


def _observers(observers: pd.DataFrame) -> Rows:
    rows = [(str(row.Index), row.verdict, row.reasons, f"{row.n:,}") for row in observers.itertuples()]
    return Rows(("Observer", "Verdict", "Why", "Choices"), rows, text_columns=3)


def _left_out(omissions: pd.DataFrame) -> Rows:
    rows = [(f"Those {row.reason}", f"{row.entries:,}", f"{row.observers:,}") for row in omissions.itertuples()]
    return Rows(("Trials", "Number", "Observers lost"), rows)
