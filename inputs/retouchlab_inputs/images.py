"""The one image reader: any usual photo file in, upright sRGB pixels out."""

import io
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.files import check_file

MAX_PIXELS = 85_000_000
MAX_BYTES = 1_000_000_000
HEIC_SUFFIXES = {".heic", ".heif", ".hif"}
IMAGE_SUFFIXES = HEIC_SUFFIXES | {
    f".{suffix}" for suffix in ["jpg", "jpeg", "jfif", "mpo", "png", "tif", "tiff", "webp", "avif", "bmp", "gif"]
}

_formats = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "PPM"]
if find_spec("pillow_heif"):
    from pillow_heif import register_heif_opener

    register_heif_opener()
    _formats.append("HEIF")


def read_image(path: Path | str) -> NDArray[np.uint8]:
    """A photo as it looks in a colour-managed viewer: an upright (height, width, 3) sRGB array.

    Transparent parts are laid on white. Of a file with several frames, the first is read.
    """
    image = open_image(path)
    profile = image.info.get("icc_profile")
    image = _to_eight_bits(image)
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("L", "LA") else "RGBA")
        alpha = image.getchannel("A")
    image = _to_srgb(image, profile)
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
    return np.array(image)


def open_image(path: Path | str) -> Image.Image:
    """An image decoded and turned upright, with its colours as they are stored."""
    path = Path(path)
    check_file(path, MAX_BYTES)
    too_large = f"{path} has more than {MAX_PIXELS // 10**6} megapixels, which is the limit. Save a smaller copy."
    try:
        with path.open("rb") as file:
            image = Image.open(file, formats=_formats)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except UnidentifiedImageError as error:
        if path.suffix.lower() in HEIC_SUFFIXES and "HEIF" not in _formats:
            raise InputError(f"{path} is a HEIC photo. To read it, install the extra: pip install '.[heic]'") from error
        raise InputError(f"{path} is damaged or not an image. Save it again as JPEG, PNG, TIFF or WebP.") from error
    except PermissionError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:  # Each decoder has its own kind.
        raise InputError(f"{path} is damaged or cut short ({error}). Save or copy it again.") from error
    return image


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep grey images, which Pillow's own conversion would clip to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, dtype=np.float32))
    white = 1 if image.mode == "F" and values.max() < 2 else 255 if image.mode == "F" else 65535
    return Image.fromarray(np.clip(values * (255 / white) + 0.5, 0, 255).astype(np.uint8))


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    mode = {"L": "L", "LA": "L", "1": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    if image.mode != mode:
        image = image.convert(mode)
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB").apply(image)
        except (ImageCms.PyCMSError, OSError):
            pass  # Browsers too ignore a profile that is broken or meant for another colour model.
    return image if mode == "RGB" else image.convert("RGB")
