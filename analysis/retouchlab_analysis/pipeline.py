"""The whole analysis, from a table of ratings to an `Analysis`."""

from dataclasses import asdict
from importlib.metadata import version

import pandas as pd

from retouchlab_analysis.cautions import cautions
from retouchlab_analysis.checks import REQUIRED, checked, scale_of
from retouchlab_analysis.design import FEWEST_COMPARISONS, Design, first_ratings
from retouchlab_analysis.effects import session_effects
from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.omissions import EXCLUDED, NO_ANSWER, REPEATED, Omitted, account, omitted
from retouchlab_analysis.p910 import fit_p910
from retouchlab_analysis.reading import Ratings, read_ratings
from retouchlab_analysis.reliability import all_reliability, choose_headline
from retouchlab_analysis.result import Analysis
from retouchlab_analysis.scores import score_items
from retouchlab_analysis.screening import Screening, screen_observers
from retouchlab_analysis.sensitivity import sensitivity_table
from retouchlab_analysis.thresholds import Thresholds
from retouchlab_inputs.errors import InputError, counted
from retouchlab_inputs.tables import says_yes

_LIBRARIES = ("retouchlab", "numpy", "scipy", "pandas", "statsmodels")
_FEWEST_REPEATS = 10


def analyze(
    ratings: pd.DataFrame | Ratings,
    *,
    screen: str = "default",
    thresholds: Thresholds | None = None,
    observers: pd.DataFrame | None = None,
    scale: tuple[float, float] | None = None,
    launch_thresholds: Thresholds | None = None,
    simulated: bool = False,
    seed: int = 0,
) -> Analysis:
    """Screen the observers, then measure reliability and score the items.

    `ratings` has columns ``observer``, ``item`` and ``rating``, and may have ``trial``, ``toggles`` and
    ``response_ms``; any other DataFrame goes through `read_ratings`. `observers` is indexed by observer and may have
    ``failed_checks``, ``status``, ``minutes`` and ``answer_<question>`` columns, and rows for those who did not finish.
    """
    source = _as_ratings(ratings)
    table = checked(source.table)
    if table.empty:
        raise InputError("There are no ratings to analyse.")
    simulated = simulated or source.simulated
    stated = scale or source.scale
    scale = scale_of(table, stated)
    screening = screen_observers(table, observers=observers, screen=screen, thresholds=thresholds, scale=stated)
    first = first_ratings(table)
    kept = first[~first["observer"].isin(screening.excluded)]
    design = Design.of(kept)
    reliability = all_reliability(design, seed)
    scores = score_items(design, scale)
    effects, no_effects = session_effects(kept)
    unavailable = reliability.unavailable | no_effects
    try:
        consistency = _consistency(screening)
    except NotEstimable as reason:
        consistency, unavailable["consistency"] = None, str(reason)
    repeats = f"Repeats: {counted(len(table) - len(first), 'rating')}. They measure consistency and enter nothing else."
    return Analysis(
        n_items=table["item"].nunique(),
        n_observers=len(screening.observers),
        n_ratings=len(table),
        scale=scale,
        headline=choose_headline(design, reliability),
        reliability=reliability.table(),
        variance=reliability.variance,
        ratings_per_item=design.items.harmonic_count if len(kept) else 0,
        scores=scores.table,
        score_model=scores.model,
        observers=_observer_table(screening, first),
        screening=screening,
        sensitivity=sensitivity_table(first, screening),
        consistency=consistency,
        effects=effects,
        unavailable=unavailable,
        flow=_flow(observers, screening),
        sample=_sample(observers, design),
        session_minutes=None if simulated else _session_minutes(observers, design),
        kept=kept,
        left_out=account([*source.left_out, *_not_analysed(table, first, screening)], kept),
        notes=source.notes + ((repeats,) if len(first) < len(table) else ()),
        warnings=tuple(cautions(first, design, screening, reliability, scores)),
        changed_thresholds=_changes(launch_thresholds or screening.thresholds, screening.thresholds),
        simulated=simulated,
        seed=seed,
        versions={name: version(name) for name in _LIBRARIES},
    )


