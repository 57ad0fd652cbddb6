"""`retouchlab plan`"""

from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import retouchlab
from retouchlab.commands import rating_options as options
from retouchlab.commands.options import Figures, JsonFlag, OptionalScreen, Scale, Sheet
from retouchlab.commands.terminal import command, finish, labelled, print_json, say, show_table

if TYPE_CHECKING:
    from retouchlab_analysis import Plan

app = typer.Typer()


@app.command()
def plan(
    ctx: typer.Context,
    pilot: Annotated[Path | None, typer.Argument(help="A pilot study's folder, or a table of its ratings.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the plan here.")] = None,
    reliability: Annotated[float, typer.Option(help="The ICC(1,k) that the items' means should reach.")] = 0.95,
    items: Annotated[
        int | None, typer.Option("--items", "--pairs", help="Items to rate. [default: the pilot's, or 468]")
    ] = None,
    variances: Annotated[
        tuple[float, float, float] | None,
        typer.Option(metavar="ITEM OBSERVER RESIDUAL", help="Variances to plan with, in place of a pilot."),
    ] = None,
    per_observer: Annotated[int, typer.Option(help="Different items in one session.")] = 60,
    minutes: Annotated[float | None, typer.Option(help="Length of a session. [default: from the pilot's pace]")] = None,
    hourly_pay: Annotated[float, typer.Option(help="What an observer earns in an hour.")] = 12,
    fee: Annotated[float, typer.Option(help="The platform's share on top of pay.")] = 0.333,
    excluded_share: Annotated[
        float | None, typer.Option(help="Share of observers screened out. [default: the pilot's, or 0.095]")
    ] = None,
    screen: OptionalScreen = None,
    threshold: options.Threshold = None,
    item: options.Item = None,
    observer: options.Observer = None,
    rating: options.Rating = None,
    question: options.Question = None,
    questions_in: options.QuestionsIn = None,
    rows: options.Rows = None,
    grid: options.Grid = None,
    labels: options.Labels = None,
    scale: Scale = None,
    missing: options.Missing = None,
    ignore: options.Ignore = None,
    where: options.Where = None,
    without: options.Without = None,
    all_rows: options.AllRows = None,
    repeats: options.Repeats = None,
    sheet: Sheet = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    match_case: options.MatchCase = None,
    figures: Figures = None,
    as_json: JsonFlag = False,
) -> None:
    """Work out the observers, hours and cost for a wanted reliability."""
    result = retouchlab.plan(**options.rating_keywords(ctx))
    if as_json:
        print_json(result.to_dict() | {"files": result.files})
        return
    say(result.headline, bold=True)
    for note in result.notes:
        say(note)
    lines = [
        (f"{target:g}", f"{each.ratings_per_item:,}", f"{each.observers:,}", f"{each.hours:,.1f}", f"{each.cost:,.2f}")
        for target, each in result.alternatives.items()
    ]
    show_table(("Reliability", "Ratings an item", "Observers", "Hours", "Cost"), lines)
    init = command("init", "DIR", "--pairs", "PHOTOS", *_sets(result))
    finish(labelled(result.files), {"Make the study, with room for exclusions": init})


def _sets(result: "Plan") -> list[str]:
    """The options of `init` that make a study as it was planned."""
    from retouchlab_server.settings.tables import Protocol

    study, usual = result.assumptions, Protocol()
    # A study's quota counts everyone who completes, so it must cover those who are excluded afterwards.
    options = ["--set", f"ratings_per_pair={ceil(result.ratings_per_item / (1 - study.excluded_share))}"]
    if study.per_observer != min(usual.distinct_pairs, study.items):
        options += ["--set", f"trials={usual.trials + study.per_observer - usual.distinct_pairs}"]
    return options
