"""`retouchlab deploy`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder, YesFlag
from retouchlab.commands.serve import show_links
from retouchlab.commands.terminal import command, confirm, finish, print_json, printable, say, warn
from retouchlab_inputs.options import refuse_options

if TYPE_CHECKING:
    from retouchlab_server.deploying.changes import Change
    from retouchlab_server.deploying.deployment import Deployment

app = typer.Typer()


@app.command()
def deploy(
    folder: StudyFolder,
    domain: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The machine's public name, such as study.example.org or lab.example.org/faces. "
            "[default: the study's recruiting.public_url]",
        ),
    ] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Admit only the preview link, until the next deploy.")
    ] = False,
    watch: Annotated[
        bool | None,
        typer.Option("--watch/--no-watch", help="Also keep `recruit sync --watch` running. It spends nothing."),
    ] = None,
    caddy: Annotated[
        bool | None, typer.Option("--caddy/--no-caddy", help="Leave Caddy out if the machine has a proxy of its own.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1024, max=65535, help="The local port behind the proxy. [default: a free one]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Only write the files here, for an IT department.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the study offline. No data are deleted.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Put a study online from this Debian or Ubuntu machine, with HTTPS, restarts and hourly backups.

    It shows every change and asks first, and uses sudo by itself. Run it again after you change the study's settings or
    texts, or upgrade retouchlab. The address, the port, --watch and --no-caddy are remembered.
    """
    from retouchlab_server.deploying.changes import plan_deployment, plan_removal, write_files
    from retouchlab_server.deploying.choosing import Wishes

    wishes = Wishes(domain, port, preview, watch, caddy)
    if remove:
        switches = {"watch": watch, "no_watch": watch is False, "caddy": caddy, "no_caddy": caddy is False}
        refuse_options("--remove needs only the study", domain=domain, port=port, preview=preview, out=out, **switches)
        study = _carry_out(plan_removal(folder), yes=yes, as_json=as_json)
        if as_json:
            print_json(_facts(study) | {"removed": True})
        else:
            say(f"\nThe study is offline. Its data and backups are still in {study.folder}.")
    elif out:
        refuse_options("--out writes every file", no_caddy=caddy is False)
        study, names = write_files(folder, wishes, out)
        if as_json:
            print_json(_facts(study) | {"out": out, "files": names})
        else:
            say(f"Wrote {', '.join(names)}. Nothing was installed.")
            finish({"Instructions": out / "README.txt"})
    else:
        study = _carry_out(plan_deployment(folder, wishes), yes=yes, as_json=as_json)
        _announce(study, folder, as_json=as_json)


def _carry_out(change: "Change", *, yes: bool, as_json: bool) -> "Deployment":
    for step in change.steps:
        typer.secho(printable(step.words), bold=True, err=as_json)
        if step.text:
            typer.echo(printable(textwrap.indent(step.text, "    ")), err=as_json)
    for note in change.notes:
        warn(note)
    confirm("Make these changes?", yes=yes)
    change.carry_out()
    return change.study


def _announce(study: "Deployment", folder: Path, *, as_json: bool) -> None:
    from retouchlab_server.participants.links import study_links
    from retouchlab_server.study import Study

    with Study.open(folder) as opened:
        links = study_links(opened, study.address)
    if study.preview:
        del links["participants"]
    if as_json:
        print_json(_facts(study) | {"links": links})
        return
    proxying = (
        f"Caddy is fetching a certificate, which takes a few seconds if {study.host} points at this machine."
        if study.caddy
        else f"Your proxy must send {study.address}/ to http://127.0.0.1:{study.port}/."
    )
    say(f"\nThe study is running, and is backed up every hour. {proxying}")
    show_links(links)
    finish({}, {"Rehearse it": command("check", folder)})


def _facts(study: "Deployment") -> dict[str, Any]:
    return {"address": study.address, "port": study.port, "user": study.user, "units": study.enabled_units}
