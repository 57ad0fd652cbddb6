"""Masks as image files that people can paint."""

import hashlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import scipy
from PIL import Image, PngImagePlugin

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import write_atomically
from retouchlab_inputs.images import plain_rgba
from retouchlab_inputs.images.decoding import decode_image
from retouchlab_metric.regions.parts import Part, Regions
from retouchlab_metric.regions.shapes import spread

PAINTS = {
    Part.BACKGROUND: (0, 0, 0),
    Part.FACE: (255, 0, 0),
    Part.HAIR: (255, 255, 0),
    Part.TORSO: (0, 0, 255),
    Part.OTHER: (0, 255, 0),
}
LEGEND = "red face, yellow hair, blue bust, waist and thighs, green other body, black background"

_MAX_SIDE = 2048
_PAINT_TOLERANCE = 125  # Takes in a paint program's stock red or green, but not the blend along an edge.
_SIGNATURE = "retouchlab pixels"


@dataclass(frozen=True, eq=False)
class Mask:
    """What a mask file holds: a `Part` for each pixel if it is painted, else only where the subject is."""

    values: np.ndarray
    painted: bool


def save_regions(regions: Regions, path: Path | str) -> None:
    """Write regions as an RGB PNG in `PAINTS`, or in black and white if they have no parts."""
    palette = list(PAINTS.values()) if regions.divided else [(0, 0, 0), (255, 255, 255)]
    image = Image.fromarray(regions.labels)
    image.putpalette(np.array(palette, np.uint8).tobytes())
    image = image.convert("RGB")  # Paint programs limit their tools on indexed images.
    text, file = PngImagePlugin.PngInfo(), BytesIO()
    text.add_text("Description", LEGEND)
    text.add_text(_SIGNATURE, _digest(np.asarray(image)))
    image.save(file, "PNG", pnginfo=text, compress_level=3)
    write_atomically(Path(path), file.getvalue())


def was_edited(path: Path) -> bool:
    """Whether a file exists that is anything but what `save_regions` wrote, and so may hold someone's work."""
    try:
        return path.exists() and (image := decode_image(path)).tags.get(_SIGNATURE) != _digest(image.colours)
    except InputError:
        return True


def read_mask(path: Path, shape: tuple[int, ...]) -> Mask:
    """Read a mask drawn on an image of `shape`, at its own size or a reduced one."""
    stored = decode_image(path)
    is_deep_grey = stored.colours.shape[2] == 1 and stored.colours.dtype != np.uint8 and stored.alpha is None
    image = Image.fromarray(stored.colours[..., 0].astype(np.float32)) if is_deep_grey else plain_rgba(stored)
    if abs(image.width / image.height * shape[0] / shape[1] - 1) > 0.01 + 1 / min(image.size):
        raise InputError(
            f"The mask {path} is {image.width} × {image.height} pixels, but the after photo is "
            f"{shape[1]} × {shape[0]}. Draw the mask on the after photo; it may be resized, but not cropped."
        )
    image.thumbnail((_MAX_SIDE, _MAX_SIDE), Image.Resampling.NEAREST, reducing_gap=None)
    mask = _plain(np.asarray(image)) if is_deep_grey else _from_colours(np.asarray(image))
    if mask is None:
        raise InputError(f"{path} does not look like a mask. Paint the subject white on black, or paint {LEGEND}.")
    if not mask.values.any():
        raise InputError(f"The mask {path} is empty. Paint the subject white on black, or paint {LEGEND}.")
    return mask


def _from_colours(rgba: np.ndarray) -> Mask | None:
    opaque = rgba[..., 3] > rgba[..., 3].max() // 2
    colours = rgba[..., :3] * opaque[..., None]
    coloured = np.ptp(colours, axis=-1) > 64
    mask = _painted(colours) if coloured.any() else _plain(colours.max(axis=-1).astype(np.float32))
    is_cut_out = (mask is None or not mask.values.any()) and not opaque.all()
    return Mask(opaque, painted=False) if is_cut_out else mask


def _painted(colours: np.ndarray) -> Mask | None:
    unknown = len(Part)
    labels = np.full(colours.shape[:2], unknown, np.uint8)
    for part, paint in [*PAINTS.items(), (Part.BACKGROUND, (255, 255, 255))]:  # Erasers leave white.
        difference = cv2.absdiff(colours, np.array([[paint]], np.uint8) + np.zeros_like(colours)).astype(np.int32)
        labels[np.einsum("ijk,ijk->ij", difference, difference) < _PAINT_TOLERANCE**2] = part
    unread = labels == unknown
    # Soft brushes and JPEG leave thin seams of other colours. A broad patch of one is not ours to guess.
    if scipy.ndimage.binary_erosion(unread, iterations=max(2, max(unread.shape) // 150)).any() or unread.mean() > 0.15:
        return None
    return Mask(spread(labels, ~unread), painted=True)


def _plain(grey: np.ndarray) -> Mask | None:
    top = grey.max()
    if top < 128 and (grey == 0).mean() > 0.05:  # Class numbers from a segmentation tool, with 0 for background.
        return Mask(grey > 0, painted=False)
    is_two_toned = (abs(grey - top / 2) < top / 4).mean() < 0.1
    return Mask(grey > top / 2, painted=False) if is_two_toned else None


def _digest(pixels: np.ndarray) -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()
