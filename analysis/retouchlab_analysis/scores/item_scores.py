"""A score for each item: the plain mean, ITU-T P.910's, and our own estimate of the population mean."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from retouchlab_analysis.estimate import TAIL
from retouchlab_analysis.ratings.checks import checked, scale_of
from retouchlab_analysis.ratings.design import Design, Factor, first_ratings
from retouchlab_analysis.scores.linear_model import fit_linear
from retouchlab_analysis.scores.ordinal_model import MAX_LEVELS, MAX_OBSERVERS, fit_ordinal
from retouchlab_analysis.scores.p910 import P910, fit_p910

COLUMNS = ["n", "mean", "sd", "mean_low", "mean_high", "score", "low", "high", "p910", "p910_se"]
_POOLED_DF = 2  # Lent to each item's own variance, so that a unanimous or single rating still gets an interval.
_MODEL_WORTH = 100  # Past this many ratings of an item, their plain mean is surer than any model's assumptions.


@dataclass(frozen=True)
class ItemScores:
    """The ``table`` of items, the ``model`` behind its ``score`` (ordinal, linear or mean), and P.910's fit."""

    table: pd.DataFrame
    model: str
    p910: P910 | None


def item_scores(ratings: pd.DataFrame, scale: tuple[float, float] | None = None) -> pd.DataFrame:
    """A row per item from every observer's first ratings, with no screening. See `Analysis.scores`."""
    ratings = checked(ratings)
    return score_items(Design.of(first_ratings(ratings)), scale_of(ratings, scale)).table


def score_items(design: Design, scale: tuple[float, float]) -> ItemScores:
    """Every score of first ratings, with intervals cut to the scale."""
    if len(design.values) == 0:
        return ItemScores(pd.DataFrame(columns=COLUMNS, index=design.items.labels, dtype=float), "mean", None)
    table = _plain_means(design)
    model = _model_for(design)
    if model == "mean":
        table[["score", "low", "high"]] = table[["mean", "mean_low", "mean_high"]]
    else:
        score, error = _modelled(design, model, table["mean"].to_numpy())
        margin = stdtrit(design.residual_df, 1 - TAIL) * error
        table = table.assign(score=score, low=score - margin, high=score + margin)
    bounded = ["mean_low", "mean_high", "score", "low", "high"]
    table[bounded] = table[bounded].clip(*scale)
    for low, high in (("mean_low", "mean_high"), ("low", "high")):
        table.loc[table[high] - table[low] <= 1e-9 * np.ptp(scale), [low, high]] = np.nan
    p910 = fit_p910(design) if design.shows_biases else None
    if p910:
        errors = p910.items["sos"]
        table = table.assign(p910=p910.items["quality"], p910_se=errors.where(errors > 1e-9 * np.ptp(scale)))
    return ItemScores(table.reindex(columns=COLUMNS), model, p910)


def _plain_means(design: Design) -> pd.DataFrame:
    items = design.items
    means, squares, df = items.mean(design.values), items.sum(items.centre(design.values) ** 2), items.counts - 1
    margin = np.inf  # Where the noise is unknown, the interval is the whole scale.
    if design.shows_noise:
        variance = (squares + _POOLED_DF * squares.sum() / df.sum()) / (df + _POOLED_DF)
        margin = stdtrit(np.minimum(df + _POOLED_DF, df.sum()), 1 - TAIL) * np.sqrt(variance / items.counts)
    sd = np.sqrt(squares / np.where(df, df, np.nan))
    columns = {"n": items.counts, "mean": means, "sd": sd, "mean_low": means - margin, "mean_high": means + margin}
    return pd.DataFrame(columns, index=items.labels)


def _model_for(design: Design) -> str:
    """Observers can be modelled only where enough of them overlap on enough items."""
    enough = len(design.items) >= 10 and len(design.observers) >= 3 and design.residual_df >= 20 and design.shows_noise
    if not (enough and design.items.varies(design.values).any()):
        return "mean"
    is_ordinal = len(np.unique(design.values)) <= MAX_LEVELS and len(design.observers) <= MAX_OBSERVERS
    return "ordinal" if is_ordinal else "linear"


def _modelled(design: Design, model: str, means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ItemScores and their standard errors."""
    fit = fit_ordinal(design) if model == "ordinal" else fit_linear(design)
    items = design.items
    weights = fit.careful[design.observers.codes]
    score = fit.score + items.sum(weights * (design.values - fit.fitted)) / (items.sum(weights) + _MODEL_WORTH)
    item_island, observer_island = design.island_labels
    if design.islands > 1:
        # Nothing links one island's observers to another's, so each keeps the level of its own ratings.
        islands = Factor.of(pd.Series(item_island))
        score = islands.centre(score) + islands.mean(means)[islands.codes]
    panel = np.maximum(np.bincount(observer_island, fit.careful), 1)[item_island]
    # Three uncertainties: the item, the panel's share in the population, and how far to shrink (Morris, 1983).
    variance = fit.variance + fit.between_observers / panel + 2 * (score - means) ** 2 / (len(items) - 3)
    return score, np.sqrt(variance)
