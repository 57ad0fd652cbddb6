"""Several questions' analyses, side by side."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from retouchlab.reports.rows import Rows
from retouchlab_analysis import Analysis
from retouchlab_analysis.choices import ChoiceAnalysis

Questions = Mapping[str, Analysis | ChoiceAnalysis]


def side_by_side(questions: Questions) -> pd.DataFrame:
    """A row for each question."""
    rows = {
        name: {"items": each.n_items, "observers": each.n_observers}
        | (_of_choices(each) if isinstance(each, ChoiceAnalysis) else _of_ratings(each))
        for name, each in questions.items()
    }
    figures = dict.fromkeys(["value", "low", "high", "alpha_interval"], float)
    return pd.DataFrame.from_dict(rows, "index").astype(figures).rename_axis("question")


def _of_ratings(each: Analysis) -> dict[str, Any]:
    return {
        "ratings": each.n_ratings,
        "excluded": len(each.excluded),
        "mean": each.kept["rating"].mean(),
        "figure": each.headline.name,
        **{name: getattr(each.headline, name) for name in ("value", "low", "high")},
        "alpha_interval": each.reliability["value"].get("alpha_interval"),
    }


def _of_choices(each: ChoiceAnalysis) -> dict[str, Any]:
    figure = next(iter(each.reliability.values()), None)
    return {
        "ratings": each.n_choices,
        "excluded": len(each.excluded),
        "mean": None,
        "figure": "Split-half",
        **{name: figure and getattr(figure, name) for name in ("value", "low", "high")},
        "alpha_interval": None,
    }


def answers(questions: Questions) -> dict[str, str]:
    """The answer of each question that compares anything."""
    said = {
        name: each.headline if isinstance(each, ChoiceAnalysis) else each.comparison and each.comparison.answer
        for name, each in questions.items()
    }
    return {name: answer for name, answer in said.items() if answer}


def question_rows(questions: Questions) -> Rows:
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
