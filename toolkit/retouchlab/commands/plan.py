"""`retouchlab plan`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import retouchlab
from retouchlab.commands import rating_options as options
from retouchlab.commands.analyze import analyze
from retouchlab.commands.options import Figures, JsonFlag, OptionalScreen
from retouchlab.commands.terminal import finish, labelled, print_json
from retouchlab_inputs.options import with_options_of

app = typer.Typer()


def _for_power(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=f"With --effect: {text[0].lower()}{text[1:]}", metavar=metavar)


@app.command()
@with_options_of(analyze, "with_table", "match_case")
def plan(
    ctx: typer.Context,
    pilot: Annotated[Path | None, typer.Argument(help="A pilot study's folder, or a table of its ratings.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the plan here.")] = None,
    reliability: Annotated[
        float | None, typer.Option(help="The ICC(1,k) that the items' means should reach. [default: 0.95]")
    ] = None,
    effect: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Plan to show this difference between two conditions.")
    ] = None,
    power: Annotated[float | None, _for_power("The wanted chance of showing it. [default: 0.8]")] = None,
    by: Annotated[str | None, _for_power("The pilot's column of conditions.", "COLUMN")] = None,
    content: Annotated[str | None, _for_power("The pilot's column of originals.", "COLUMN")] = None,
    categorical: Annotated[str | None, _for_power("Say that the numbers in --by name conditions.", "COLUMN")] = None,
    outcome: Annotated[str | None, _for_power("The question in the pilot's questionnaire.", "NAME")] = None,
    design: Annotated[
        str | None, _for_power("Without those, within-observers, between-items, between-arms or questionnaire.", "NAME")
    ] = None,
    levels: Annotated[int | None, _for_power("The number of conditions. [default: the pilot's, or 2]")] = None,
    effect_variances: Annotated[
        tuple[float, float] | None, _for_power("How much items and observers differ in the effect.", "ITEM OBSERVER")
    ] = None,
    deviation: Annotated[
        float | None, _for_power("The SD of a questionnaire's scores within an arm. [default: 1]")
    ] = None,
    correlation: Annotated[float | None, _for_power("That of those scores with the same ones beforehand.")] = None,
    items: Annotated[
        int | None,
        typer.Option("--items", "--pairs", help="Items to rate. [default: the pilot's, or 468; enough for --effect]"),
    ] = None,
    variances: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="ITEM OBSERVER RESIDUAL", help="Variances to plan with, in place of a pilot."),
    ] = None,
    per_observer: Annotated[int | None, typer.Option(help="Different items in one session. [default: 60]")] = None,
    minutes: Annotated[float | None, typer.Option(help="Length of a session. [default: from the pilot's pace]")] = None,
    hourly_pay: Annotated[float, typer.Option(help="What an observer earns in an hour.")] = 12,
    fee: Annotated[float, typer.Option(help="The platform's share on top of pay.")] = 0.333,
    excluded_share: Annotated[
        float | None, typer.Option(help="Share of observers screened out. [default: the pilot's, or 0.095]")
    ] = None,
    screen: OptionalScreen = None,
    figures: Figures = None,
    as_json: JsonFlag = False,
    **_reading: Any,
) -> None:
    """Work out the observers, hours and cost for a wanted reliability, or for the power to show an effect."""
    from retouchlab.commands.printing.planning import show_budget, show_power
    from retouchlab.workflows.planning import PlanResult

    result = retouchlab.plan(**options.rating_keywords(ctx))
    if as_json:
        print_json(result.to_dict() | {"files": result.files})
        return
    next_steps = show_budget(result) if isinstance(result, PlanResult) else show_power(result)
    finish(labelled(result.files), next_steps)
