"""`recruit sync`, once or watching."""

import dataclasses
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from retouchlab.commands.options import JsonFlag, Screen, StudyFolder, YesFlag
from retouchlab.commands.terminal import command, confirm, finish, print_json, say, show_table, warn
from retouchlab_inputs.errors import counted, listed
from retouchlab_inputs.options import refuse_options

if TYPE_CHECKING:
    from retouchlab_server.recruiting.syncing.report import SyncReport
    from retouchlab_server.recruiting.syncing.watching import Watcher

app = typer.Typer()


@app.command()
def sync(
    folder: StudyFolder,
    watch: Annotated[bool, typer.Option("--watch", help="Repeat, and pause on an outage or many dropouts.")] = False,
    interval: Annotated[
        float | None, typer.Option(min=0.1, help="Seconds between the rounds of --watch. [default: 60]")
    ] = None,
    approve: Annotated[bool, typer.Option("--approve", help="Also approve completed work.")] = False,
    top_up: Annotated[bool, typer.Option("--top-up", help="Also buy places, within recruiting.budget.")] = False,
    screen: Screen = "default",
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Reconcile the platform's records with ours: free places, show mismatches, and say how many more are needed."""
    from retouchlab_server.recruiting.syncing.watching import Watcher
    from retouchlab_server.study import Study

    if watch:
        refuse_options("--watch never has a last result to print", json=as_json)
    else:
        refuse_options("only --watch has rounds", interval=interval)
    with Study.open(folder) as study:
        watcher = Watcher(study, _tell, approve=approve, top_up=top_up, screen=screen)
        if spending := watcher.spending():
            confirm(f"Without asking again, {spending}?", yes=yes)
            _tell(f"Will {spending}.")
        if watch:
            _watch(watcher, interval or 60)
        report = watcher.sync_once()
    if as_json:
        print_json(_as_json(report))
    else:
        _show(report)
        finish({}, _next_steps(report, folder))


def _tell(line: str) -> None:
    warn(f"{time.strftime('%H:%M:%S')} {line}")


def _watch(watcher: "Watcher", interval: float) -> None:
    watcher.start()
    _tell("Watching. Ctrl-C ends this, and leaves the study running.")
    shown = None
    while True:
        if (report := watcher.round()) and _as_json(report) != shown:
            say(time.strftime("\n%Y-%m-%d %H:%M:%S"), bold=True)
            _show(report)
            shown = _as_json(report) | {"places_freed": 0}
        time.sleep(interval)


def _as_json(report: "SyncReport") -> dict[str, Any]:
    return {
        "state": report.state,
        "currency": report.currency,
        "listings": [{"id": each.id, "state": each.state, "places": each.places} for each in report.listings],
        "submissions": report.submissions,
        "completed": report.completed,
        "places_freed": report.places_freed,
        "excluded": len(report.shortfall.to_replace),
        "needed": report.shortfall.needed,
        "on_offer": report.shortfall.on_offer,
        "to_buy": report.shortfall.to_buy,
        "mismatches": [dataclasses.asdict(mismatch) for mismatch in report.mismatches],
        "unpaid": [
            {"participant": payment.name, "payment": payment.kind, "why": payment.why} for payment in report.unpaid
        ],
        "unknown": [entry.key for entry in report.unknown],
        "committed_minor": report.committed,
        "budget_left_minor": report.budget_left,
        "median_minutes": report.median_minutes,
        "below_floor": report.below_floor,
    }


def _show(report: "SyncReport") -> None:
    from retouchlab_server.recruiting.money import format_money

    shortfall = report.shortfall
    left = "" if report.budget_left is None else f", {format_money(report.budget_left, report.currency)} left"
    listings = (
        f"{each.id} ({'full' if each.id in report.full_listings else each.state}, {counted(each.places, 'place')})"
        for each in report.listings
    )
    replacing = f", {len(shortfall.to_replace)} in place of excluded ones" if shortfall.to_replace else ""
    facts = {
        "Study": report.state,
        "Listings": listed(listings, 3),
        "Submissions": ", ".join(f"{count} {status}" for status, count in report.submissions.items()),
        "Completed": f"{report.completed}"
        + (f", in a median of {report.median_minutes:.1f} minutes" if report.median_minutes else ""),
        "Places freed": report.places_freed or "",
        "Still needed": counted(shortfall.needed, "observer") + replacing,
        "On offer": f"{counted(shortfall.on_offer, 'place')}, so {shortfall.to_buy} to buy" if report.listings else "",
        "Committed": f"{format_money(report.committed, report.currency)} with fees{left}",
    }
    for label, fact in facts.items():
        if fact:
            say(f"{label + ':':<14}{fact}")
    if report.mismatches:
        show_table(["Participant", "Mismatch"], [(each.participant, each.explanation) for each in report.mismatches])
    if report.unpaid:
        show_table(
            ["Unpaid", "Payment", "Why"], [(payment.name, payment.kind, payment.why) for payment in report.unpaid]
        )
    if report.unknown:
        say(f"Unknown outcome: {listed(entry.key[:8] for entry in report.unknown)}", bold=True)
    if report.below_floor:
        say(f"At the median time, {counted(report.below_floor, 'participant')} earned less than the hourly floor.")


def _next_steps(report: "SyncReport", folder: Path) -> dict[str, str]:
    steps = [
        (report.unknown, "Look into unknown payments", "ledger"),
        (any(not payment.obstacle for payment in report.unpaid), "Pay", "approve"),
        (report.below_floor, "Raise the pay to the floor", "raise-pay"),
        (report.state == "paused" and report.shortfall.needed, "Admit people again", "resume"),
        (report.state != "closed" and report.listings and report.shortfall.to_buy, "Add places", "top-up"),
        (not report.shortfall.needed and report.state != "closed", "End recruiting", "stop"),
    ]
    advice = {purpose: command("recruit", name, folder) for applies, purpose, name in steps if applies}
    return advice or ({"Analyse": command("analyze", folder)} if report.state == "closed" else {})
