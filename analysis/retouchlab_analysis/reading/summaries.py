"""The rows and columns of a wide table whose names say that they summarise or describe."""

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.tables import name_key

_MOST_SUMMARY_ROWS = 30
_MOST_LEVELS = 11


def summary_columns(cells: pd.DataFrame) -> np.ndarray:
    """Which columns are called something like ``mean`` or ``age``."""
    return _confirmed(cells, _named_as_summary(cells))


def summary_rows(cells: pd.DataFrame, ids: pd.Series) -> np.ndarray:
    """Which rows at the foot of `cells` are called something like ``mean``. Footnotes may follow them."""
    named = np.zeros(len(ids), bool)
    named[-_MOST_SUMMARY_ROWS:] = [names.is_summary(name) for name in ids.iloc[-_MOST_SUMMARY_ROWS:]]
    ratings = cells.loc[:, ~_named_as_summary(cells)].to_numpy(object)
    named = _confirmed(pd.DataFrame(ratings.T, columns=ids.to_numpy(object), dtype=object), named)
    at_foot = np.logical_and.accumulate((named | cells.eq("").all(axis=1).to_numpy())[::-1])[::-1]
    return named & at_foot & ~at_foot.all()


def _named_as_summary(cells: pd.DataFrame) -> np.ndarray:
    return np.array([names.is_summary(column) or names.is_background(column) for column in cells], bool)


def _confirmed(cells: pd.DataFrame, named: np.ndarray) -> np.ndarray:
    """``SD``, ``MS`` and ``N`` may be initials and ``Max`` a person, so there the cells decide."""
    keys = np.array([name_key(name) for name in cells.columns], object)
    extremes = np.isin(keys, ["min", "max"])
    doubtful = [place for place in np.flatnonzero(named) if 0 < len(keys[place]) <= 2]
    if not (doubtful or extremes.any()) or (named | extremes).all() or cells.empty:
        return named
    text = cells.to_numpy(object)
    numbers = pd.DataFrame(parse_numbers(pd.Series(text.ravel(), dtype="str")).to_numpy().reshape(text.shape))
    rest, confirmed = ~(named | extremes), named.copy()
    for place in doubtful:
        if len(np.unique(numbers.loc[:, rest])) <= _MOST_LEVELS + 1:  # One more for NaN.
            are_counts = _are_counts(numbers[place], numbers.loc[:, rest])
            confirmed[place] = are_counts or not _are_answers(text[:, place], text[:, rest])
        else:
            confirmed[place] = not _follow_the_mean(numbers[place], numbers.loc[:, rest])
    rest = ~(confirmed | extremes)
    for place in np.flatnonzero(extremes):
        is_extreme = numbers[place].equals(numbers.loc[:, rest].agg(keys[place], axis=1))
        confirmed[place] = extremes.sum() > 1 or (is_extreme and rest.sum() > 2)
    return confirmed


def _are_answers(own: np.ndarray, rest: np.ndarray) -> bool:
    given = own[own != ""]
    return len(set(given)) < len(given) and set(given) <= set(rest.ravel())


def _are_counts(own: pd.Series, rest: pd.DataFrame) -> bool:
    excess = own - rest.count(axis=1)  # It may also count raters whose initials are still in doubt.
    return excess.nunique() == 1 and excess.min() >= 0


def _follow_the_mean(own: pd.Series, rest: pd.DataFrame) -> bool:
    with_mean, with_spread = pd.concat([own, rest.mean(axis=1), rest.std(axis=1)], axis=1).corr().iloc[0, 1:]
    return bool(with_mean > 0.5 and not with_spread > with_mean)
