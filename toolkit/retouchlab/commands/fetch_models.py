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
    as_json: JsonFlag = False,
) -> None:
    """Download the models that find faces and bodies (36 MB, once).

    They go into your cache folder, or the folder that the environment variable RETOUCHLAB_MODELS names.
    """
    from retouchlab.workflows.sources.region_models import fetch_region_models

    folder = fetch_region_models(source, progress=True)
    if as_json:
        print_json({"folder": folder})
    else:
        say(f"The region models are in {folder}, and their checksums match.")
        finish({}, {"Measure a pair": command("measure", "BEFORE", "AFTER")})
