"""The screening rules. Each gives a reason for every observer that it catches, or raises `NotEstimable`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtri

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.screening.behaviour import observer_agreement
from retouchlab_analysis.screening.thresholds import Thresholds

Reasons = dict[Hashable, str]


@dataclass(frozen=True)
class Evidence:
    """What rules may look at: a row per observer, the first ratings, the scale and the limits."""

    observers: pd.DataFrame
    design: Design
    scale: tuple[float, float]
    limits: Thresholds


@dataclass(frozen=True)
class Rule:
    """A rule's name for people, its judgement, and what it catches in words that fit "observers who …"."""

    title: str
    judge: Callable[[Evidence], Reasons]
    wording: Callable[[Evidence], str]


def _reasons(caught: pd.DataFrame, template: str) -> Reasons:
    return {observer: template.format(**row) for observer, row in caught.to_dict("index").items()}


def _require(evidence: Evidence, column: str, lacking: str) -> pd.Series:
    if evidence.observers[column].isna().all():
        raise NotEstimable(lacking)
    return evidence.observers[column]


def _repeat_limit(evidence: Evidence) -> float:
    return evidence.limits.repeat_deviation * (evidence.scale[1] - evidence.scale[0])


def _paper(evidence: Evidence) -> Reasons:
    hasty = (
        _require(evidence, "single_toggle_share", "Toggles were not recorded.") > evidence.limits.single_toggle_share
    )
    erratic = _require(evidence, "repeat_deviation", "Nobody rated an item twice.") > _repeat_limit(evidence)
    return _reasons(
        evidence.observers[hasty & erratic],
        "toggled once at most on {single_toggle_share:.0%} of trials, and repeats deviated by {repeat_deviation:.2f}",
    )


def _checks(evidence: Evidence) -> Reasons:
    failed = _require(evidence, "failed_checks", "There were no attention checks.")
    return _reasons(
        evidence.observers[failed > evidence.limits.max_failed_checks], "failed attention checks: {failed_checks:.0f}"
    )


def _speed(evidence: Evidence) -> Reasons:
    median = _require(evidence, "median_response_ms", "Response times were not recorded.")
    return _reasons(
        evidence.observers[median < evidence.limits.min_response_ms],
        "too fast: a median response of {median_response_ms:.0f} ms",
    )


def _constant(evidence: Evidence) -> Reasons:
    table, design, limits = evidence.observers, evidence.design, evidence.limits
    enough = design.observers.counts >= limits.min_ratings
    if not enough.any():
        raise NotEstimable(f"Nobody rated {limits.min_ratings} items.")
    # A harsh or lenient observer piles up at an end of the scale, so there a single other answer clears them.
    needed = np.where(table["commonest"].isin(evidence.scale), 1, limits.constant_share)
    suspects = enough & (table["commonest_share"] >= needed)
    if suspects.any():
        suspects &= ~_sameness_is_usual(design, table["commonest"].to_numpy(), suspects.to_numpy())
    return _reasons(table[suspects], "constant answers: {commonest:g} on {commonest_share:.0%} of trials")


def _sameness_is_usual(design: Design, commonest: np.ndarray, suspects: np.ndarray) -> np.ndarray:
    """Whether others gave a suspect's items that answer so often that a run is no surprise, as with rare events."""
    items, observers = design.items, design.observers
    values = np.unique(design.values)
    given = np.sort(items.codes * len(values) + values.searchsorted(design.values))
    theirs = suspects[observers.codes]
    who = observers.codes[theirs]
    cells = items.codes[theirs] * len(values) + values.searchsorted(commonest)[who]
    alike = np.bincount(who, given.searchsorted(cells, "right") - given.searchsorted(cells), len(observers))
    own = design.values == commonest[observers.codes]
    others = observers.sum(items.counts[items.codes] - 1)
    chance = (alike - observers.sum(own)) / np.maximum(others, 1)
    surprise = bdtrc(observers.sum(own) - 1, observers.counts, chance.clip(0, 1))
    return (surprise > 1e-3) | (chance > 0.9)


def measure_agreement(design: Design, trusted: np.ndarray, limits: Thresholds) -> pd.DataFrame:
    """Agreement with the others, measured again without those who agree poorly, as they blur the consensus."""
    first = observer_agreement(design, trusted)
    return observer_agreement(design, trusted & ~_agrees_poorly(first, limits).to_numpy())


def _fisher(table: pd.DataFrame, limits: Thresholds) -> tuple[pd.Series, pd.Series]:
    """Agreement on Fisher's scale for those who can be judged, and the margin of chance."""
    z = np.arctanh(table["agreement"].clip(-0.999, 0.999)).where(table["compared"] >= limits.min_ratings)
    return z, ndtri(1 - limits.agreement_level) / np.sqrt((table["compared"] - 3).clip(lower=1))


def _agrees_poorly(table: pd.DataFrame, limits: Thresholds) -> pd.Series:
    z, margin = _fisher(table, limits)
    return (z < margin) & (z < z.dropna().median() - margin)


def _agreement(evidence: Evidence) -> Reasons:
    table = evidence.observers
    z, margin = _fisher(table, evidence.limits)
    if z.count() < 3:
        raise NotEstimable(f"Fewer than three observers share {evidence.limits.min_ratings} varied items with others.")
    poor, reversed_ = _agrees_poorly(table, evidence.limits), z < -margin
    return _reasons(table[poor & reversed_], "reversed: correlation {agreement:.2f} with the others") | _reasons(
        table[poor & ~reversed_], "no better than chance: correlation {agreement:.2f} with the others"
    )


def _bt500(evidence: Evidence) -> Reasons:
    if evidence.design.items.counts.max(initial=0) < 6:
        raise NotEstimable("No item has six ratings, and with fewer none can lie two deviations from the mean.")
    return _reasons(
        evidence.observers[evidence.observers["bt500_rejected"]],
        "BT.500: {bt500_share:.0%} of ratings are outliers, on both sides",
    )


RULES = {
    "paper": Rule(
        "Kee and Farid's rule",
        _paper,
        lambda e: (
            f"toggled at most once on more than {e.limits.single_toggle_share:.0%} of trials and also had a mean "
            f"standard deviation above {_repeat_limit(e):.3g} on repeated items"
        ),
    ),
    "checks": Rule(
        "Failed checks", _checks, lambda e: f"failed {e.limits.max_failed_checks + 1} or more attention checks"
    ),
    "speed": Rule("Speed", _speed, lambda e: f"had a median response time below {e.limits.min_response_ms:g} ms"),
    "constant": Rule(
        "Constant answers",
        _constant,
        lambda e: (
            f"gave one answer on at least {e.limits.constant_share:.0%} of trials (on all, if it was an end of the "
            "scale) where others did not"
        ),
    ),
    "agreement": Rule(
        "Agreement",
        _agreement,
        lambda e: (
            "correlated with the others no better than chance and worse than the median observer "
            f"(each one-sided, at the {e.limits.agreement_level:g} level)"
        ),
    ),
    "bt500": Rule("ITU-R BT.500", _bt500, lambda _: "were rejected by the outlier count of ITU-R BT.500"),
}
BEHAVIOUR_RULES = ("paper", "checks", "speed", "constant")
SCREENS = {
    "none": (),
    "default": BEHAVIOUR_RULES,
    "strict": (*BEHAVIOUR_RULES, "agreement"),
    **{name: (name,) for name in RULES},
}
