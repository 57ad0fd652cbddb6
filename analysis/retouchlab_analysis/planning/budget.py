"""How many observers, hours and how much money a wanted reliability takes."""

from dataclasses import dataclass

import pandas as pd

from retouchlab_analysis.planning.sessions import Pay, usual_excluded_share, usual_pace, whole
from retouchlab_analysis.reliability.variance import Variances
from retouchlab_analysis.results.analysis import Analysis
from retouchlab_inputs.errors import InputError

_PAPER_ITEMS, _PAPER_SESSION = 468, 60
_PAPER_SINGLE = 0.97 / (50 - 49 * 0.97)  # ICC(1,k) was 0.97 at 50 ratings; this is Spearman-Brown backwards.
_USUAL_TARGETS = (0.8, 0.9, 0.95, 0.97, 0.99)


@dataclass(frozen=True)
class Assumptions:
    """The study that a plan is for. ``single_reliability`` is the ICC of one rating; ``fee`` comes on top of pay."""

    single_reliability: float
    items: int
    per_observer: int
    minutes: float
    hourly_pay: float
    fee: float
    excluded_share: float

    def __post_init__(self) -> None:
        if not 1 <= self.per_observer <= self.items < 1e9:
            raise InputError("Items and items per observer must be above zero.")


@dataclass(frozen=True)
class Budget:
    """The least study that is expected to reach a reliability. ``observers`` includes those who will be excluded."""

    reliability: float
    ratings_per_item: int
    observers: int
    hours: float
    cost: float


@dataclass(frozen=True, repr=False)
class Plan(Budget):
    """The budget for the wanted reliability, with what it rests on and what other targets would take."""

    basis: str
    assumptions: Assumptions
    cautious: Budget | None
    """The budget if single ratings are as unreliable as the pilot's 95% interval allows."""
    alternatives: dict[float, Budget]

    def __repr__(self) -> str:
        return (
            f"<Plan for ICC(1,k) = {self.reliability:.3f}: {self.ratings_per_item:,} ratings an item, "
            f"{self.observers:,} observers, {self.hours:,.1f} hours, a cost of {self.cost:,.2f}; from {self.basis}>"
        )

    def table(self) -> pd.DataFrame:
        """A row for each of the usual targets, and for the wanted one."""
        return pd.DataFrame(list(self.alternatives.values()), index=pd.Index(self.alternatives, name="target"))


def plan_study(
    pilot: Analysis | Variances | None = None,
    *,
    reliability: float = 0.95,
    items: int | None = None,
    per_observer: int | None = None,
    minutes: float | None = None,
    hourly_pay: float = 12,
    fee: float = 0.333,
    excluded_share: float | None = None,
) -> Plan:
    """Plan for an ICC(1,k) of the items' plain means, from a pilot, stated variances, or Kee and Farid's study.

    Where `items`, `minutes` or `excluded_share` is not given, it comes from the pilot, or else from their study.
    """
    if not 0 < reliability < 1:
        raise InputError(f"The wanted reliability is {reliability:g}; it must lie between 0 and 1, such as 0.95.")
    single, lowest, basis = _single_reliability(pilot)
    if items is None:
        items = pilot.n_items if isinstance(pilot, Analysis) else _PAPER_ITEMS
    per_observer = min(_usual_session(pilot, items) if per_observer is None else per_observer, items)
    minutes = usual_pace(pilot) * per_observer if minutes is None else minutes
    excluded_share = usual_excluded_share(pilot) if excluded_share is None else excluded_share
    study = Assumptions(single, items, per_observer, minutes, hourly_pay, fee, excluded_share)
    budgets = {target: _budget(study, single, target) for target in sorted({*_USUAL_TARGETS, reliability})}
    cautious = _budget(study, lowest, reliability) if lowest > 0 else None
    return Plan(**vars(budgets[reliability]), basis=basis, assumptions=study, cautious=cautious, alternatives=budgets)


def _usual_session(pilot: Analysis | Variances | None, items: int) -> int:
    """Where nobody in the pilot met an original twice, a session has at most one item of each."""
    if isinstance(pilot, Analysis) and pilot.comparison and (content := pilot.comparison.content):
        ratings = pilot.comparison.ratings
        if not ratings.duplicated(["observer", content]).any():
            return min(_PAPER_SESSION, max(items * ratings[content].nunique() // ratings["item"].nunique(), 1))
    return _PAPER_SESSION


def _single_reliability(pilot: Analysis | Variances | None) -> tuple[float, float, str]:
    """The ICC of one rating, its lower limit if known (or else 0), and where it comes from."""
    if pilot is None:
        return _PAPER_SINGLE, 0, "Kee and Farid's study (0.97 at 50 ratings a pair); run a pilot for your own items"
    if isinstance(pilot, Variances):
        if not (0 < pilot.item < 1e30 and 0 <= pilot.observer < 1e30 and 0 <= pilot.residual < 1e30):
            raise InputError("The variance between items must be above zero, and the other two must not be negative.")
        return pilot.item / (pilot.item + pilot.observer + pilot.residual), 0, "the stated variances"
    name = next((name for name in ("ICC(2,1)", "ICC(1,1)") if name in pilot.reliability.index), None)
    if name is None:
        raise InputError(f"The pilot cannot support a plan. {pilot.unavailable['ICC(1,1)']}")
    value, low = map(float, pilot.reliability.loc[name, ["value", "low"]])
    if value <= 0:
        raise InputError("The pilot does not show that observers tell its items apart. Pilot more varied items.")
    return value, low, f"the {'simulated ' if pilot.simulated else ''}pilot's {name}"


def _budget(study: Assumptions, single: float, target: float) -> Budget:
    """The Spearman-Brown formula. Two ratings are the fewest that let reliability be measured."""
    ratings = max(whole(target / (1 - target) * (1 - single) / single), 2)
    pay = Pay(study.hourly_pay, study.fee, study.excluded_share)
    bill = pay.bill(whole(ratings * study.items / study.per_observer), study.minutes)
    return Budget(ratings * single / (1 + (ratings - 1) * single), ratings, *bill)
