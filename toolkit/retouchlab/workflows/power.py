"""Planning a study for the power to show an effect."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from retouchlab.reports.planning.tables import size_rows
from retouchlab.workflows.result import Result
from retouchlab_analysis import Analysis, Outcomes, PowerPlan, Variances, plan_power
from retouchlab_analysis.planning.designs import (
    DESIGNS,
    QUESTIONNAIRE,
    Basis,
    piloted_outcome,
    piloted_ratings,
    stated_design,
)
from retouchlab_analysis.planning.power import OutcomeDesign
from retouchlab_analysis.planning.sessions import Pay, usual_excluded_share, usual_minutes, usual_pace
from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.files import check_replaceable, write_atomically
from retouchlab_inputs.options import refuse_options
from retouchlab_inputs.spreadsheets import write_csv

Pilot = Analysis | Outcomes | Variances | None
_TITLE = "A plan for power"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PowerResult(Result, PowerPlan):
    """Whether the wanted power is `possible`, its `observers`, `items` and `cost`, and a `table()` of other studies."""

    command = "plan"

    def _write(self, folder: Path) -> dict[str, Path]:
        from retouchlab.reports.page import figure_uri, render, write_report
        from retouchlab.reports.planning.power import CAPTION, power_figure

        made = {"report": folder / "power.html", "plan": folder / "power.json", "sizes": folder / "sizes.csv"}
        for path, mark in zip(
            made.values(), (f"<title>{_TITLE}", '"wanted_power"', "analysed,observers,"), strict=True
        ):
            check_replaceable(path, mark)
        plot = figure_uri(power_figure(self))
        section = render("power.html", plan=self, plot=plot, caption=CAPTION, sizes=size_rows(self))
        write_report(made["report"], _TITLE, [section])
        write_atomically(made["plan"], json.dumps(self.to_dict(), indent=2))
        write_csv(self.table(), made["sizes"])
        return made

    def _repr_html_(self) -> str:
        from retouchlab.reports.notebook.view import frame_of, view
        from retouchlab.reports.page import figure_uri
        from retouchlab.reports.planning.power import CAPTION, power_figure

        return view(
            self.headline,
            self.notes,
            warnings=self.basis.warnings,
            pictures={CAPTION: figure_uri(power_figure(self))},
            tables={"Studies that would do": frame_of(size_rows(self)).rename_axis(size_rows(self).headings[0])},
        )


def plan_for_effect(
    pilot: Pilot,
    effect: float,
    *,
    power: float | None,
    design: str | None,
    levels: int | None,
    effect_variances: tuple[float, float] | None,
    deviation: float | None,
    correlation: float | None,
    items: int | None,
    per_observer: int | None,
    minutes: float | None,
    hourly_pay: float,
    fee: float,
    excluded_share: float | None,
) -> PowerResult:
    """See `plan`. The `pilot` has been analysed, or is stated variances."""
    design = design and design.strip().lower().replace("_", "-").replace(" ", "-")
    if isinstance(pilot, Outcomes) or design == QUESTIONNAIRE:
        refuse_options("the outcome is a questionnaire's", items=items, per_observer=per_observer)
        refuse_options("the outcome is a questionnaire's", effect_variances=effect_variances)
        basis = _of_outcome(pilot, design, levels, deviation, correlation)
        minutes = usual_minutes(pilot) if minutes is None else minutes
    else:
        refuse_options(f"there is no --design {QUESTIONNAIRE}", deviation=deviation, correlation=correlation)
        basis = _of_ratings(pilot, design, levels, effect_variances)
        if items is None and isinstance(pilot, Analysis) and pilot.comparison and levels is None:
            items = pilot.comparison.ratings["item"].nunique()
    pay = Pay(hourly_pay, fee, usual_excluded_share(pilot) if excluded_share is None else excluded_share)
    wishes = {"power": power, "items": items, "per_observer": per_observer, "minutes": minutes}
    given = {name: value for name, value in wishes.items() if value is not None}
    return PowerResult.of(plan_power(basis, effect, pace=usual_pace(pilot), pay=pay, **given))  # type: ignore[arg-type]


def one_outcome(pilot: object, name: str | None) -> Outcomes:
    """A pilot's only outcome, or the one that is named."""
    outcomes = pilot if isinstance(pilot, Outcomes) else getattr(pilot, "outcomes", None)
    if outcomes is None:
        raise InputError(f"--outcome needs a pilot with arms. Without one, state --design {QUESTIONNAIRE}.")
    names = [
        each for each in (*outcomes.compared, *outcomes.unavailable) if (name or each).casefold() == each.casefold()
    ]
    if len(names) != 1:
        raise InputError(f"A plan is for one outcome. Name one of {listed(outcomes.compared, 20)} with --outcome.")
    if reason := outcomes.unavailable.get(names[0]):
        raise InputError(f"The pilot cannot support a plan for {names[0]}. {reason}")
    return replace(outcomes, compared={names[0]: outcomes[names[0]]})


def _source(pilot: Analysis | Outcomes) -> str:
    return "the simulated pilot" if pilot.simulated else "the pilot"


def _of_outcome(
    pilot: Pilot, design: str | None, levels: int | None, deviation: float | None, correlation: float | None
) -> Basis:
    if isinstance(pilot, Outcomes):
        refuse_options("the pilot shows it", design=design, deviation=deviation, correlation=correlation)
        return piloted_outcome(next(iter(pilot.compared.values())), levels, _source(pilot))
    if isinstance(pilot, Analysis):
        refuse_options("a pilot's questionnaire is read with --outcome NAME", design=design)
    refuse_options("a questionnaire's answers have a --deviation", variances=pilot)
    source = "none was stated, so the effect is Cohen's d" if deviation is None else "as stated"
    stated = OutcomeDesign(2 if levels is None else levels, 1 if deviation is None else deviation, correlation)
    return Basis(stated, source)


def _of_ratings(
    pilot: Analysis | Variances | None,
    design: str | None,
    levels: int | None,
    effect_variances: tuple[float, float] | None,
) -> Basis:
    if isinstance(pilot, Analysis) and pilot.comparison:
        refuse_options("the pilot's conditions show it", design=design, effect_variances=effect_variances)
        return piloted_ratings(pilot.comparison, levels, _source(pilot))
    if design is None:
        raise InputError(
            "--effect needs a design. Give a pilot with --by COLUMN or --outcome NAME, "
            f"or else --design with one of {listed(DESIGNS)}."
        )
    variances = pilot.variance if isinstance(pilot, Analysis) else pilot
    if variances is None:
        lack = "The pilot is too small to show its variances. State" if pilot else "Give a pilot, or state"
        raise InputError(f"--effect needs variances. {lack} --variances ITEM OBSERVER RESIDUAL.")
    source = f"{_source(pilot)} and --effect-variances" if isinstance(pilot, Analysis) else "what you stated"
    return Basis(stated_design(design, variances, effect_variances, 2 if levels is None else levels), source)
