"""What each observer did: the measurements that screening rules judge."""

import numpy as np
import pandas as pd

from retouchlab_analysis.ratings.design import Design


def observer_behaviour(ratings: pd.DataFrame, design: Design) -> pd.DataFrame:
    """One row per observer of `design`, which codes every row of `ratings`. NaN means not recorded."""
    codes = design.observers.codes
    commonest = _answers(design).sort_values("times", kind="stable").groupby("observer").last()
    table = pd.DataFrame(
        {
            "n": design.observers.counts,
            "mean": design.observers.mean(design.values),
            "commonest": commonest["rating"],
            "commonest_share": commonest["times"] / design.observers.counts,
        }
    )
    table["repeat_deviation"], table["repeats"] = _repeats(design)
    table["single_toggle_share"] = table["median_response_ms"] = np.nan
    if "toggles" in ratings:
        toggles = ratings["toggles"].to_numpy(float)
        recorded = design.observers.sum(~np.isnan(toggles))
        table["single_toggle_share"] = design.observers.sum(toggles <= 1) / np.where(recorded, recorded, np.nan)
    if "response_ms" in ratings:
        observer = pd.Categorical.from_codes(codes, pd.RangeIndex(len(table)))  # Or pandas would number them again.
        table["median_response_ms"] = ratings["response_ms"].groupby(observer, observed=False).median().to_numpy()
    return table.set_axis(design.observers.labels)


def _answers(design: Design) -> pd.DataFrame:
    """The ``times`` that each observer gave each rating. Sorting takes a third of the memory of pandas' grouping."""
    ratings = np.unique(design.values)
    cells, times = np.unique(
        design.observers.codes * len(ratings) + ratings.searchsorted(design.values), return_counts=True
    )
    return pd.DataFrame({"observer": cells // len(ratings), "rating": ratings[cells % len(ratings)], "times": times})


def _repeats(design: Design) -> tuple[pd.Series, np.ndarray]:
    """By observer: the mean standard deviation of their repeated items, and the number of their repeats."""
    cells = design.observers.codes * len(design.items) + design.items.codes
    repeats = np.sort(cells)
    repeats = repeats[1:][repeats[1:] == repeats[:-1]]
    again = pd.Series(cells, copy=False).isin(repeats).to_numpy()
    deviations = pd.Series(design.values[again]).groupby(cells[again]).std()
    counts = np.bincount(repeats // len(design.items), minlength=len(design.observers))
    return deviations.groupby(deviations.index // len(design.items)).mean(), counts


def observer_agreement(design: Design, trusted: np.ndarray) -> pd.DataFrame:
    """Each observer's correlation with the other `trusted` observers' means, and the number of items ``compared``.

    The others' biases are removed first, so that it does not matter who else happened to rate an item.
    """
    items, observers = design.items, design.observers
    weights = trusted[observers.codes]
    others = items.sum(weights).astype(np.int32)[items.codes] - weights
    shared = others > 0

    def others_mean(values: np.ndarray) -> np.ndarray:
        means = items.sum(weights * values)[items.codes]
        np.subtract(means, values, out=means, where=weights)  # In place, as below: this is the server's peak of memory.
        return np.divide(means, others, out=means, where=shared)

    compared = observers.sum(shared)
    bias = observers.sum(shared * (design.values - others_mean(design.values))) / (compared + 2)

    def centred(values: np.ndarray) -> np.ndarray:
        means = observers.sum(shared * values) / np.maximum(compared, 1)
        deviations = means[observers.codes]
        np.subtract(values, deviations, out=deviations)
        return np.multiply(deviations, shared, out=deviations)

    consensus = centred(others_mean(design.values - bias[observers.codes]))
    own = centred(design.values)
    own_spread, consensus_spread = (np.sqrt(observers.sum(values**2)) for values in (own, consensus))
    flat = 1e-9 * design.values.std()
    correlation = observers.sum(own * consensus) / np.where(own_spread > flat, own_spread, np.inf)
    correlation /= np.where((consensus_spread > flat) & (compared > 2), consensus_spread, np.nan)
    columns = {"agreement": correlation.clip(-1, 1), "compared": compared.astype(int)}
    return pd.DataFrame(columns, index=observers.labels)
