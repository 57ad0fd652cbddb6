"""Which observers enter the analysis, and why the others do not."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.ratings.checks import REQUIRED, checked, scale_of
from retouchlab_analysis.ratings.design import Design, first_ratings
from retouchlab_analysis.screening.behaviour import observer_behaviour
from retouchlab_analysis.screening.bt500 import bt500_outliers
from retouchlab_analysis.screening.rules import BEHAVIOUR_RULES, RULES, SCREENS, Evidence, Reasons, measure_agreement
from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_inputs.errors import InputError, counted, listed


@dataclass(frozen=True, repr=False)
class Screening:
    """The verdict of every rule, whether or not it was ``applied``.

    ``caught`` maps each rule that could judge to its reasons by observer, ``unsupported`` each other rule to what the
    data lack, and ``wording`` each rule to its criterion. ``observers`` holds the measurements, a row per observer.
    """

    screen: str
    applied: tuple[str, ...]
    thresholds: Thresholds
    caught: dict[str, Reasons]
    unsupported: dict[str, str]
    wording: dict[str, str]
    observers: pd.DataFrame

    @property
    def excluded(self) -> dict[Hashable, list[str]]:
        """The observers who are left out, each with their reasons."""
        return self.caught_by(self.applied)

    @property
    def flagged(self) -> dict[Hashable, list[str]]:
        """The observers who are kept although strict screening would exclude them."""
        excluded = self.excluded
        return {who: why for who, why in self.caught_by(SCREENS["strict"]).items() if who not in excluded}

    def __repr__(self) -> str:
        verdicts = f"{len(self.excluded):,} excluded, {len(self.flagged):,} flagged"
        return f"<Screening '{self.screen}' of {counted(len(self.observers), 'observer')}: {verdicts}>"

    def caught_by(self, rules: Iterable[str]) -> dict[Hashable, list[str]]:
        """The observers whom any of these rules would exclude."""
        reasons: dict[Hashable, list[str]] = {}
        for rule in rules:
            for observer, reason in self.caught.get(rule, {}).items():
                reasons.setdefault(observer, []).append(reason)
        return reasons


def screen_observers(
    ratings: pd.DataFrame,
    *,
    observers: pd.DataFrame | None = None,
    screen: str = "default",
    thresholds: Thresholds | None = None,
    scale: tuple[float, float] | None = None,
) -> Screening:
    """Judge each observer of a long table by every rule.

    `screen` names the rules that exclude: ``default``, ``strict``, ``none``, a single rule, or several with commas.
    `observers`, indexed by observer, may hold ``failed_checks``.
    """
    applied, limits, ratings = rules_of(screen), thresholds or Thresholds(), checked(ratings)
    if ratings.empty:
        return Screening(screen, applied, limits, {}, dict.fromkeys(RULES, "There are no ratings."), {}, pd.DataFrame())
    table = observer_behaviour(ratings, Design.of(ratings))
    design = Design.of(first_ratings(ratings.filter([*REQUIRED, "trial"])))
    table["failed_checks"] = np.nan if observers is None else observers.get("failed_checks", np.nan)
    evidence = Evidence(table, design, scale_of(ratings, scale), limits)
    caught, unsupported = _judge(evidence, BEHAVIOUR_RULES)

    trusted = ~table.index.isin([observer for reasons in caught.values() for observer in reasons])
    outliers = bt500_outliers(design)[["share", "rejected"]].add_prefix("bt500_")
    table = pd.concat([table, measure_agreement(design, trusted, limits), outliers], axis=1)
    disagreeing, unjudged = _judge(replace(evidence, observers=table), ("agreement", "bt500"))
    wording = {name: rule.wording(evidence) for name, rule in RULES.items()}
    return Screening(screen, applied, limits, caught | disagreeing, unsupported | unjudged, wording, table)


def rules_of(screen: str) -> tuple[str, ...]:
    """The rules that a choice of screening applies."""
    names = [name.strip().lower().replace(".", "") for name in screen.split(",")]
    if any(name not in SCREENS for name in names):
        raise InputError(f"There is no screening called '{screen}'. Choose from {listed(SCREENS, len(SCREENS))}.")
    return tuple(rule for rule in RULES if any(rule in SCREENS[name] for name in names))


def _judge(evidence: Evidence, rules: Iterable[str]) -> tuple[dict[str, Reasons], dict[str, str]]:
    caught, unsupported = {}, {}
    for name in rules:
        try:
            caught[name] = RULES[name].judge(evidence)
        except NotEstimable as lacking:
            unsupported[name] = str(lacking)
    return caught, unsupported
