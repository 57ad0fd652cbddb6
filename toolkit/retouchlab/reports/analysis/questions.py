"""Several questions' analyses, side by side."""

from collections.abc import Mapping

import pandas as pd

from retouchlab.reports.rows import Rows
from retouchlab_analysis import Analysis


def side_by_side(questions: Mapping[str, Analysis]) -> pd.DataFrame:
    """A row for each question."""
    rows = {
        name: {
            "items": each.n_items,
            "observers": each.n_observers,
            "ratings": each.n_ratings,
            "excluded": len(each.excluded),
            "mean": each.kept["rating"].mean(),
            "figure": each.headline.name,
            "value": each.headline.value,
            "low": each.headline.low,
            "high": each.headline.high,
            "alpha_interval": each.reliability["value"].get("alpha_interval"),
        }
        for name, each in questions.items()
    }
    figures = dict.fromkeys(["value", "low", "high", "alpha_interval"], float)
    return pd.DataFrame.from_dict(rows, "index").astype(figures).rename_axis("question")


def question_rows(questions: Mapping[str, Analysis]) -> Rows:
    """The same, formatted."""
    rows = [
        (
            name,
            "none" if pd.isna(row["value"]) else f"{row['figure']} = {row['value']:.3f}",
            "" if pd.isna(row["low"]) else f"{row['low']:.3f} to {row['high']:.3f}",
            "" if pd.isna(row["alpha_interval"]) else f"{row['alpha_interval']:.3f}",
            *(f"{row[count]:,}" for count in ("items", "observers", "excluded", "ratings")),
        )
        for name, row in side_by_side(questions).to_dict("index").items()
    ]
    return Rows(("Question", "Reliability", "95% interval", "Alpha", "Items", "Observers", "Excluded", "Ratings"), rows)
