"""Reading an image or a volume to partition."""

import math
import struct
from pathlib import Path

import cv2
import numpy as np
import tifffile

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_file
from retouchlab_inputs.images import read_image
from retouchlab_inputs.images.decoding import MAX_BYTES
from retouchlab_metric.patterns.checks import check_shape, checked_array

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def read_grey(source: Path | str | np.ndarray) -> np.ndarray:
    """A photo, an array, a .npy file or a TIFF stack, as a grey image (y, x) or volume (z, y, x).

    Arrays and grey TIFF files keep their values. Axes of length 1 are dropped, and a last axis of 3 or 4 is colour.
    """
    values, name = (source, "The array") if isinstance(source, np.ndarray) else (_read(Path(source)), str(source))
    check_shape(_grey_shape(values.shape), name)
    values = np.squeeze(values)
    if values.shape != _grey_shape(values.shape) and values.dtype.kind in "biuf":
        values = values[..., :3] @ _LUMA
    return np.array(checked_array(values, name))


def _read(path: Path) -> np.ndarray:
    check_file(path, MAX_BYTES)
    return {".npy": _read_npy, ".tif": _read_tiff, ".tiff": _read_tiff}.get(path.suffix.lower(), read_image)(path)


def _grey_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    sides = tuple(side for side in shape if side != 1)
    if len(sides) < 2:
        return shape[-2:]
    return sides[:-1] if len(sides) > 2 and sides[-1] in (3, 4) else sides


def _read_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")  # Nothing is loaded before its size has been checked.
    except ValueError as error:
        raise InputError(f"{path} is damaged or no array of numbers. Save it again with numpy.save.") from error


def _read_tiff(path: Path) -> np.ndarray:
    damaged = InputError(f"{path} is damaged, cut short or an unusual TIFF. Save it again, or as a .npy array.")
    try:
        with tifffile.TiffFile(path) as tiff:
            first, count = tiff.series[0], len(tiff.pages)
            one_by_one = len(first) == 1 and all(series.shape == first.shape for series in tiff.series)
            shape = _grey_shape((len(tiff.series), *first.shape) if one_by_one else first.shape)
            is_photo = count == 1 and (first.keyframe.dtype == np.uint8 or first.keyframe.samplesperpixel > 1)
            tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
            if any(tiff.filehandle.read(tiff.tiff.offsetsize)):  # The last page points to one that is not there.
                raise damaged
    except (ValueError, LookupError, struct.error) as error:
        raise damaged from error
    if is_photo:
        return read_image(path)
    check_shape(shape, str(path))
    wanted = (0, shape[0] if len(shape) == 3 else 1)
    _, pages = cv2.imdecodemulti(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH, range=wanted)
    if sum(page.size for page in pages) != math.prod(shape):
        raise damaged
    return np.reshape(pages, shape)
