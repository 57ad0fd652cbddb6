"""The files of a measurement."""

import hashlib
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from retouchlab.reports.figures import keep
from retouchlab_inputs.files import write_atomically
from retouchlab_metric import Measurement
from retouchlab_metric.regions import save_regions
from retouchlab_metric.regions.masks import was_edited

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_MARK = "retouchlab measure"
_FLO_MAGIC = b"PIEH"


def save_picture(figure: "Figure", path: Path) -> Path:
    """Write a picture of a pair as a PNG."""
    file = io.BytesIO()
    keep(figure)
    figure.savefig(file, format="png", metadata={"Software": PICTURE_MARK}, pil_kwargs={"compress_level": 2})
    write_atomically(path, file.getvalue())
    return path


def save_mask(measurement: Measurement, path: Path) -> Path | None:
    """Write the regions for editing, unless that would replace a mask that the user has worked on."""
    if was_edited(path):
        return None
    if measurement.source_regions.source == "whole":
        path.unlink(missing_ok=True)
        return None
    save_regions(measurement.source_regions, path)
    return path


def save_item(folder: Path, item: str, measurement: Measurement) -> None:
    """Write one pair's picture and mask among those of a table."""
    from retouchlab.reports.measurement.picture import measurement_figure  # Matplotlib is slow to import.

    picture = save_picture(measurement_figure(measurement, item), item_picture(folder, item))
    save_mask(measurement, folder / "regions" / picture.name)


def remove_other_items(folder: Path, items: Iterable[str]) -> None:
    """Remove what `save_item` wrote for any other items. The user's own pictures and edited masks stay."""
    current = {item_picture(folder, item).name for item in items}
    for picture in (folder / "pictures").glob("*.png"):
        if picture.name not in current and PICTURE_MARK.encode() in picture.read_bytes():
            picture.unlink()
            if not was_edited(mask := folder / "regions" / picture.name):
                mask.unlink(missing_ok=True)


def item_picture(folder: Path, item: str) -> Path:
    """Where `save_item` puts a pair's picture."""
    return folder / "pictures" / f"{file_stem(item)}.png"


def file_stem(item: str) -> str:
    """A name that is safe as a file's and that no other item gets, even where letter case does not count."""
    safe = re.sub(r"[^\w-]+", "_", item.lower())[:60]
    return item if safe == item else f"{safe}-{hashlib.sha256(item.encode()).hexdigest()[:6]}"


def save_flow(flow: np.ndarray, path: Path) -> Path:
    """Write an (H, W, 2) field in Middlebury's format."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(_FLO_MAGIC + np.array(flow.shape[1::-1], "<i4").tobytes())
        flow.astype("<f4", copy=False).tofile(file)
    return path
