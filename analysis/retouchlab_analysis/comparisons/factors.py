"""Reading a column as conditions or as a trend."""

import re
from dataclasses import dataclass
from shlex import quote

import numpy as np
import pandas as pd

from retouchlab_inputs.errors import InputError, listed

_NO_VALUE = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan")
_MOST_NUMBERS_AMONG_WORDS = 10
_RESERVED_IN_R = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA")


@dataclass(frozen=True)
class Factor:
    """A column that the ratings are compared by. A trend has no `levels`."""

    name: str
    levels: tuple[str, ...]
    values: np.ndarray
    """Each rating's place among the levels, or its number."""

    @classmethod
    def of(cls, column: pd.Series) -> "Factor":
        """Make a factor of a `tidy` column that has no empty cells."""
        name = str(column.name)
        if column.nunique() < 2:
            raise InputError(
                f"Every analysed rating has '{column.iloc[0]}' as its {name}, so there is nothing to compare it with."
            )
        if isinstance(column.dtype, pd.CategoricalDtype):
            used = column.cat.remove_unused_categories().cat
            return cls(name, tuple(used.categories), used.codes.to_numpy(int))
        return cls(name, (), column.to_numpy(float))

    @property
    def is_trend(self) -> bool:
        """Whether the column holds amounts."""
        return not self.levels

    @property
    def standardised(self) -> np.ndarray:
        """A trend as the model has it: in deviations from its mean."""
        return (self.values - self.values.mean()) / self.values.std()


def formula_name(name: str) -> str:
    """A column's name as R can read it in a formula."""
    word = re.sub(r"\W+", "_", name).strip("_")
    return word if word[:1].isalpha() and not _RESERVED_IN_R.fullmatch(word) else f"x_{word}"


def tidy(column: pd.Series, *, categorical: bool, match_case: bool | None) -> pd.Series:
    """A column as floats if it holds more than two different numbers, or else as categories of text, in order."""
    is_declared = isinstance(column.dtype, pd.CategoricalDtype)
    codes, found = pd.factorize(column, sort=is_declared)
    labels = pd.Series([_label(value) for value in found], dtype=object)
    labels = _one_spelling(labels.mask(labels.isin([""] if is_declared else _NO_VALUE)), str(column.name), match_case)
    numbers = pd.to_numeric(labels, errors="coerce").replace([np.inf, -np.inf], np.nan)
    words = labels[labels.notna() & numbers.isna()]
    if not categorical and words.empty and numbers.nunique() > 2:
        return pd.Series(np.append(numbers.to_numpy(float), np.nan)[codes], column.index, name=column.name)
    if not categorical and numbers.nunique() > max(_MOST_NUMBERS_AMONG_WORDS, len(words)):
        raise InputError(
            f"The column {column.name} holds numbers, but also {listed(map(repr, words), 3)}. For a trend, empty those "
            f"cells. To take each value as a condition, add --categorical {quote(str(column.name))}."
        )
    levels = list(labels.dropna().unique())
    if not (is_declared and column.cat.ordered):
        levels.sort(key=float if words.empty else lambda label: (label.casefold(), label))
    places = np.append(pd.Index(levels, dtype=object).get_indexer(labels), -1)[codes]
    return pd.Series(pd.Categorical.from_codes(places, levels), column.index, name=column.name)


def _label(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())


def _one_spelling(labels: pd.Series, name: str, match_case: bool | None) -> pd.Series:
    usual: dict[str, str] = {}
    merged = labels.map(lambda label: usual.setdefault(label.casefold(), label), na_action="ignore")
    differs = labels.notna() & (merged != labels)
    if match_case is None and differs.any():
        raise InputError(
            f"The column {name} has both '{merged[differs].iloc[0]}' and '{labels[differs].iloc[0]}'. "
            "Add --ignore-case if they are the same, or --match-case if they are not."
        )
    return labels if match_case else merged
