"""From an image file to its pixels as they are stored, turned upright."""

import logging
import struct
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, UnidentifiedImageError
from tifffile import EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_file
from retouchlab_inputs.images.colour_tags import exif_tags, format_tags

MAX_PIXELS = 85_000_000
MAX_BYTES = 1_000_000_000
HEIC_SUFFIXES = {".heic", ".heif", ".hif"}

_MAX_SAMPLES = 5 * MAX_PIXELS
_TIFF_STARTS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_TIFF_CHANNELS = {PHOTOMETRIC.MINISWHITE: 1, PHOTOMETRIC.MINISBLACK: 1, PHOTOMETRIC.RGB: 3, PHOTOMETRIC.SEPARATED: 4}
_PNG_DEPTH_AT = 24
# Each decoder has its own kind of error.
_DAMAGE = OSError, ValueError, SyntaxError, EOFError, RuntimeError, LookupError, TypeError, struct.error

for _decoder in "imagecodecs", "tifffile":  # They would print remarks on files that they read rightly.
    logging.getLogger(_decoder).addHandler(logging.NullHandler())

_formats = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "PPM"]
if find_spec("pillow_heif"):
    from pillow_heif import register_heif_opener

    register_heif_opener()
    _formats.append("HEIF")


@dataclass(frozen=True, eq=False)
class StoredImage:
    """An upright image, before any conversion of its colours.

    Attributes:
        path: Its file.
        colours: (height, width, channels): 1 for grey, 3 for RGB, 4 for CMYK. Unsigned numbers fill their range.
        alpha: (height, width), or None if the image is opaque.
        tags: What the file says about itself: its `format`, Pillow's `info`, and the entries of `colour_tags`.
    """

    path: Path
    colours: np.ndarray
    alpha: np.ndarray | None
    tags: dict[Any, Any]


def decode_image(path: Path) -> StoredImage:
    """The first frame of an image file."""
    check_file(path, MAX_BYTES)
    try:
        with path.open("rb") as file:
            return _decode_tiff(path, file) if file.read(4) in _TIFF_STARTS else _decode_with_pillow(path, file)
    except (InputError, PermissionError):
        raise
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{path} has more than {MAX_PIXELS // 10**6} megapixels, which is the limit. Save a smaller copy."
        ) from error
    except UnidentifiedImageError as error:
        if path.suffix.lower() in HEIC_SUFFIXES and "HEIF" not in _formats:
            raise InputError(f"{path} is a HEIC photo. To read it, install the extra: pip install '.[heic]'") from error
        raise InputError(f"{path} is damaged or not an image. Save it again as JPEG, PNG, TIFF or WebP.") from error
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or cut short ({error}). Save or copy it again.") from error


def _decode_with_pillow(path: Path, file: BinaryIO) -> StoredImage:
    image: Image.Image = Image.open(file, formats=_formats)
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    image.load()
    exif = image.getexif()
    tags = image.info | {"format": image.format} | exif_tags(exif) | format_tags(image, file)
    file.seek(_PNG_DEPTH_AT)
    if image.format == "PNG" and file.read(1) == b"\x10":  # Pillow would drop the lower eight bits.
        file.seek(0)
        samples = np.atleast_3d(imagecodecs.png_decode(file.read()))
        has_alpha = samples.shape[2] % 2 == 0
    elif image.mode in ("I", "F"):  # Deep grey PPM.
        samples, has_alpha = np.atleast_3d(np.array(image, np.uint16 if image.mode == "I" else np.float32)), False
    else:
        has_alpha = image.has_transparency_data
        mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB") + "A" * has_alpha
        samples = np.atleast_3d(np.array(image if image.mode == mode else image.convert(mode)))
    samples = _upright(samples, exif)
    colours, alpha = (samples[..., :-1], samples[..., -1]) if has_alpha else (samples, None)
    return StoredImage(path, colours, alpha, tags)


def _decode_tiff(path: Path, file: BinaryIO) -> StoredImage:
    """Pillow knows the most kinds of 8-bit TIFF, but misreads deep ones and those that keep each colour apart."""
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        page = tiff.pages.first
        if page.is_reduced and page.subifds:
            raise InputError(f"{path} shows only a preview, as a camera's raw file does. Export it as JPEG or TIFF.")
        is_shallow = np.max(page.bitspersample) <= 8 and page.sampleformat == SAMPLEFORMAT.UINT
        is_planar = page.planarconfig == PLANARCONFIG.SEPARATE and page.samplesperpixel > 1
        channels = _TIFF_CHANNELS.get(PHOTOMETRIC(page.photometric))
        if is_shallow and not (is_planar and channels):
            return _decode_with_pillow(path, file)
        if not channels or channels > page.samplesperpixel or page.sampleformat > SAMPLEFORMAT.IEEEFP:
            kind = f"{page.bitspersample}-bit {PHOTOMETRIC(page.photometric).name}"
            raise InputError(f"{path} is a {kind} TIFF, which retouchlab cannot read. Save it in RGB.")
        if page.imagewidth * page.imagelength > MAX_PIXELS or page.size > _MAX_SAMPLES:
            raise Image.DecompressionBombError
        planes = page.asarray(squeeze=False)[:, 0]
        file.seek(0)
        exif = Image.Exif()
        exif.load_from_fp(file)
        tags = {"format": "TIFF", "icc_profile": page.iccprofile} | exif_tags(exif)
    samples = _upright(np.moveaxis(planes[..., 0], 0, -1) if is_planar else planes[0], exif)
    return StoredImage(path, *_tiff_colours(samples, page, channels), tags)


def _tiff_colours(samples: np.ndarray, page: tifffile.TiffPage, channels: int) -> tuple[np.ndarray, np.ndarray | None]:
    white = 1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max
    if samples.dtype.kind == "u" and page.bitspersample < 8 * samples.itemsize:
        samples = np.rint(samples * (white / (2**page.bitspersample - 1))).astype(samples.dtype)
    colours, extra = samples[..., :channels], page.extrasamples[0] if page.extrasamples else None
    alpha = samples[..., channels] if extra in (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA) else None
    if alpha is not None and extra == EXTRASAMPLE.ASSOCALPHA:  # The colours were multiplied by it.
        gain = white / np.where(alpha > 0, alpha, white).astype(np.float32)
        colours = np.minimum(colours * gain[..., None], white).astype(samples.dtype)
    return np.ascontiguousarray(white - colours if page.photometric == PHOTOMETRIC.MINISWHITE else colours), alpha


def _upright(samples: np.ndarray, exif: Image.Exif) -> np.ndarray:
    orientation = exif.get(ExifTags.Base.Orientation)
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    down, across = (-1 if orientation in mirrored else 1 for mirrored in [(3, 4, 7, 8), (2, 3, 6, 7)])
    return np.ascontiguousarray(samples[::down, ::across])
