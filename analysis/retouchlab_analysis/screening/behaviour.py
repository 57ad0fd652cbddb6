"""What each observer did: the measurements that screening rules judge."""

import numpy as np
import pandas as pd

from retouchlab_analysis.ratings.design import Design


def observer_behaviour(ratings: pd.DataFrame, design: Design) -> pd.DataFrame:
    """One row per observer of `design`, which codes every row of `ratings`. NaN means not recorded."""
    codes = design.observers.codes
    coded = ratings.assign(observer=codes, item=design.items.codes)
    commonest = _answers(design).sort_values("times", kind="stable").groupby("observer").last()
    repeats = coded[_is_repeated(design)]
    table = pd.DataFrame(
        {
            "n": design.observers.counts,
            "mean": design.observers.mean(design.values),
            "commonest": commonest["rating"],
            "commonest_share": commonest["times"] / design.observers.counts,
        }
    )
    table["repeat_deviation"] = repeats.groupby(["observer", "item"])["rating"].std().groupby("observer").mean()
    table["repeats"] = np.bincount(repeats["observer"][repeats.duplicated(["observer", "item"])], minlength=len(table))
    table["single_toggle_share"] = table["median_response_ms"] = np.nan
    if "toggles" in coded:
        table["single_toggle_share"] = (
            coded["toggles"].le(1).where(coded["toggles"].notna()).astype(float).groupby(codes).mean()
        )
    if "response_ms" in coded:
        table["median_response_ms"] = coded["response_ms"].groupby(codes).median()
    return table.set_axis(design.observers.labels)


def _answers(design: Design) -> pd.DataFrame:
    """The ``times`` that each observer gave each rating. Sorting takes a third of the memory of pandas' grouping."""
    ratings = np.unique(design.values)
    cells, times = np.unique(
        design.observers.codes * len(ratings) + ratings.searchsorted(design.values), return_counts=True
    )
    return pd.DataFrame({"observer": cells // len(ratings), "rating": ratings[cells % len(ratings)], "times": times})


def _is_repeated(design: Design) -> np.ndarray:
    """For each rating, whether its observer rated that item more than once."""
    cells = design.observers.codes * len(design.items) + design.items.codes
    ordered = np.sort(cells)
    return pd.Series(cells, copy=False).isin(ordered[1:][ordered[1:] == ordered[:-1]]).to_numpy()


def observer_agreement(design: Design, trusted: np.ndarray) -> pd.DataFrame:
    """Each observer's correlation with the other `trusted` observers' means, and the number of items ``compared``.

    The others' biases are removed first, so that it does not matter who else happened to rate an item.
    """
    items, observers = design.items, design.observers
    weights = trusted[observers.codes].astype(float)
    others = items.sum(weights)[items.codes] - weights
    shared = others > 0

    def others_mean(values: np.ndarray) -> np.ndarray:
        return (items.sum(weights * values)[items.codes] - weights * values) / np.maximum(others, 1)

    compared = observers.sum(shared)
    bias = observers.sum(shared * (design.values - others_mean(design.values))) / (compared + 2)

    def centred(values: np.ndarray) -> np.ndarray:
        means = observers.sum(shared * values) / np.maximum(compared, 1)
        return shared * (values - means[observers.codes])

    own, consensus = centred(design.values), centred(others_mean(design.values - bias[observers.codes]))
    own_spread, consensus_spread = (np.sqrt(observers.sum(values**2)) for values in (own, consensus))
    flat = 1e-9 * design.values.std()
    correlation = observers.sum(own * consensus) / np.where(own_spread > flat, own_spread, np.inf)
    correlation /= np.where((consensus_spread > flat) & (compared > 2), consensus_spread, np.nan)
    columns = {"agreement": correlation.clip(-1, 1), "compared": compared.astype(int)}
    return pd.DataFrame(columns, index=observers.labels)
