"""`retouchlab serve` and `retouchlab links`."""

import sys
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

import typer

from retouchlab.terminal import JsonFlag, command, print_json, say, warn

app = typer.Typer()

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
DEFAULT_PORT = 8000


@app.command()
def serve(
    folder: StudyFolder,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    workers: Annotated[int, typer.Option(min=1, max=64, help="Server processes. One is enough for most studies.")] = 1,
    preview: Annotated[bool, typer.Option("--preview", help="Admit only the preview link.")] = False,
) -> None:
    """Serve a study until Ctrl-C."""
    from retouchlab_server import serving

    host, port = serving.claim_port(host, port)
    local = serving.local_address(host, port)
    links = serving.prepare_apart(folder, local, preview_only=preview)
    say(f"Serving {folder} at {local}. Stop with Ctrl-C.", bold=True)
    if not preview:
        say(f"Participants: {links['participants']}")
    say(f"Preview: {links['preview']}")
    # Anything but a terminal is likely a log file, where the dashboard's secret does not belong.
    ask = f"run {command('links', folder, '--port', port)}"
    say(f"Dashboard: {links['dashboard'] if sys.stdout.isatty() else ask}")
    if not ip_address(host).is_loopback:
        warn("This address is not encrypted. Put an HTTPS proxy in front of it: see docs/deploying.md.")
    sys.stdout.flush()
    serving.serve(folder, host, port, workers=workers, preview_only=preview)


@app.command()
def links(
    folder: StudyFolder,
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="Give the link that continues this person's session anywhere.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Give local links on this port, not the public ones.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a study's entry, preview and dashboard links."""
    from retouchlab_server.links import session_link, study_links
    from retouchlab_server.serving import LOOPBACK, local_address
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        public = "" if port else study.settings.recruiting.public_url
        base = public or local_address(LOOPBACK, port or DEFAULT_PORT)
        found = {"session": session_link(study, base, participant)} if participant else study_links(study, base)
    if as_json:
        print_json(found)
        return
    for name, link in found.items():
        say(f"{name.capitalize()}: {link}")
