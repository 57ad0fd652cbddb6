"""Small copies of a pair's photos, aligned, to show its edits on. The cache keeps no photo, only how to draw them."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from retouchlab_inputs.files import write_atomically
from retouchlab_inputs.images import read_image
from retouchlab_metric.alignment.grids import PixelGrid


@dataclass(frozen=True, eq=False)
class Preview:
    """A pair on its working grid, where its edits' marks lie. The `name` changes with the photos and the settings."""

    name: str
    before: Path
    after: Path
    grid: PixelGrid

    def files(self, folder: Path) -> list[Path]:
        """Its two images in a folder."""
        return [folder / f"{self.name}-{role}.jpg" for role in ("before", "after")]

    def write(self, folder: Path, views: Sequence[np.ndarray] | None = None) -> None:
        """Put its images in a folder, unless they are there. Without the two `views`, the photos are read again."""
        if all(path.exists() for path in self.files(folder)):
            return
        views = views or self.grid.show(read_image(self.before), read_image(self.after))
        for path, view in zip(self.files(folder), views, strict=True):
            content = io.BytesIO()
            Image.fromarray(view).save(content, "JPEG", quality=90)
            write_atomically(path, content.getvalue())
