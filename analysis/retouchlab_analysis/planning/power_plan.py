"""A plan for power: the study to run, the others that would do, and the words for them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from retouchlab_analysis.comparisons.phrases import joined
from retouchlab_analysis.planning.designs import Basis
from retouchlab_analysis.planning.power import OutcomeDesign, RatingDesign
from retouchlab_analysis.planning.sessions import Pay
from retouchlab_analysis.planning.sizes import MOST_OBSERVERS, Aim, OutcomeSizes, RatingSizes, Size
from retouchlab_inputs.errors import InputError, counted

_USUAL_POWERS = (0.8, 0.9, 0.95)
_USUAL_MINUTES = 10


@dataclass(frozen=True, eq=False, repr=False)
class PowerPlan:
    """The least study with the wanted power. If the `items` are too few for any, `observers` and `cost` are None."""

    effect: float
    wanted_power: float
    items: int | None
    suggested: Size
    """The study to run: that of `items` or, if they are too few, of enough."""
    alternatives: tuple[Size, ...]
    """Studies of other numbers of items, or for a questionnaire, of other powers."""
    fewest_items: int | None
    highest_power: float
    """What `items` would give with any number of observers."""
    cautious: tuple[str, float] | None
    """The pilot's variance whose doubt matters most, and the suggested study's power at the top of its interval."""
    curves: pd.DataFrame
    """The ``power`` with so many ``analysed`` observers, for several numbers of ``items``."""
    basis: Basis
    pay: Pay

    @property
    def possible(self) -> bool:
        """Whether some number of observers has the power."""
        return self.suggested.items == self.items

    @property
    def observers(self) -> int | None:
        """How many to pay, those who will be excluded among them."""
        return self.suggested.observers if self.possible else None

    @property
    def power(self) -> float | None:
        """What they give, which is a little over the wanted power."""
        return self.suggested.power if self.possible else None

    @property
    def cost(self) -> float | None:
        """What they cost."""
        return self.suggested.cost if self.possible else None

    @property
    def d(self) -> float:
        """The effect over the deviation of single answers within a condition."""
        return self.effect / self.basis.design.deviation

    def table(self) -> pd.DataFrame:
        """A row for each of the `alternatives`."""
        return pd.DataFrame(list(self.alternatives)).dropna(axis="columns", how="all")

    @property
    def headline(self) -> str:
        """The result in a sentence or two."""
        size, aim = self.suggested, f"a difference of {self.effect:g} points (d = {self.d:.2f})"
        study = f"{size.observers:,} observers" + (f" and {size.items:,} items" if size.items else "")
        bill = f"{size.hours:,.1f} hours, a cost of {size.cost:,.2f}"
        if self.possible:
            return f"{study} give {percent(size.power)} power for {aim}: {bill}."
        return (
            f"No number of observers can give {100 * self.wanted_power:g}% power for {aim} with {self.items:,} items: "
            f"the most is {percent(self.highest_power)}. It takes at least {self.fewest_items:,} items. "
            f"{study} would do: {bill}."
        )

    @property
    def notes(self) -> list[str]:
        """What the plan rests on."""
        design, size, pay = self.basis.design, self.suggested, self.pay
        notes = list(_of_ratings(self, design) if isinstance(design, RatingDesign) else _of_outcome(self, design))
        strictest = ", the strictest that Holm's correction can be" if design.levels > 2 else ""
        notes += [
            f"The test is two-sided, of one pair of conditions, at p < {design.alpha:.2g}{strictest}.",
            f"Assumed: sessions of {size.minutes:.3g} minutes; pay of {pay.hourly_pay:g} an hour plus a {pay.fee:.1%} "
            f"fee; {pay.excluded_share:.1%} paid but not analysed, which leaves {size.analysed:,} observers.",
        ]
        if self.cautious:
            notes.append(
                f"A pilot's variances are rough. With {self.cautious[0]} at the top of its 95% interval, this study "
                f"has {percent(self.cautious[1])} power."
            )
        return notes

    def __repr__(self) -> str:
        return f"<Plan: {self.headline}>"

    def to_dict(self) -> dict[str, Any]:
        """What ``plan --effect --json`` prints."""
        size = asdict(self.suggested)
        names = ("headline", "possible", "effect", "d", "wanted_power", "items", "fewest_items", "highest_power")
        return {
            **(size if self.possible else dict.fromkeys(size)),
            **{name: getattr(self, name) for name in names},
            "suggested": size,
            "alternatives": [asdict(each) for each in self.alternatives],
            "cautious": self.cautious and dict(zip(("variance", "power"), self.cautious, strict=True)),
            "basis": self.basis.source,
            "design": asdict(self.basis.design) | {"alpha": self.basis.design.alpha},
            "assumptions": asdict(self.pay),
            "notes": self.notes,
            "warnings": self.basis.warnings,
        }


def percent(power: float) -> str:
    """Rounded down, so that a power which falls short never reads as the wanted one."""
    return f"{min(int(100 * power + 1e-9), 99)}%"


def plan_power(
    basis: Basis,
    effect: float,
    *,
    power: float = 0.8,
    items: int | None = None,
    per_observer: int = 60,
    pace: float = 0.5,
    minutes: float | None = None,
    pay: Pay = Pay(),  # noqa: B008
) -> PowerPlan:
    """Plan to show a difference of `effect` points. Without `items`, enough are chosen.

    A session takes `minutes`, or else `pace` minutes for each rating.
    """
    aim, design = Aim(effect, power), basis.design
    if isinstance(design, OutcomeDesign):
        return _plan_outcome(basis, OutcomeSizes(design, aim, pay, _USUAL_MINUTES if minutes is None else minutes))
    if per_observer < (met := design.levels // design.groups):
        raise InputError(f"An observer meets {counted(met, 'condition')}, so --per-observer must be at least {met}.")
    sizes = RatingSizes(design, aim, pay, per_observer, pace, minutes)
    return _plan_ratings(basis, sizes, sizes.enough_items if items is None else _usable(items, design))


def _usable(items: int, design: RatingDesign) -> int:
    fewest = design.item_step * (design.levels if design.once else 2)
    if not fewest <= items <= 10**6:
        raise InputError(f"--items counts those of all conditions. It takes {fewest:,} to a million, not {items:,}.")
    return items - items % design.item_step


def _plan_ratings(basis: Basis, sizes: RatingSizes, items: int) -> PowerPlan:
    design, enough, step = sizes.design, sizes.enough_items, sizes.design.item_step
    counts = sorted({items, step * ((sizes.fewest_items + enough) // (2 * step)), enough, 2 * enough})
    found = {count: size for count in counts if (size := sizes.with_items(count))}
    size = found.get(items) or found[enough]
    doubted = {
        basis.names[part]: replace(sizes, design=replace(design, variances={**design.variances, part: high}))
        for part, high in basis.highest.items()
    }
    powers = {name: each.power(size.analysed, size.items or items) for name, each in doubted.items()}
    most = 2 * max(size.analysed, found[enough].analysed)
    return PowerPlan(
        effect=sizes.aim.effect,
        wanted_power=sizes.aim.power,
        items=items,
        suggested=size,
        alternatives=tuple(found.values()),
        fewest_items=sizes.fewest_items,
        highest_power=sizes.power(MOST_OBSERVERS, items),
        cautious=min(powers.items(), key=lambda each: each[1], default=None),
        curves=pd.concat([sizes.curve(count, most) for count in counts], ignore_index=True),
        basis=basis,
        pay=sizes.pay,
    )


def _plan_outcome(basis: Basis, sizes: OutcomeSizes) -> PowerPlan:
    size, aim = sizes.least(), sizes.aim
    others = [replace(sizes, aim=Aim(aim.effect, each)).least() for each in sorted({*_USUAL_POWERS, aim.power})]
    cautious = None
    if basis.highest:
        wide = replace(sizes.design, deviation=basis.highest["residual"] ** 0.5)
        cautious = basis.names["residual"], wide.power(aim.effect, size.analysed)
    return PowerPlan(
        effect=aim.effect,
        wanted_power=aim.power,
        items=None,
        suggested=size,
        alternatives=tuple(dict.fromkeys(others)),
        fewest_items=None,
        highest_power=1,
        cautious=cautious,
        curves=sizes.curve(max(2 * size.analysed, others[-1].analysed)),
        basis=basis,
        pay=sizes.pay,
    )


def _of_ratings(plan: PowerPlan, design: RatingDesign) -> Iterator[str]:
    size, items = plan.suggested, plan.suggested.items or 0
    who = "Every observer meets each of them" if design.groups == 1 else "Each has its own arm of observers"
    if "item" in design.within:
        what = "every item is rated in each"
    elif "original" in design.within:
        what = f"each of {items // design.item_step:,} originals has {counted(design.versions or 1, 'item')} in each"
    else:
        what = f"each has {items // design.levels:,} items of its own"
        what += f", from {items // design.item_step:,} originals" if design.versions else ""
    once = f", meeting no {'original' if design.versions else 'item'} in two conditions" if design.once else ""
    session = f"An observer gives {counted(size.per_observer or 0, 'rating')}{once}"
    yield f"There are {design.levels} conditions. {who}, and {what}. {session}."
    parts = [f"{plan.basis.names.get(part, part)} {value:.3g}" for part, value in design.variances.items()]
    yield f"The variances, from {plan.basis.source}, are {joined(parts)}."


def _of_outcome(plan: PowerPlan, design: OutcomeDesign) -> Iterator[str]:
    yield f"There are {design.levels} arms, and each observer gives one answer or scale score."
    before = "It is not asked beforehand, which would save observers"
    if design.correlation is not None:
        before = f"It is adjusted for the same question beforehand, with which it correlates {design.correlation:.2f}"
    yield f"Its deviation within an arm is {design.deviation:.3g} ({plan.basis.source}). {before}."
