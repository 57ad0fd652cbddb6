"""Numbers in a wide table that would pass for ratings and spoil every figure: ages, means, tallies, zeros."""

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.tables import Table

_MOST_SUMMARIES = 6
_CHANCE = 1e-5


def refuse_non_ratings(
    table: Table, numbers: pd.DataFrame, ids: pd.Series | None, rows: str, *, on_scale: bool
) -> None:
    """Raise an `InputError` for columns or rows of `numbers` that are unlike the rest.

    `on_scale` is the user's word that they are all ratings. It settles every doubt but an exact mean of the others.
    """
    numbers = numbers.dropna(axis=1, how="all").dropna(how="all").copy()  # One block, which transposes quickly.
    if numbers.shape[1] < 3:
        return
    if on_scale:
        state_scale = ""
        columns, lines = (_worked_out(each) & _fractional(each) for each in (numbers, numbers.T))
    else:
        state_scale = (
            f" If they are ratings, state the scale: --scale {numbers.min(axis=None):g} {numbers.max(axis=None):g}."
        )
        _refuse_counts_and_zeros(table, numbers, rows, state_scale)
        columns, lines = (_trailing_few(_fractional(each)) | _worked_out(each) for each in (numbers, numbers.T))
        columns |= _far(numbers)
        if len(numbers) >= 8:  # Of a few items, one may well lie far from the others.
            lines |= _far(numbers.T)
        columns |= numbers.columns.isin(names.odd_ones_out(list(numbers.columns)))
        if ids is not None:  # Such as the raters' ages, right below their names.
            top = ids[numbers.index[0]]
            lines.iloc[0] |= len(top) > 2 and (names.is_background(top) or names.is_summary(top))
    if odd := list(numbers.columns[columns]):
        ignore = " ".join(f'--ignore "{column}"' for column in odd[:20])
        raise InputError(
            f"{table.path}: the column{'s' * (len(odd) > 1)} {listed(map(repr, odd))} may not hold ratings, being "
            f"unlike the others or worked out from them. If so, add {ignore}.{state_scale}"
        )
    if lines.any():
        problem = "the numbers are unlike the others, or worked out from them. If they are no ratings, delete the row."
        raise table.error(lines.idxmax(), problem + state_scale)


def _refuse_counts_and_zeros(table: Table, numbers: pd.DataFrame, rows: str, state_scale: str) -> None:
    if rows == "items" and _are_tallies(table, numbers):
        raise InputError(
            f"{table.path}: the numbers seem to count how often each answer was given. Reliability needs each "
            f"observer's own ratings.{state_scale}"
        )
    if numbers.min(axis=None) == 0 and numbers.max(axis=None) > 2 and _zeros_are_gaps(numbers):
        raise InputError(f"{table.path}: many cells are 0. If that means no rating, add --missing 0.{state_scale}")


def _far(numbers: pd.DataFrame) -> pd.Series:
    low, high = np.sort(numbers.min())[1], np.sort(numbers.max())[-2]  # The others' range, whichever column is odd.
    return (numbers.median() - (low + high) / 2).abs() > max(high - low, 4)


def _fractional(numbers: pd.DataFrame) -> pd.Series:
    return (numbers * 2 % 1).gt(0).mean() > 0.2


def _worked_out(numbers: pd.DataFrame) -> pd.Series:
    """Which of the first and last columns are the mean, median or sum of those beside them, whatever their names."""
    found, width = pd.Series(False, numbers.columns), numbers.shape[1]
    for place in [0, *range(max(width - _MOST_SUMMARIES, 3), width)] if width > 3 else []:
        own, others = numbers.iloc[:, place], numbers.iloc[:, :place] if place else numbers.iloc[:, 1:]
        both = own.notna() & others.notna().any(axis=1)
        found.iloc[place] = both.any() and _is_summary(own[both].to_numpy(), others[both].to_numpy())
    return found


def _is_summary(own: np.ndarray, others: np.ndarray) -> bool:
    rounding = next((0.501 / 10**digits for digits in range(3) if np.allclose(own, own.round(digits))), 0.001)
    for summarise, tolerance in ((np.nanmean, rounding), (np.nanmedian, 0.001), (np.nansum, 0.001)):
        summary = summarise(others, axis=1)
        if (np.abs(own - summary) <= tolerance).all():
            # Where observers agree well, one may match by chance. The best of the others shows how likely that is.
            hits = (np.abs(others - summary[:, None]) <= tolerance).sum(axis=0)
            if ((hits + 1) / ((~np.isnan(others)).sum(axis=0) + 2)).max() ** len(own) < _CHANCE:
                return True
    return False


def _are_tallies(table: Table, numbers: pd.DataFrame) -> bool:
    """Whether every row adds up to the same total, or to its own count of votes."""
    totals = numbers.sum(axis=1)
    counts = [column for column in table.cells if {"n", "count", "votes"} & set(names.words(column))]
    expected = [totals.median(), *(parse_numbers(table.cells[c])[totals.index] for c in counts if c not in numbers)]
    varied = len(numbers) >= 8 and numbers.std().gt(0).any()
    return varied and any(np.allclose(totals, total, rtol=0, atol=0.011) for total in expected)


def _zeros_are_gaps(numbers: pd.DataFrame) -> bool:
    """Whether the table has no empty cell, but a heap of zeros out of line with the next answer up."""
    values = numbers.to_numpy()
    counts = np.unique(values, return_counts=True)[1]
    return not np.isnan(values).any() and counts[0] > max(0.3 * values.size, 4 * counts[1], 10)


def _trailing_few(fractional: pd.Series) -> pd.Series:
    """The rows or columns with fractions, if they all come last and the rest are the majority."""
    trailing = fractional[::-1].cummin()[::-1]
    return trailing & (fractional.equals(trailing) and fractional.mean() <= 0.4)
