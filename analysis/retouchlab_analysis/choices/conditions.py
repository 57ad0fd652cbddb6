"""The conditions of items that have names of their own, from columns such as ``first_tool`` and ``second_tool``."""

from dataclasses import replace

import pandas as pd

from retouchlab_analysis.choices.reading import Choices, described_by
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.tables import name_key

SIDES = ("first", "second")


def with_conditions(choices: Choices, by: str | None) -> Choices:
    """Give the table ``first_condition`` and ``second_condition``, from `by` or else the one description that fits."""
    table, notes = choices.table, choices.notes
    known = described_by(table.columns)
    if "content" not in table:
        refuse_options("no --content names the choices' originals", by=by)
        fitting = []
    elif by is None:
        fitting = [] if are_shared(table) else [name for name in known if _fits(table, name)]
    elif not (fitting := [name for name in known if name_key(name) == name_key(by)]):
        others = f"Give --by one of {listed(known)}." if known else "Leave --by out: the items are compared anyway."
        raise InputError(f"The choices have no columns first_{by} and second_{by}. {others}")
    plain = table.drop(columns=[f"{side}_{name}" for name in known for side in SIDES])
    if len(fitting) == 1:
        plain = plain.assign(**_conditions(table, fitting[0]))
        notes += (f"The overall scale is of the conditions in '{fitting[0]}'.",)
    elif fitting:
        notes += (f"For an overall scale, give --by one of {listed(fitting)}.",)
    return replace(choices, table=plain, notes=notes)


def between_conditions(choices: pd.DataFrame) -> pd.DataFrame:
    """The choices with conditions in place of items, if there are any. A choice needs two that differ."""
    if "first_condition" not in choices:
        return choices
    first, second = (choices[f"{side}_condition"] for side in SIDES)
    renamed = choices.assign(
        first=first, second=second, chosen=first.where(choices["chosen"].eq(choices["first"]), second)
    )
    return renamed[first.notna() & second.notna() & first.ne(second)]


def are_shared(choices: pd.DataFrame) -> bool:
    """Whether most names, and more than one, occur for several originals."""
    shown = pd.concat(choices[["content", side]].set_axis(["content", "name"], axis=1) for side in SIDES)
    is_shared = shown.drop_duplicates()["name"].value_counts() > 1
    return bool(is_shared.sum() > 1 and is_shared.mean() >= 0.5)


def _conditions(table: pd.DataFrame, name: str) -> dict[str, pd.Series]:
    return {f"{side}_condition": table[f"{side}_{name}"].replace("", None) for side in SIDES}


def _fits(table: pd.DataFrame, name: str) -> bool:
    """Whether a description tells each original's items apart, in words that originals share."""
    renamed = between_conditions(table.assign(**_conditions(table, name)))
    return len(renamed) == len(table) and are_shared(renamed)