def _as_ratings(ratings: pd.DataFrame | Ratings) -> Ratings:
    if isinstance(ratings, Ratings):
        return ratings
    if not isinstance(ratings, pd.DataFrame) or not set(REQUIRED) <= set(ratings.columns):
        return read_ratings(ratings)
    empty = ratings["rating"].isna()
    notes = (f"Passed over {counted(int(empty.sum()), 'row')} with no rating.",) if empty.any() else ()
    simulated = "simulated" in ratings and says_yes(ratings["simulated"])
    return Ratings(ratings[~empty], notes, simulated=simulated, left_out=(omitted(NO_ANSWER, ratings[empty]),))


def _not_analysed(table: pd.DataFrame, first: pd.DataFrame, screening: Screening) -> list[Omitted]:
    excluded = table["observer"].isin(screening.excluded)
    return [omitted(EXCLUDED, table[excluded]), omitted(REPEATED, table[~excluded & ~table.index.isin(first.index)])]


def _observer_table(screening: Screening, first: pd.DataFrame) -> pd.DataFrame:
    """P.910's view is of everyone, so that it also describes those who were excluded."""
    excluded, flagged = screening.excluded, screening.flagged
    design = Design.of(first)
    comparable = design.shows_biases & (screening.observers["compared"] >= FEWEST_COMPARISONS)
    table = screening.observers.join(fit_p910(design).observers[comparable])
    table["verdict"] = [
        "excluded" if who in excluded else "flagged" if who in flagged else "kept" for who in table.index
    ]
    table["reasons"] = ["; ".join(excluded.get(who) or flagged.get(who, [])) for who in table.index]
    return table


def _consistency(screening: Screening) -> dict[str, float]:
    kept = screening.observers.drop(list(screening.excluded))
    deviations, repeats = kept["repeat_deviation"].dropna(), int(kept["repeats"].sum())
    if repeats < _FEWEST_REPEATS:
        raise NotEstimable(f"The kept observers gave {counted(repeats, 'repeat')}, and it takes {_FEWEST_REPEATS}.")
    figures = {"mean": float(deviations.mean()), "median": float(deviations.median())}
    return figures | {"observers": len(deviations), "repeats": repeats}


def _flow(observers: pd.DataFrame | None, screening: Screening) -> dict[str, int]:
    rated, excluded = len(screening.observers), len(screening.excluded)
    flow = {"rated": rated}
    if observers is not None and "status" in observers:
        statuses = observers.loc[~observers.index.isin(screening.observers.index), "status"]
        unfinished = statuses.replace("completed", "no usable rating").value_counts()
        flow = {"started": rated + int(unfinished.sum()), **unfinished.to_dict(), "completed": rated}
    return flow | {"excluded": excluded, "analysed": rated - excluded}


def _sample(observers: pd.DataFrame | None, design: Design) -> dict[str, dict[str, int]]:
    if observers is None:
        return {}
    answers = observers.filter(regex="^answer_").reindex(design.observers.labels).astype(object)
    return {
        question.removeprefix("answer_"): given.fillna("no answer").astype(str).value_counts().sort_index().to_dict()
        for question, given in answers.items()
        if given.notna().any()
    }


def _session_minutes(observers: pd.DataFrame | None, design: Design) -> float | None:
    if observers is None or "minutes" not in observers:
        return None
    minutes = observers["minutes"].reindex(design.observers.labels).dropna()
    return float(minutes.median()) if len(minutes) else None


def _changes(then: Thresholds, now: Thresholds) -> dict[str, tuple[float, float]]:
    return {name: (old, getattr(now, name)) for name, old in asdict(then).items() if old != getattr(now, name)}
