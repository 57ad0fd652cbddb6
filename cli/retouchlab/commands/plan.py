"""`retouchlab plan`"""

from dataclasses import asdict
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retouchlab import rating_options as options
from retouchlab.options import JsonFlag, Scale, Screen, Sheet
from retouchlab.terminal import command, finish, print_json, say, show_table
from retouchlab_inputs.errors import InputError

if TYPE_CHECKING:
    from retouchlab_analysis.planning import Plan

app = typer.Typer()


@app.command()
def plan(
    ctx: typer.Context,
    pilot: Annotated[Path | None, typer.Argument(help="A pilot study's folder, or a table of its ratings.")] = None,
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
    screen: Screen = "default",
    threshold: options.Threshold = None,
    item: options.Item = None,
    observer: options.Observer = None,
    rating: options.Rating = None,
    rows: options.Rows = None,
    labels: options.Labels = None,
    scale: Scale = None,
    missing: options.Missing = None,
    ignore: options.Ignore = None,
    where: options.Where = None,
    sheet: Sheet = None,
    header: options.Header = None,
    match_case: options.MatchCase = None,
    as_json: JsonFlag = False,
) -> None:
    """Work out the observers, hours and cost for a wanted reliability."""
    from retouchlab.study_analysis import analyze_source
    from retouchlab_analysis.planning import plan_study
    from retouchlab_analysis.variance import Variances

    if pilot and variances:
        raise InputError("Give a pilot or --variances, not both.")
    stated = Variances(*variances) if variances else None
    result = plan_study(
        analyze_source(pilot, **options.source_options(ctx.params)) if pilot else stated,
        reliability=reliability,
        items=items,
        per_observer=per_observer,
        minutes=minutes,
        hourly_pay=hourly_pay,
        fee=fee,
        excluded_share=excluded_share,
    )
    if as_json:
        print_json(asdict(result))
    else:
        _show(result)


def _show(result: "Plan") -> None:
    study = result.assumptions
    say(
        f"{result.ratings_per_item:,} ratings an item are expected to give ICC(1,k) = {result.reliability:.3f}: "
        f"{result.observers:,} observers, {result.hours:,.1f} hours, a cost of {result.cost:,.2f}.",
        bold=True,
    )
    say(f"One rating's reliability is {study.single_reliability:.3f}, from {result.basis}.")
    say(
        f"Assumed: {study.items:,} items, {study.per_observer:,} to a session of {study.minutes:.3g} minutes; pay of "
        f"{study.hourly_pay:g} an hour plus a {study.fee:.1%} fee; {study.excluded_share:.1%} paid but excluded."
    )
    if cautious := result.cautious:
        say(
            f"At the low end of the pilot's interval it takes {cautious.ratings_per_item:,} ratings an item: "
            f"{cautious.observers:,} observers, a cost of {cautious.cost:,.2f}."
        )
    rows = [
        (f"{target:g}", f"{each.ratings_per_item:,}", f"{each.observers:,}", f"{each.hours:,.1f}", f"{each.cost:,.2f}")
        for target, each in result.alternatives.items()
    ]
    show_table(("Reliability", "Ratings an item", "Observers", "Hours", "Cost"), rows)
    finish(
        {}, {"Make the study, with room for exclusions": command("init", "DIR", "--pairs", "PHOTOS", *_sets(result))}
    )


def _sets(result: "Plan") -> list[str]:
    """The options of `init` that make a study as it was planned."""
    from retouchlab_server.settings import Protocol

    study, usual = result.assumptions, Protocol()
    # A study's quota counts everyone who completes, so it must cover those who are excluded afterwards.
    options = ["--set", f"ratings_per_pair={ceil(result.ratings_per_item / (1 - study.excluded_share))}"]
    if study.per_observer != min(usual.distinct_pairs, study.items):
        options += ["--set", f"trials={usual.trials + study.per_observer - usual.distinct_pairs}"]
    return options
