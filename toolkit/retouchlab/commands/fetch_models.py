"""`retouchlab fetch-models`: install the models that find faces and bodies."""

from pathlib import Path
from typing import Annotated

import typer

from retouchlab.commands.options import JsonFlag
from retouchlab.commands.terminal import command, finish, print_json, say

app = typer.Typer()


@app.command("fetch-models")
def fetch(
    source: Annotated[
        Path | None, typer.Option("--from", help="Take them from this folder, archive or MediaPipe wheel.")
    ] = None,
    learned: Annotated[
        bool, typer.Option("--learned", help="Also download the network for --features learned (88 MB).")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Download the models that find faces and bodies (36 MB, once).

    They go into your cache folder, or the folder that the environment variable RETOUCHLAB_MODELS names. The
    network goes into Hugging Face's cache, unless RETOUCHLAB_NETWORK names a folder that already holds it.
    """
    from retouchlab.workflows.sources.region_models import fetch_region_models
    from retouchlab_metric.learned import fetch_network

    folder = fetch_region_models(source, progress=True)
    network = fetch_network() if learned else None
    if as_json:
        print_json({"folder": folder} | ({"network": network} if network else {}))
    else:
        say(f"The region models are in {folder}, and their checksums match.")
        if network:
            say(f"The network is in {network}.")
        finish({}, {"Measure a pair": command("measure", "BEFORE", "AFTER")})
