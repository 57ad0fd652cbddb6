"""Regions as PNG files that people can paint."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from retouchlab_inputs.files import write_atomically
from retouchlab_inputs.images import read_image
from retouchlab_metric.regions.parts import Part, Regions

PAINTS = {
    Part.BACKGROUND: (0, 0, 0),
    Part.FACE: (255, 0, 0),
    Part.HAIR: (255, 255, 0),
    Part.TORSO: (0, 0, 255),
    Part.OTHER: (0, 255, 0),
}


def save_regions(regions: Regions, path: Path) -> None:
    """Write regions as an RGB PNG in `PAINTS`."""
    file = BytesIO()
    Image.fromarray(np.array(list(PAINTS.values()), np.uint8)[regions.labels]).save(file, "PNG")
    write_atomically(path, file.getvalue())


def read_regions(path: Path, shape: tuple[int, ...]) -> Regions:
    """Read a mask drawn on an image of `shape`."""
    paints = np.array(list(PAINTS.values()), np.float32)
    labels = np.linalg.norm(read_image(path)[..., None, :] - paints, axis=-1).argmin(axis=-1).astype(np.uint8)
    return Regions(labels, float(np.sqrt((labels == Part.FACE).sum() or labels.size / 9)), "mask").resized(shape)
