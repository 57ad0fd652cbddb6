"""`retouchlab serve` and `retouchlab links`."""

import sys
import threading
from ipaddress import ip_address
from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag, StudyFolder
from retouchlab.commands.terminal import command, print_json, say, warn

app = typer.Typer()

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
    from retouchlab_server.web import serving

    host, port = serving.claim_port(host, port)
    local = serving.local_address(host, port)
    links = serving.prepare_apart(folder, local, preview_only=preview)
    if not ip_address(host).is_loopback:
        warn("This address is not encrypted. Put an HTTPS proxy in front of it: see docs/how-to/going-online.md.")
    if preview:
        del links["participants"]
    if not sys.stdout.isatty():  # Likely a log file, where the dashboard's secret does not belong.
        links["dashboard"] = f"run {command('links', folder, '--port', port)}"

    def announce() -> None:
        if serving.wait_until_served(local):
            say(f"Serving {folder} at {local}. Stop with Ctrl-C.", bold=True)
            show_links(links)

    threading.Thread(target=announce, daemon=True).start()
    serving.serve(folder, host, port, workers=workers, preview_only=preview)


@app.command()
def links(
    folder: StudyFolder,
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="Give the link that continues this person's session anywhere.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Give local links on this port, not the public ones.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a study's entry, preview and dashboard links."""
    from retouchlab_server.participants.links import session_link, study_links
    from retouchlab_server.study import Study
    from retouchlab_server.web.serving import LOOPBACK, local_address

    with Study.open(folder) as study:
        public = "" if port else study.settings.recruiting.public_url
        base = public or local_address(LOOPBACK, port or DEFAULT_PORT)
        found = {"session": session_link(study, base, participant)} if participant else study_links(study, base)
    if as_json:
        print_json(found)
    else:
        show_links(found)


def show_links(links: dict[str, str]) -> None:
    """Print a study's links."""
    for name, link in links.items():
        hint = " (put each person's own id in place of {ID})" if "{ID}" in link else ""
        say(f"{name.capitalize()}: {link}{hint}")
