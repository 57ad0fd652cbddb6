"""`retouchlab fetch-models`: install the models that find faces and bodies."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from retouchlab.terminal import JsonFlag, print_json, progress, say

app = typer.Typer()


@app.command("fetch-models")
def fetch(
    release: Annotated[
        Path | None, typer.Option("--from", help="Unpack this copy of the MediaPipe wheel, and download nothing.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Download the models that find faces and bodies (36 MB, once).

    They go into your cache folder, or the folder that the environment variable RETOUCHLAB_MODELS names.
    """
    folder = fetch_with_progress(release)
    if as_json:
        print_json({"folder": folder})
    else:
        say(f"The region models are in {folder}, and their checksums match.")


def fetch_with_progress(release: Path | None = None) -> Path:
    """Fetch the models unless they are there already, showing a bar while they download."""
    from retouchlab_metric.regions import fetch_models

    with progress("Region models (MB)") as advance:
        return fetch_models(release=release, on_progress=lambda done, total: advance(done // 10**6, total // 10**6))


def fetch_for(regions: str) -> None:
    """Fetch the models if a choice of regions has a use for them. A mask can do without."""
    from retouchlab_metric.regions import ModelsUnavailable

    if regions == "auto":
        fetch_with_progress()
    elif regions != "whole":
        with suppress(ModelsUnavailable):
            fetch_with_progress()
