"""The whole analysis, from a table of ratings to an `Analysis`."""

from dataclasses import asdict, replace
from importlib.metadata import version

import pandas as pd

from retouchlab_analysis.comparisons import CompareOptions, compare
from retouchlab_analysis.comparisons.labelling import conditions_of, items_by_condition
from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.ratings.checks import REQUIRED, checked, scale_of
from retouchlab_analysis.ratings.design import Design, first_ratings
from retouchlab_analysis.ratings.omissions import EXCLUDED, NO_ANSWER, REPEATED, Omitted, account, omitted
from retouchlab_analysis.reading import Ratings, read_ratings
from retouchlab_analysis.reliability.figures import all_reliability, choose_headline
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_analysis.results.methods import methods_paragraph
from retouchlab_analysis.results.observers import (
    median_minutes,
    observer_table,
    participant_flow,
    repeat_consistency,
    sample_answers,
)
from retouchlab_analysis.results.sensitivity import sensitivity_table
from retouchlab_analysis.results.session_effects import session_effects
from retouchlab_analysis.results.warnings import data_warnings
from retouchlab_analysis.scores.item_scores import score_items
from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_analysis.screening.verdicts import Screening, screen_observers
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.tables import says_yes

_LIBRARIES = ("retouchlab", "numpy", "scipy", "pandas", "statsmodels")
_RENAMED = (
    "Observers rated the same item under several conditions. These are no repeats: for screening, reliability and "
    "scores, an item in each condition counts as an item of its own."
)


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
    comparing: CompareOptions | None = None,
) -> Analysis:
    """Screen the observers, then measure reliability, score the items, and perhaps compare conditions.

    `ratings` has columns ``observer``, ``item`` and ``rating``, and may have ``trial``, ``toggles`` and
    ``response_ms``; any other DataFrame goes through `read_ratings`. `observers` is indexed by observer and may have
    ``failed_checks``, ``status``, ``minutes`` and ``answer_<question>`` columns, and rows for those who did not finish.
    """
    source = _as_ratings(ratings)
    if len(questions := source.by_question()) > 1:
        raise InputError(
            f"The ratings answer different questions, which are never pooled: {listed(map(repr, questions))}. "
            "Give them to retouchlab.analyze, or analyse each of read_ratings(...).by_question()."
        )
    table = checked(source.table)
    if table.empty:
        raise InputError("There are no ratings to analyse.")
    notes = source.notes
    if comparing:
        comparing = comparing.spelt_like(source.table.columns)
        conditions = conditions_of(source.table, observers, comparing)
        if (renamed := items_by_condition(table, conditions, comparing)) is not None:
            table, notes = table.assign(item=renamed), (*notes, _RENAMED)
    simulated = simulated or source.simulated
    stated = scale or source.scale
    scale = scale_of(table, stated)
    screening = screen_observers(table, observers=observers, screen=screen, thresholds=thresholds, scale=stated)
    first = first_ratings(table)
    kept = first[~first["observer"].isin(screening.excluded)]
    comparison = None
    if comparing:
        comparison = compare(conditions.join(kept[["observer", "rating"]], how="inner"), **asdict(comparing))
    design = Design.of(kept)
    reliability = all_reliability(design, seed)
    scores = score_items(design, scale)
    effects, no_effects = session_effects(kept, design)
    unavailable = reliability.unavailable | no_effects
    try:
        consistency = repeat_consistency(screening)
    except NotEstimable as reason:
        consistency, unavailable["consistency"] = None, str(reason)
    repeats = f"Repeats: {counted(len(table) - len(first), 'rating')}. They measure consistency and enter nothing else."
    analysis = Analysis(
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
        observers=observer_table(screening, first),
        screening=screening,
        sensitivity=sensitivity_table(first, screening),
        consistency=consistency,
        effects=effects,
        unavailable=unavailable,
        flow=participant_flow(observers, screening),
        sample=sample_answers(observers, design),
        session_minutes=None if simulated else median_minutes(observers, design),
        kept=kept,
        comparison=comparison,
        left_out=account([*source.left_out, *_not_analysed(table, first, screening)], kept),
        notes=notes + ((repeats,) if len(first) < len(table) else ()),
        warnings=tuple(data_warnings(first, design, screening, reliability, scores)),
        changed_thresholds=_changes(launch_thresholds or screening.thresholds, screening.thresholds),
        simulated=simulated,
        seed=seed,
        versions={name: version(name) for name in _LIBRARIES},
    )
    return replace(analysis, methods=methods_paragraph(analysis))


def _as_ratings(ratings: pd.DataFrame | Ratings) -> Ratings:
    if isinstance(ratings, Ratings):
        return ratings
    if not isinstance(ratings, pd.DataFrame) or not set(REQUIRED) <= set(ratings.columns) or "question" in ratings:
        return read_ratings(ratings)
    empty = ratings["rating"].isna()
    notes = (f"Passed over {counted(int(empty.sum()), 'row')} with no rating.",) if empty.any() else ()
    simulated = "simulated" in ratings and says_yes(ratings["simulated"])
    return Ratings(ratings[~empty], notes, simulated=simulated, left_out=(omitted(NO_ANSWER, ratings[empty]),))


def _not_analysed(table: pd.DataFrame, first: pd.DataFrame, screening: Screening) -> list[Omitted]:
    excluded = table["observer"].isin(screening.excluded)
    return [omitted(EXCLUDED, table[excluded]), omitted(REPEATED, table[~excluded & ~table.index.isin(first.index)])]


def _changes(then: Thresholds, now: Thresholds) -> dict[str, tuple[float, float]]:
    return {name: (old, getattr(now, name)) for name, old in asdict(then).items() if old != getattr(now, name)}
