"""The two images of a pair as observers see them."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from retouchlab_metric.alignment import CannotAlign, align
from retouchlab_metric.alignment.grids import PixelGrid, centring

_CHANGE_SIDE = 256


@dataclass(frozen=True)
class Stimuli:
    """Two encoded images of one size, without metadata.

    Attributes:
        change: How much the two differ, 0 for not at all. It serves to rank a study's pairs roughly; it is no rating.
        aligned: False if the photos could not be aligned, most likely because they are not versions of one photo.
    """

    before: bytes
    after: bytes
    media_type: str
    width: int
    height: int
    change: float
    aligned: bool


def prepare_stimuli(before: np.ndarray, after: np.ndarray, *, max_side: int) -> Stimuli:
    """Show two uint8 RGB photos in one frame, so that toggling reveals the edit and nothing else.

    Both are cut to the view that they share and brought to the resolution of the coarser, at most `max_side` pixels.
    Photos that cannot be aligned are centred and cut to one shape.
    """
    try:
        grid, aligned = align(before, after).grid, True
    except CannotAlign:
        zoom = min(before.shape[0] / after.shape[0], before.shape[1] / after.shape[1])
        grid, aligned = PixelGrid(centring(after.shape, before.shape, zoom), np.eye(3), after.shape[:2]), False
    grid = grid.band_limited()
    grid = grid.zoomed(min(1.0, max_side / max(grid.shape)))
    before, after = grid.show(before, after)
    height, width = grid.shape
    return Stimuli(_encode(before), _encode(after), "image/jpeg", width, height, _change(before, after), aligned)


def _encode(image: np.ndarray) -> bytes:
    # Full-resolution colour and a high quality keep skin texture and make-up, which observers are there to judge.
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=95, subsampling=0, optimize=True)
    return buffer.getvalue()


def _change(before: np.ndarray, after: np.ndarray) -> float:
    """The root mean square CIELAB difference of small copies, less any overall shift of colour."""
    zoom = min(1.0, _CHANGE_SIDE / max(after.shape))
    size = max(1, round(after.shape[1] * zoom)), max(1, round(after.shape[0] * zoom))
    small = (
        cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255 for image in (before, after)
    )
    difference = np.subtract(*(cv2.cvtColor(image, cv2.COLOR_RGB2Lab).reshape(-1, 3) for image in small))
    return float(np.sqrt(((difference - np.median(difference, axis=0)) ** 2).sum(axis=1).mean()))
