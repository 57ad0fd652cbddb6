"""Simulated studies of conditions, whose true effects are known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

_MEAN = 3.0


def simulate_conditions(
    design: pd.DataFrame,
    deviations: dict[str, float],
    *,
    effect: pd.Series | float = 0.0,
    noise: float = 0.7,
    answers: tuple[int, int] | None = (1, 5),
    seed: int | Sequence[int] = 0,
) -> pd.DataFrame:
    """Add a ``rating`` to a table that says who rates what: 3, plus the `effect`, plus random differences.

    `deviations` gives the size of each random term, such as ``{"observer": 0.4, "observer:tool": 0.3}``. A column of
    floats in a term makes it a slope, per deviation of that column. Ratings are rounded and kept within `answers`.
    """
    rng = np.random.default_rng(seed)
    values = _MEAN + effect + rng.normal(0, noise, len(design))
    for term, deviation in deviations.items():
        columns = design[term.split(":")]
        amounts = columns.select_dtypes(float)
        groups = columns.groupby([name for name in columns if name not in amounts]).ngroup().to_numpy()
        slope = ((amounts - amounts.mean()) / amounts.std()).prod(axis=1).to_numpy()
        values = values + slope * rng.normal(0, deviation, groups.max() + 1)[groups]
    return design.assign(rating=np.clip(np.round(values), *answers) if answers else values, simulated=True)
