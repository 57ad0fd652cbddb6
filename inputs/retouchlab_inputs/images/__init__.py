"""The one image reader: any usual photo file in, upright sRGB pixels out."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images.colour_spaces import UnreadColours, declared_profiles
from retouchlab_inputs.images.decoding import HEIC_SUFFIXES, StoredImage, decode_image

IMAGE_SUFFIXES = HEIC_SUFFIXES | {
    f".{suffix}" for suffix in ["jpg", "jpeg", "jfif", "mpo", "png", "tif", "tiff", "webp", "avif", "bmp", "gif"]
}
_PROFILE_SPACE = slice(16, 20)  # Where an ICC profile names its colour model.
_FLOAT_WHITE = 1.05  # Resizing and sharpening overshoot 1 a little.


def read_image(path: Path | str) -> NDArray[np.uint8]:
    """A photo as it looks in a colour-managed viewer: an upright (height, width, 3) sRGB array.

    Transparent parts are laid on white. Of a file with several frames, the first is read.
    """
    stored = decode_image(Path(path))
    with _naming(stored):
        pixels = _to_srgb(stored)
    if stored.alpha is None:
        return pixels
    photo = Image.fromarray(pixels)
    return np.array(Image.composite(photo, Image.new("RGB", photo.size, "white"), _opacity(stored.alpha)))


def plain_rgba(stored: StoredImage) -> Image.Image:
    """An image's own numbers in eight bits, whatever its colour space: for masks, whose colours are labels."""
    with _naming(stored):
        image = Image.fromarray(_without_profile(_to_whole_numbers(stored.colours)))
    image.putalpha(255 if stored.alpha is None else _opacity(stored.alpha))
    return image


@contextmanager
def _naming(stored: StoredImage) -> Iterator[None]:
    try:
        yield
    except UnreadColours as error:
        cure = "Export it as an ordinary (SDR) image in sRGB, with 8 or 16 bits."
        raise InputError(f"{stored.path} {error}. {cure}") from error


def _opacity(alpha: np.ndarray) -> Image.Image:
    return Image.fromarray(_to_eight_bits(_to_whole_numbers(alpha.clip(0, 1) if alpha.dtype.kind == "f" else alpha)))


def _to_srgb(stored: StoredImage) -> NDArray[np.uint8]:
    colours = _to_whole_numbers(stored.colours)
    for profile in declared_profiles(stored.tags):
        if (converted := _through_profile(colours, profile)) is not None:
            return converted
    return _without_profile(colours)


def _without_profile(colours: np.ndarray) -> NDArray[np.uint8]:
    colours = _to_eight_bits(colours)
    if colours.shape[2] == 4:
        return np.array(Image.fromarray(colours, "CMYK").convert("RGB"))
    return colours if colours.shape[2] == 3 else colours.repeat(3, axis=2)


def _through_profile(colours: np.ndarray, profile: bytes) -> NDArray[np.uint8] | None:
    """None if the profile is broken or meant for another colour model: browsers too pass over such a one."""
    space = profile[_PROFILE_SPACE].decode("latin-1").strip().lower()
    if space == "rgb" and colours.shape[2] == 1:
        colours = colours.repeat(3, axis=2)
    elif space == "gray" and colours.shape[2] == 3 and (colours == colours[..., :1]).all():
        colours = colours[..., :1]  # WebP and palettes have no grey of their own.
    if colours.shape[2] != {"gray": 1, "rgb": 3, "cmyk": 4}.get(space):
        return None
    colours = np.ascontiguousarray(colours[..., 0] if space == "gray" else colours)
    # The shortcuts that Little CMS takes by default are coarse in the shadows of deep and of grey images.
    flags = ImageCms.Flags.NOOPTIMIZE if colours.dtype != np.uint8 or space == "gray" else ImageCms.Flags.NONE
    try:
        if colours.dtype == np.uint8:
            image = Image.fromarray(colours, "CMYK" if space == "cmyk" else None)
            source, target = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
            return np.array(ImageCms.buildTransform(source, target, image.mode, "RGB", flags=flags).apply(image))
        srgb = imagecodecs.cms_profile("srgb")  # Pillow has no 16-bit colour.
        return imagecodecs.cms_transform(
            colours, profile, srgb, outdtype=np.uint8, flags=flags.value, colorspace=space, outcolorspace="rgb"
        )
    except (ImageCms.PyCMSError, OSError, imagecodecs.CmsError):
        return None


def _to_whole_numbers(values: np.ndarray) -> np.ndarray:
    """uint8 or uint16, with white at the top of the range."""
    if values.dtype.kind == "i":
        raise UnreadColours("holds signed numbers, which do not say where black and white are")
    if values.dtype.kind != "f":
        return values if values.itemsize <= 2 else (values >> (8 * values.itemsize - 16)).astype(np.uint16)
    values = np.nan_to_num(values.astype(np.float32))
    if values.max() > _FLOAT_WHITE:
        raise UnreadColours(f"holds floating-point values up to {values.max():.3g}, past white at 1, as HDR photos do")
    return (values.clip(0, 1) * 65535 + 0.5).astype(np.uint16)


def _to_eight_bits(values: np.ndarray) -> NDArray[np.uint8]:
    return values if values.dtype == np.uint8 else np.rint(np.arange(2**16) / 257).astype(np.uint8)[values]
