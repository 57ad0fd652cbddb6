"""`retouchlab backup` and `retouchlab restore`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder, YesFlag
from retouchlab.commands.terminal import command, confirm, finish, print_json, say, warn
from retouchlab_inputs.errors import InputError, counted, listed
from retouchlab_inputs.options import refuse_options

if TYPE_CHECKING:
    from retouchlab_server.restoring.drafts import Contents
    from retouchlab_server.restoring.restore import Restore

app = typer.Typer()


@app.command()
def backup(
    folder: StudyFolder,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Copy the whole study here instead.")] = None,
    scheduled: Annotated[
        bool,
        typer.Option(
            "--scheduled",
            help="For a timer: also thin out earlier backups that were made with this option, to one for each of the "
            "last 24 hours, 7 days and 8 weeks.",
        ),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Copy a study's database into its backups folder, and check the copy. This is safe while it is served."""
    from retouchlab_server.study import Study
    from retouchlab_server.study.backups import back_up_database, back_up_on_schedule, copy_study

    if scheduled:
        refuse_options("scheduled backups go into the study's backups folder", out=out)
        made = back_up_on_schedule(folder)
    else:
        with Study.open(folder) as study:
            if out:
                copy_study(study, out)
            made = out or back_up_database(study)
    if as_json:
        print_json({"backup": made})
        return
    finish(
        {"Backup": made},
        None if out or scheduled else {"Keep a whole copy on another disk": command("backup", folder, "--out", "COPY")},
    )


@app.command()
def restore(
    folder: StudyFolder,
    backup: Annotated[
        Path | None,
        typer.Argument(
            metavar="[BACKUP]", help="A backup's file, or a whole copy of the study. [default: the newest good backup]"
        ),
    ] = None,
    to_sqlite: Annotated[
        bool, typer.Option("--to-sqlite", help="Bring a study that had moved to PostgreSQL back into its folder.")
    ] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Put a backup in the place of a study's database, which is kept. No payment or erasure is undone."""
    from retouchlab_server.deploying.deployment import deployment_of
    from retouchlab_server.restoring import restore as restoring
    from retouchlab_server.restoring.targets import InUse

    deployed = deployment_of(folder)
    services = " ".join(deployed.running_units) if deployed else ""
    try:
        done = restoring.restore(folder, backup, lambda plan: _approve(plan, yes), to_sqlite=to_sqlite)
    except InUse as error:
        raise (
            InputError(f"{error} To stop the service: sudo systemctl stop {services}") if deployed else error
        ) from None
    if as_json:
        print_json(dataclasses.asdict(done))
        return
    say(f"Restored {done.backup}. The study now has {_describe(done.contents)}.")
    steps = {"Serve it again": f"sudo systemctl start {services}" if deployed else command("serve", folder)}
    if done.payments_in_doubt:
        say(f"{counted(done.payments_in_doubt, 'payment')} may have been made, and will not be sent again.")
        steps["Confirm those payments"] = command("recruit", "ledger", folder)
    finish({"What was replaced": done.kept} if done.kept else {}, steps)


def _approve(plan: "Restore", yes: bool) -> None:
    """Only a database that works is worth a question."""
    for line in plan.passed_over:
        warn(line)
    if plan.damage:
        warn(f"The study's database is damaged: {plan.damage}.")
    if plan.replaced:
        if back := [item for item in plan.replaced.retired if item not in plan.contents.retired]:
            warn(f"The backup is from before you retired {listed(back)}. After restoring, run `retire` again.")
        confirm(
            f"The study's database works, and has {_describe(plan.replaced)}. Replace it with {plan.backup.name}, "
            f"which has {_describe(plan.contents)}?",
            yes=yes,
        )


def _describe(contents: "Contents") -> str:
    sessions, answers = counted(contents.sessions, "session"), counted(contents.answers, "saved step")
    return f"{counted(contents.pairs, 'item')}, {sessions} and {answers}"
