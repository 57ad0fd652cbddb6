"""Fetching the models that find faces and bodies, when a command turns out to need them."""

from contextlib import suppress
from pathlib import Path

from retouchlab.terminal import progress, warn
from retouchlab_metric.regions import ModelsUnavailable, fetch_models


def fetch_with_progress(source: Path | None = None) -> Path:
    """Fetch the models unless they are there already, showing a bar while they download."""
    with progress("Region models (MB)") as advance:
        return fetch_models(source=source, on_progress=lambda done, total: advance(done // 10**6, total // 10**6))


def fetch_for(regions: str) -> None:
    """Fetch the models if a choice of regions has a use for them. A mask can do without."""
    if regions == "auto":
        fetch_with_progress()
    elif regions != "whole":
        with suppress(ModelsUnavailable):
            fetch_with_progress()


def regions_can_be_found() -> bool:
    """Whether the models are here, after fetching them if need be."""
    try:
        fetch_with_progress()
    except ModelsUnavailable as error:
        warn(str(error))
        return False
    return True
