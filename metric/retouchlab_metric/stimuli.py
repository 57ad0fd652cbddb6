"""The two images of a pair, or a single image, as observers see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_metric.alignment import CannotAlign, align
from retouchlab_metric.alignment.grids import PixelGrid, centring, resample

_CHANGE_SIDE = 256
_JPEG = cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
Shape = tuple[int, int]


@dataclass(frozen=True)
class Stimuli:
    """Two encoded images of one size, without metadata. A single image has no `before`.

    Attributes:
        change: How much the two differ, 0 for not at all. It serves to rank a study's pairs roughly; it is no rating.
        aligned: False if the photos could not be aligned, most likely because they are not versions of one photo.
    """

    before: bytes | None
    after: bytes
    media_type: str
    width: int
    height: int
    change: float
    aligned: bool


@dataclass(frozen=True)
class Frame:
    """The view of an item that is shown."""

    grid: PixelGrid
    aligned: bool

    def fitted_to(self, shape: Shape) -> "Frame":
        """The largest centred part of this view that has the proportions of `shape`, drawn at that size."""
        zoom = min(old / new for old, new in zip(self.grid.shape, shape, strict=True))
        step = centring(shape, self.grid.shape, zoom)
        return Frame(PixelGrid(self.grid.to_before @ step, self.grid.to_after @ step, shape), self.aligned)


def prepare_stimuli(before: np.ndarray, after: np.ndarray, *, max_side: int) -> Stimuli:
    """Show two uint8 RGB photos in one frame, so that toggling reveals the edit and nothing else.

    Both are cut to the view that they share and brought to the resolution of the coarser, at most `max_side` pixels.
    Photos that cannot be aligned are centred and cut to one shape.
    """
    return draw_stimuli(before, after, find_frame(before, after, max_side=max_side))


def find_frame(before: np.ndarray | None, after: np.ndarray, *, max_side: int, same_photo: bool = False) -> Frame:
    """The view that two photos share, or all of a single image. With `same_photo`, the user vouches for the pair."""
    whole = PixelGrid(np.eye(3), np.eye(3), after.shape[:2])
    grid, aligned = (whole, False) if before is None else _shared(before, after, same_photo)
    grid = grid.band_limited()
    return Frame(grid.zoomed(min(1.0, max_side / max(grid.shape))), aligned)


def common_shape(frames: Sequence[Frame]) -> Shape:
    """The largest size, in their usual proportions, at which versions can all be drawn without enlarging any."""
    shapes = np.array([frame.grid.shape for frame in frames])
    usual = shapes[np.argsort(shapes[:, 0] / shapes[:, 1])[len(shapes) // 2]]
    height, width = (max(1, round(side)) for side in usual * (shapes / usual).min())
    return height, width


def draw_stimuli(before: np.ndarray | None, after: np.ndarray, frame: Frame) -> Stimuli:
    """The images in a frame. All are encoded alike, whatever files they came from."""
    height, width = frame.grid.shape
    if before is None:
        image = resample(after, frame.grid.to_after, frame.grid.shape)
        return Stimuli(None, _encode(image), "image/jpeg", width, height, 0.0, aligned=False)
    before, after = frame.grid.show(before, after)
    return Stimuli(_encode(before), _encode(after), "image/jpeg", width, height, _change(before, after), frame.aligned)


def _shared(before: np.ndarray, after: np.ndarray, same_photo: bool) -> tuple[PixelGrid, bool]:
    try:
        return align(before, after, same_photo=same_photo).grid, True
    except CannotAlign:
        zoom = min(before.shape[0] / after.shape[0], before.shape[1] / after.shape[1])
        return PixelGrid(centring(after.shape, before.shape, zoom), np.eye(3), after.shape[:2]), False


def _encode(image: np.ndarray) -> bytes:
    # Full-resolution colour and a high quality keep skin texture and make-up, which observers are there to judge.
    # Unlike Pillow's encoder, OpenCV's lets the other threads run.
    return cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), _JPEG)[1].tobytes()


def _change(before: np.ndarray, after: np.ndarray) -> float:
    """The root mean square CIELAB difference of small copies, less any overall shift of colour."""
    zoom = min(1.0, _CHANGE_SIDE / max(after.shape))
    size = max(1, round(after.shape[1] * zoom)), max(1, round(after.shape[0] * zoom))
    small = (
        cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255 for image in (before, after)
    )
    difference = np.subtract(*(cv2.cvtColor(image, cv2.COLOR_RGB2Lab).reshape(-1, 3) for image in small))
    return float(np.sqrt(sum(np.mean((channel - np.median(channel)) ** 2) for channel in difference.T)))
