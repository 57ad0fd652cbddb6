"""Columns under whose values the same items are rated in another order, whatever the columns are called.

One name then covers different stimuli, or different questions. It shows as an interaction of item and column.
"""

import numpy as np
import pandas as pd
import scipy

from retouchlab_analysis.reading.checks.practice import FEW
from retouchlab_analysis.reading.layout import Layout
from retouchlab_analysis.reading.names import is_condition

_ENOUGH = 20_000  # Ratings.
_LEAST_SHARE = 0.1  # Of the variance that observers and the column itself leave.
_CHANCE = 1e-6


def reordering_columns(layout: Layout, table: pd.DataFrame, ratings_a_row: np.ndarray) -> list[str]:
    """A design's values are about equally common, and an outcome's seldom are."""
    found, top = [], ratings_a_row[: ratings_a_row[:_ENOUGH].cumsum().searchsorted(_ENOUGH) + 1]
    for column in (column for column in layout.others if 1 < layout.spread(column).nunique() <= FEW):
        counts = np.bincount(levels := pd.factorize(layout.cells[column][: len(top)])[0].repeat(top))
        is_design = counts.max() <= 1.5 * counts.min() or is_condition(column)
        if is_design and _interacts(table[: len(levels)], levels):
            found.append(column)
    return found


def _interacts(table: pd.DataFrame, levels: np.ndarray) -> bool:
    left = _centred(_centred(table["rating"].to_numpy(), table["observer"].array.codes), levels)
    items = pd.factorize(table["item"].array.codes)[0]
    versions = pd.factorize(items * (levels.max() + 1) + levels)[0]
    within_items, within_versions = (np.sum(_centred(left, groups) ** 2) for groups in (items, versions))
    between_df, within_df = versions.max() - items.max(), len(table) - versions.max() - 1
    if not (between_df and within_df and within_versions):
        return False
    between, by_chance = within_items - within_versions, between_df * within_versions / within_df
    is_large = between - by_chance > _LEAST_SHARE * np.sum(left**2)
    return bool(is_large and scipy.special.fdtrc(between_df, within_df, between / by_chance) < _CHANCE)


def _centred(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return values - (np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups]
