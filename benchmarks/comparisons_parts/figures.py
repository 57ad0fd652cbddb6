"""How far a comparison's figures are from R's."""

import numpy as np

from retouchlab_analysis.comparisons import Comparison

_NEGLIGIBLE = 1e-4  # A figure smaller than this, such as a variance of zero, is compared to this.


def differences(found: Comparison, theirs: dict) -> dict[str, float]:
    """The largest relative difference in each column that `lmertest_figures.R` gives."""
    trends = found.trends
    ours = found.tables | {"variances": found.variances.sort_values("variance")}
    if len(trends) and trends["level"].notna().any():
        ours["trends"] = trends.dropna(subset="level")
    return {
        f"{table}.{name}": float(np.max(np.abs(ours[table][name] - values) / np.maximum(np.abs(values), _NEGLIGIBLE)))
        for table, columns in theirs.items()
        for name, values in (columns or {}).items()
    }
