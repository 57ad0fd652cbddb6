"""ITU-R BT.500's observer screening (Part 1, A1-2.3.1)."""

import numpy as np
import pandas as pd

from retouchlab_analysis.ratings.design import Design


def bt500_outliers(design: Design) -> pd.DataFrame:
    """Per observer: ratings far ``above`` and ``below`` the item's mean, their ``share``, and ``rejected``.

    The share is of the observer's own ratings, so that it holds on sparse designs. A unanimous item has no outliers.
    """
    items, observers = design.items, design.observers
    deviations = items.centre(design.values)
    squares = deviations**2
    varies = items.varies(design.values)
    second = np.where(varies, items.mean(squares), 1)
    kurtosis = np.round(items.mean(squares**2) / second**2, 9)
    variance = second * items.counts / np.maximum(items.counts - 1, 1)
    limit = np.where((kurtosis >= 2) & (kurtosis <= 4), 4, 20) * variance
    # Whole-number ratings land exactly on the limit, which counts as beyond it; rounding must not decide.
    far = squares >= np.where(varies, limit * (1 - 1e-9), np.inf)[items.codes]
    above, below = observers.sum(far & (deviations > 0)), observers.sum(far & (deviations < 0))
    share = (above + below) / observers.counts
    rejected = (share > 0.05) & (np.abs(above - below) < 0.3 * (above + below))
    columns = {"above": above.astype(int), "below": below.astype(int), "share": share, "rejected": rejected}
    return pd.DataFrame(columns, index=observers.labels)
