"""The design to plan for: a pilot's, or one that is stated."""

from dataclasses import dataclass, field

from retouchlab_analysis.comparisons import Comparison
from retouchlab_analysis.outcomes import Outcome
from retouchlab_analysis.planning.power import OutcomeDesign, RatingDesign
from retouchlab_analysis.reliability.variance import Variances
from retouchlab_inputs.errors import InputError, listed

QUESTIONNAIRE = "questionnaire"
_WITHIN = {"within-observers": ("observer", "original"), "between-items": ("observer",), "between-arms": ("item",)}
DESIGNS = (*_WITHIN, QUESTIONNAIRE)


@dataclass(frozen=True)
class Basis:
    """A `design`, with the `source` of its variances and what is doubtful about them."""

    design: RatingDesign | OutcomeDesign
    source: str
    names: dict[str, str] = field(default_factory=dict)
    """The pilot's own name for each variance."""
    highest: dict[str, float] = field(default_factory=dict)
    """The top of each variance's 95% interval."""
    warnings: tuple[str, ...] = ()


def stated_design(
    name: str, variances: Variances, effect_variances: tuple[float, float] | None, levels: int = 2
) -> RatingDesign:
    """One of the `DESIGNS` for ratings. `effect_variances` are those of items' and of observers' effects."""
    if name not in _WITHIN:
        raise InputError(f"There is no design '{name}'. Choose from {listed(DESIGNS)}.")
    if effect_variances is None:
        halves = f"{variances.item / 2:.2g} {variances.observer / 2:.2g}"
        raise InputError(
            "Power depends most on how much items and observers differ in the effect. Give a pilot of the conditions "
            f"with --by, or state it. Half of their own variances would be --effect-variances {halves}."
        )
    shares_originals = "original" in _WITHIN[name]
    item, item_effect = ("original", "item") if shares_originals else ("item", "item:condition")
    parts = {item: variances.item, item_effect: effect_variances[0], "observer": variances.observer}
    parts |= {"observer:condition": effect_variances[1], "residual": variances.residual}
    return RatingDesign(levels, _WITHIN[name], parts, versions=1 if shares_originals else None)


def piloted_ratings(pilot: Comparison, levels: int | None, source: str) -> Basis:
    """The design and the variances that a comparison found."""
    factor = _one_factor(pilot)
    if pilot.unsampled:
        raise InputError(
            f"The pilot has too few {pilot.unsampled[0]} to show how much they differ, so it cannot support a plan. "
            "Pilot several in each condition, or state --design and --variances."
        )
    ratings = pilot.ratings
    within = tuple(who.removesuffix("s") for who, how in pilot.varies[factor].items() if how == "within")
    originals = None if "item" in within else pilot.content
    columns = {"observer": "observer", "item": "item"} | ({"original": pilot.content} if pilot.content else {})
    names = {"residual": "residual"} | columns
    names |= {f"{sample}:condition": f"{column}:{factor}" for sample, column in columns.items()}
    found = pilot.variances.set_index("term")
    names = {part: name for part, name in names.items() if name in found.index}
    met = ratings.groupby(["observer", originals or "item"], observed=True)[factor].nunique()
    design = RatingDesign(
        len(pilot.means) if levels is None else levels,
        within,
        {part: float(found.loc[name, "variance"]) for part, name in names.items()},
        round(ratings.groupby([originals, factor], observed=True)["item"].nunique().mean()) if originals else None,
        once="observer" in within and len(within) > 1 and bool(met.max() == 1),
        one_version=bool(originals) and not ratings.duplicated(["observer", originals, factor]).any(),
    )
    warnings = [
        f"Each of the pilot's {sample}s has about one rating in a condition, so it cannot tell their differences from "
        f"noise. If the study gives each {sample} more, its power will be lower than planned."
        for sample in ("observer", "item")
        if (f"{sample}:condition" if sample in within else sample) not in names
    ]
    highest = {part: float(found.loc[name, "high"]) for part, name in names.items()}
    return Basis(design, source, names, highest, (*pilot.warnings, *warnings))


def piloted_outcome(pilot: Outcome, levels: int | None, source: str) -> Basis:
    """The deviation of a pilot's answers, and their correlation with those beforehand."""
    design = OutcomeDesign(len(pilot.means) if levels is None else levels, pilot.deviation, pilot.correlation)
    return Basis(
        design, f"in {source}", {"residual": f"the variance of {pilot.name}"}, {"residual": pilot.deviation_high**2}
    )


def _one_factor(pilot: Comparison) -> str:
    if len(pilot.by) > 1:
        raise InputError(f"A plan is for one factor. Give --by {pilot.by[0]} or --by {pilot.by[1]}.")
    if pilot.is_trend(factor := pilot.by[0]):
        raise InputError(
            f"{factor} holds numbers, and a plan is for a difference between two conditions, not for a trend. "
            f"Add --categorical {factor}."
        )
    return factor
