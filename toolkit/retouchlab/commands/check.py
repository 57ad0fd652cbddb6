"""`retouchlab check`."""

import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

import typer

import retouchlab
from retouchlab.commands.options import JsonFlag, StudyFolder
from retouchlab.commands.terminal import command, finish, print_json, printable, say

if TYPE_CHECKING:
    from retouchlab.rehearsal.findings import Finding

app = typer.Typer()

NOT_READY = 1
LABELS = {
    "passed": ("passed", "green"),
    "unchecked": ("not checked", None),
    "warning": ("WARNING", "yellow"),
    "stop": ("STOP", "red"),
}


@app.command()
def check(folder: StudyFolder, as_json: JsonFlag = False) -> None:
    """Rehearse a study through its public address, before money is spent.

    This takes a preview session, and checks the certificate, the proxy, the machine, the texts, the pay and the
    platform. It spends nothing, and leaves the study's data as they are. It exits with status 1 if it finds something
    that would lose data or participants.
    """
    with retouchlab.Study.open(folder) as study:
        checkup = study.check()
    if as_json:
        print_json(checkup.to_dict())
    else:
        show_findings(checkup.findings.values())
        say(f"\n{checkup.headline}.", bold=True)
        if checkup.ok and not study.sessions():
            step = "publish" if study.settings.recruiting.keeps_records else "link"
            finish({}, {"Invite people": command("recruit", step, folder)})
    if not checkup.ok:
        raise typer.Exit(NOT_READY)


def show_findings(findings: Iterable["Finding"], *, err: bool = False) -> None:
    """The gravest come last, where the eye is."""
    for finding in sorted(findings, key=lambda finding: list(LABELS).index(finding.level)):
        label, colour = LABELS[finding.level]
        head, message = f"{label:<12} {finding.check:<13} ", printable(finding.message)
        if (sys.stderr if err else sys.stdout).isatty():
            width = max(shutil.get_terminal_size().columns - len(head), 40)
            lines = textwrap.wrap(message, width, break_long_words=False, break_on_hyphens=False)
            message = f"\n{' ' * len(head)}".join(lines)
        typer.echo(typer.style(head, fg=colour) + message, err=err)
