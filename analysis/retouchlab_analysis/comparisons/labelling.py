"""Finding each rating's conditions, for an analysis that screens and scores before it compares."""

import pandas as pd

from retouchlab_analysis.comparisons.factors import tidy
from retouchlab_analysis.comparisons.options import CompareOptions
from retouchlab_analysis.ratings.checks import BEHAVIOUR, REQUIRED
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.names import spelt_like


def conditions_of(ratings: pd.DataFrame, observers: pd.DataFrame | None, options: CompareOptions) -> pd.DataFrame:
    """Each rating's item and the options' columns, from the ratings or else from the observers' answers."""
    table = ratings.reset_index(drop=True)
    answers = pd.DataFrame() if observers is None else observers.filter(regex="^(answer|before)_")
    found = table[["item"]]
    for name in options.columns:
        asked = (spelt_like(prefix + name, answers.columns) for prefix in ("", "answer_", "before_"))
        if name in table:
            column = table[name]
        elif answer := next((each for each in asked if each in answers), None):
            column = table["observer"].map(answers[answer]).rename(name)
        else:
            offered = [*table.columns.difference([*REQUIRED, *BEHAVIOUR, "simulated"]), *answers.columns]
            others = f"Choose from {listed(offered, 20)}." if offered else "They have none that names conditions."
            raise InputError(f"The ratings have no column '{name}'. {others}")
        found[name] = tidy(column, categorical=options.holds_labels(name), match_case=options.match_case)
    return found


def items_by_condition(ratings: pd.DataFrame, conditions: pd.DataFrame, options: CompareOptions) -> pd.Series | None:
    """New names for the items if an observer rated one under several conditions, which would pass for repeats."""
    pairs = ratings.groupby(["observer", "item"]).ngroup()
    names = [
        name for name in options.by if name not in BEHAVIOUR and conditions[name].groupby(pairs).nunique().max() > 1
    ]
    if not names:
        return None
    return ratings["item"].astype(str).str.cat(conditions[names].astype(str), sep=" / ", na_rep="")
