"""Fetching the models that find faces and bodies, when a job turns out to need them."""

from contextlib import suppress
from pathlib import Path

from retouchlab.progress import progress_bar
from retouchlab_metric.regions import ModelsUnavailable, fetch_models


def fetch_region_models(source: Path | None = None, *, progress: bool) -> Path:
    """Fetch the models unless they are there already."""
    with progress_bar("Region models (MB)", progress) as advance:
        return fetch_models(source=source, on_progress=lambda done, total: advance(done // 10**6, total // 10**6))


def fetch_for(regions: str, *, progress: bool) -> None:
    """Fetch the models if a choice of regions has a use for them. A mask can do without."""
    if regions == "auto":
        fetch_region_models(progress=progress)
    elif regions != "whole":
        with suppress(ModelsUnavailable):
            fetch_region_models(progress=progress)
