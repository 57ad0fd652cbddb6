"""Numbers in a wide table that would pass for ratings and spoil every figure: ages, means, tallies, zeros."""

import numpy as np
import pandas as pd

from retouchlab_analysis.reading import names
from retouchlab_inputs.errors import InputError
from retouchlab_inputs.numbers import parse_numbers
from retouchlab_inputs.tables import Table


def refuse_misfits(table: Table, numbers: pd.DataFrame, rows: str) -> None:
    """Raise an `InputError` for the first column or row of `numbers` that is unlike the rest."""
    numbers = numbers.dropna(axis=1, how="all")
    if numbers.shape[1] < 3:
        return
    lows, highs = np.sort(numbers.min()), np.sort(numbers.max())
    state_scale = f"If they are ratings, state the scale: --scale {lows[0]:g} {highs[-1]:g}."
    if rows == "items" and _are_tallies(table, numbers):
        raise InputError(
            f"{table.path}: the numbers seem to count how often each answer was given. Reliability needs each "
            f"observer's own ratings. {state_scale}"
        )
    if lows[0] == 0 and highs[-1] > 2 and _zeros_are_gaps(numbers):
        raise InputError(f"{table.path}: many cells are 0. If that means no rating, add --missing 0. {state_scale}")
    low, high = lows[1], highs[-2]  # The range of the other columns, whichever one is odd.
    far = (numbers.median() - (low + high) / 2).abs() > max(high - low, 4)
    fractional = (numbers * 2 % 1).gt(0)
    if len(columns := numbers.columns[far | _trailing_few(fractional.mean() > 0.2)]):
        raise InputError(
            f"{table.path}: the numbers in column '{columns[0]}' are unlike the others. If they are not ratings, add "
            f'--ignore "{columns[0]}". {state_scale}'
        )
    if len(lines := numbers.index[_trailing_few(fractional.mean(axis=1) > 0.2)]):
        raise table.error(
            lines[0], f"the numbers are unlike the others. If they are means, delete the row. {state_scale}"
        )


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
