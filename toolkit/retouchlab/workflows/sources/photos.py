"""A photo from a file or an array."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from retouchlab.workflows.result import PathName
from retouchlab_inputs.errors import InputError

Photo = PathName | np.ndarray


@contextmanager
def photo_files(before: Photo, after: Photo) -> Iterator[tuple[Path, Path]]:
    """Both photos as files. An array is saved without loss, so that it is read, cached and refused as a file is."""
    with TemporaryDirectory(prefix="retouchlab-") as folder:
        yield _as_file(before, Path(folder, "before.png")), _as_file(after, Path(folder, "after.png"))


def _as_file(photo: Photo, scratch: Path) -> Path:
    if isinstance(photo, str | PathLike):
        if Path(photo).is_dir():
            raise InputError(f"{photo} is a folder. Give two photos, or the one folder that holds before/ and after/.")
        return Path(photo)
    Image.fromarray(_eight_bits(photo, scratch.stem)).save(scratch, compress_level=0)
    return scratch


def _eight_bits(pixels: np.ndarray, name: str) -> np.ndarray:
    if not isinstance(pixels, np.ndarray):
        raise InputError(f"The {name} photo must be a path or an array, not a {type(pixels).__name__}.")
    is_picture = pixels.size > 0 and (pixels.ndim == 2 or pixels.shape[2:] in [(3,), (4,)])
    is_fraction = pixels.dtype.kind == "f" and bool(np.all((pixels >= 0) & (pixels <= 1)))
    if not (is_picture and (is_fraction or pixels.dtype in (np.uint8, np.uint16))):
        raise InputError(
            f"The {name} photo is an array of {pixels.dtype} with shape {pixels.shape}. Give grey (height, width) or "
            "RGB (height, width, 3), as uint8, uint16, or floats from 0 to 1."
        )
    white = 1 if is_fraction else np.iinfo(pixels.dtype).max
    return pixels if white == 255 else np.rint(pixels * np.float32(255 / white)).astype(np.uint8)
