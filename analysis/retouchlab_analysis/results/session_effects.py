"""Do ratings drift over a session, and does toggling change them?

    outcome = item + observer + β · predictor + error

The predictor is progress through the session, or log₂ of the toggles. The outcome is the rating, or the size of its
residual. Removing items' and observers' effects from both sides leaves one slope to fit, with the same β (the
Frisch-Waugh-Lovell theorem). Its error is clustered by observer: with x the predictor and e the residuals, the variance
of β is Σⱼ (xⱼ'eⱼ)² / (x'x)² over G observers, times G / (G − 1).
"""

from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from retouchlab_analysis.estimate import TAIL, Estimate, NotEstimable
from retouchlab_analysis.ratings.design import FEWEST_EXACT_COMPARISONS, Design

EFFECTS = {
    "drift": "Rating, first trial to last",
    "drift_in_error": "Distance from the consensus, first trial to last",
    "toggling": "Rating, per doubling of toggles",
    "toggling_in_error": "Distance from the consensus, per doubling of toggles",
}
_MIN_OBSERVERS = 5


def session_effects(first: pd.DataFrame, whole: Design) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row per effect, in scale points, and the reason for each effect that first ratings cannot give."""
    rows: dict[str, Estimate] = {}
    unavailable = {}
    for name, column in (("drift", "trial"), ("toggling", "toggles")):
        try:
            design, predictor = _predictor(first, whole, column)
            left = design.noise
            rows[name] = _slope(left, predictor, design)
            rows[f"{name}_in_error"] = _slope(design.residuals(np.abs(left)), predictor, design)
        except NotEstimable as reason:
            unavailable[f"{name}_in_error" if name in rows else name] = str(reason)
    table = {name: asdict(estimate) for name, estimate in rows.items()}
    columns = ["value", "low", "high", "p"]
    return pd.DataFrame.from_dict(table, orient="index", columns=columns, dtype=float).rename_axis(
        "effect"
    ), unavailable


def session_progress(ratings: pd.DataFrame) -> pd.Series:
    """How far through their own trials each rating came, from 0 to 1."""
    trials = ratings.groupby("observer")["trial"]
    start = trials.transform("min")
    return ((ratings["trial"] - start) / (trials.transform("max") - start)).fillna(0)


def _predictor(first: pd.DataFrame, whole: Design, column: str) -> tuple[Design, np.ndarray]:
    """The ratings that have this column, and what items and observers leave unexplained of it."""
    if column not in first:
        raise NotEstimable(
            "The order of trials was not recorded." if column == "trial" else "Toggles were not recorded."
        )
    known = first.dropna(subset=column)
    design = whole if len(known) == len(first) else Design.of(known)
    design.require_replicates()
    if len(design.observers) < _MIN_OBSERVERS or design.residual_df < FEWEST_EXACT_COMPARISONS:
        raise NotEstimable(f"It takes {_MIN_OBSERVERS} observers who share several items.")
    raw = (session_progress(known) if column == "trial" else np.log2(known[column].clip(lower=1))).to_numpy()
    predictor = design.residuals(raw)
    if predictor.std() < 1e-6:
        raise NotEstimable(
            f"The column '{column}' is fixed by the item and the observer, so it has no effect of its own."
        )
    if design.observers.varies(raw).sum() < _MIN_OBSERVERS:  # Errors clustered on so few would be far too small.
        raise NotEstimable(f"The column '{column}' varies within fewer than {_MIN_OBSERVERS} observers.")
    return design, predictor


def _slope(outcome: np.ndarray, predictor: np.ndarray, design: Design) -> Estimate:
    """Regress within items and observers, with errors clustered by observer."""
    if outcome.std() < 1e-6 * design.values.std():
        raise NotEstimable("Items and observers leave nothing to explain.")
    slope, df = float(predictor @ outcome / (predictor @ predictor)), len(design.observers) - 1
    pulls = design.observers.sum(predictor * (outcome - slope * predictor)) / (predictor @ predictor)
    # The second correction is for the items' effects, each of which used up a degree of freedom.
    error = np.sqrt(pulls @ pulls * (df + 1) / df * len(outcome) / (len(outcome) - len(design.items)))
    margin = float(stdtrit(df, 1 - TAIL) * error)
    return Estimate(slope, slope - margin, slope + margin, p=float(2 * stdtr(df, -abs(slope) / error)) if error else 1)
