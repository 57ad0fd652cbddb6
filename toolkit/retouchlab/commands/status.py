"""`retouchlab status`."""

from typing import Any

import typer

import retouchlab
from retouchlab.commands.options import JsonFlag, StudyFolder
from retouchlab.commands.terminal import command, finish, print_json, say, warn
from retouchlab_inputs.errors import listed

app = typer.Typer()


@app.command()
def status(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """Show how far a study has got."""
    with retouchlab.Study.open(folder) as study:
        report = study.status()
    is_bought = study.settings.recruiting.keeps_records and not report["simulated"]
    if as_json:
        print_json(report)
        return
    _show(report)
    steps = {}
    if report["places"]["remaining"] and report["state"] == "open":
        steps["Collect ratings"] = command("simulate" if report["simulated"] else "serve", folder)
    if is_bought:
        steps["See what is on offer and who is unpaid"] = command("recruit", "sync", folder)
    if report["state"] == "paused":
        steps["Admit people again"] = command("resume", folder)
    if report["not_replaced"]:
        words = ("recruit", "top-up") if is_bought else ("reopen",)
        steps["Replace the excluded observers"] = command(*words, folder)
    if report["sessions"]["completed"]:
        steps["Analyse"] = command("analyze", folder)
    finish({}, steps)


def _show(report: dict[str, Any]) -> None:
    places, pairs, arms, questions = (report[key] for key in ("places", "pairs", "arms", "questions"))
    say(f"{report['title']} ({'simulated, ' * report['simulated']}{report['state']})", bold=True)
    say(f"Places: {places['completed']:,} of {places['total']:,} completed, {places['in_progress']:,} in progress")
    say(f"Sessions: {', '.join(f'{count:,} {outcome}' for outcome, count in report['sessions'].items())}")
    say(f"{pairs['unit'].capitalize()}s{', counted in each arm' * bool(arms)}: {_tally(pairs, pairs['quota'])}")
    for group in report["conditions"]:
        say(f"  {', '.join(filter(None, (group['arm'], group['condition'])))}: {_tally(group, pairs['quota'])}")
    if report["retired"]:
        say(f"Retired, and not analysed: {listed(report['retired'])}")
    if report["median_minutes"] is not None:
        pay = f", which pays {report['hourly_pay']:,.2f} {report['currency']} an hour" if report["hourly_pay"] else ""
        say(f"Median time: {report['median_minutes']:.1f} minutes{pay}")
        say(f"Excluded by screening: {len(report['excluded'])}, whose ratings are not counted above")
    for name, question in questions.items():
        if icc := question["reliability"]:
            interval = "" if icc["low"] is None else f" (95% interval {icc['low']:.3f} to {icc['high']:.3f})"
            say(f"Reliability{f' of {name}' * (len(questions) > 1)}, ICC(1,k): {icc['value']:.3f}{interval}")
    for arm, counts in arms.items():
        say(f"Arm {arm}: {', '.join(f'{count:,} {outcome}' for outcome, count in counts.items())}")
    for path in report["removed_data_in"]:
        say(f"Removed data are still held in {path}")
    for line in report["warnings"]:
        warn(line)


def _tally(counts: dict[str, Any], quota: int) -> str:
    spread = f"fewest {counts['fewest']}, most {counts['most']}"
    return f"{counts['at_quota']:,} of {counts['total']:,} have their {quota} ratings ({spread})"
