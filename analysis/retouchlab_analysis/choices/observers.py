"""Which observers' choices count, and who seems to choose at random.

Let t = 2Φ(η) - 1 be the lead that the others give an item, and y be 1 if it was chosen and -1 if not. An observer's
*agreement* is Σ y t / Σ t²: about 1 for one who chooses as the others do, and 0 for one who chooses at random, for whom
its standard error is 1 / √Σ t². Pairs on which the others are split count for nothing.
"""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_analysis.screening.verdicts import rules_of
from retouchlab_inputs.errors import InputError

Reasons = dict[Hashable, list[str]]
THRESHOLDS = ("max_failed_checks", "min_response_ms", "agreement_level", "min_ratings")
"""Those that bear on choices."""


def choice_rules(screen: str) -> tuple[str, ...]:
    """The rules that a choice of screening applies."""
    for name in screen.split(","):
        if rules_of(name) in (("paper",), ("constant",), ("bt500",)):
            raise InputError(
                f"--screen {name.strip()} judges ratings. For choices, use default, strict, none, checks, speed or "
                "agreement."
            )
    return rules_of(screen)


def behaviour(choices: pd.DataFrame, known: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each observer. `known` is indexed by observer, and may hold ``failed_checks``."""
    rows = pd.DataFrame({"first": choices["chosen"].eq(choices["first"]), "ms": choices.get("response_ms", np.nan)})
    table = rows.groupby(choices["observer"]).agg(
        n=("first", "size"), first_share=("first", "mean"), median_response_ms=("ms", "median")
    )
    return table.assign(failed_checks=np.nan if known is None else known.get("failed_checks", np.nan))


def careless(observers: pd.DataFrame, rules: tuple[str, ...], limits: Thresholds) -> Reasons:
    """Those who failed checks or were too fast, as far as the `rules` ask."""
    reasons: Reasons = {}
    failed, times = observers["failed_checks"], observers["median_response_ms"]
    for who, count in failed[failed > limits.max_failed_checks].items() if "checks" in rules else ():
        reasons.setdefault(who, []).append(f"failed attention checks: {count:.0f}")
    for who, median in times[times < limits.min_response_ms].items() if "speed" in rules else ():
        reasons.setdefault(who, []).append(f"too fast: a median response of {median:.0f} ms")
    return reasons


def agreement(contests: Contests, expected: np.ndarray, limits: Thresholds) -> tuple[pd.Series, Reasons]:
    """Each observer's agreement, and those who are no better than chance and far below the typical one."""
    lead, counts = 2 * ndtr(expected) - 1, np.bincount(contests.observer)
    evidence = np.bincount(contests.observer, lead**2)
    evidence[(counts < limits.min_ratings) | (evidence < 1e-6)] = np.nan
    slope = pd.Series(np.bincount(contests.observer, contests.outcome * lead) / evidence, contests.observers)
    margin = -ndtri(limits.agreement_level) / np.sqrt(evidence)
    typical = slope.dropna().median()
    is_poor = (slope < margin) & (slope < typical - margin) & (slope < typical / 3)
    is_poor &= typical > 1 / 3  # Where observers share no view, nobody can depart from it.
    first_share = np.bincount(contests.observer, contests.outcome == contests.side) / counts
    reasons: Reasons = {}
    for at in np.flatnonzero(is_poor):
        if abs(first_share[at] - 0.5) >= 0.4:
            how = f"the same side on {max(first_share[at], 1 - first_share[at]):.0%} of trials"
        else:
            how = "against the others" if slope.iloc[at] < -margin[at] else "as if at random"
        reasons[slope.index[at]] = [f"chose {how}: an agreement of {slope.iloc[at]:z.2f}".replace("-", "−")]
    return slope, reasons
