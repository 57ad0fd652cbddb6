"""Each way in which a file can name its colour space, turned into an ICC profile."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import imagecodecs
import numpy as np

_D65, _C = (0.3127, 0.3290), (0.310, 0.316)
_P3 = 0.680, 0.320, 0.265, 0.690, 0.150, 0.060
_SRGB = *_D65, 0.640, 0.330, 0.300, 0.600, 0.150, 0.060
_SMPTE_C = *_D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070
# By the code points of ITU-T H.273: x and y of white, red, green and blue. Code 2 means "not said".
_PRIMARIES = {
    1: _SRGB,
    2: _SRGB,
    4: (*_C, 0.670, 0.330, 0.210, 0.710, 0.140, 0.080),
    5: (*_D65, 0.640, 0.330, 0.290, 0.600, 0.150, 0.060),
    6: _SMPTE_C,
    7: _SMPTE_C,
    8: (*_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*_D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
    22: (*_D65, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077),
}
# The transfer functions, as exponents. None is sRGB's curve, with which browsers also show those of video cameras.
_GAMMAS = dict.fromkeys([1, 2, 6, 13, 14, 15]) | {4: 2.2, 5: 2.8, 8: 1.0}
_HDR = {16: "PQ", 18: "HLG"}


class UnreadColours(Exception):
    """An image's colours have no one right look in sRGB. The message completes a sentence about the file."""


def declared_profiles(tags: dict[Any, Any]) -> Iterator[bytes]:
    """The profiles that a file's tags amount to, by falling precedence. They end where a tag says sRGB.

    The order is that of the PNG specification: cICP, an ICC profile, sRGB, then gAMA and cHRM. In HEIF and AVIF the
    ICC profile comes before the code points.
    """
    embedded, cicp = tags.get("icc_profile"), tags.get("cicp")
    embedded = embedded if isinstance(embedded, bytes) else b""
    in_profile = re.search(rb"cicp\0{4}.(.)", embedded, re.DOTALL)
    for transfer in cicp and cicp[1], in_profile and in_profile[1][0]:
        if transfer in _HDR:
            raise UnreadColours(f"is an HDR photo ({_HDR[transfer]}), which every screen shows in its own way")
    if embedded and not (cicp and tags["format"] == "PNG"):
        yield embedded
    if cicp:
        yield from _from_code_points(*cicp)
    elif "srgb" in tags:
        return
    elif tags.get("gamma") or "chromaticity" in tags:
        yield from _from_png_chunks(tags.get("gamma"), tags.get("chromaticity", _SRGB))
    elif tags["adobe_rgb"]:
        yield imagecodecs.cms_profile("adobergb")


def _from_code_points(primaries: int, transfer: int, full_range: bool) -> Iterator[bytes]:
    if primaries not in _PRIMARIES or transfer not in _GAMMAS:
        raise UnreadColours(f"is in a colour space that is not read (H.273 primaries {primaries}, transfer {transfer})")
    if (_PRIMARIES[primaries], _GAMMAS[transfer], full_range) != (_SRGB, None, True):
        yield _profile(_PRIMARIES[primaries], _GAMMAS[transfer], full_range)


def _from_png_chunks(encoding_gamma: float | None, primaries: Sequence[float]) -> Iterator[bytes]:
    gamma = 1 / encoding_gamma if encoding_gamma else None
    if len(primaries) != len(_SRGB) or not all(primaries[1::2]):  # Broken: no colour has y = 0.
        primaries = _SRGB
    # A gamma of 2.2 with sRGB's primaries is how the PNG specification has programs write sRGB.
    if abs((gamma or 2.2) - 2.2) > 0.03 or not np.allclose(primaries, _SRGB, atol=0.002):
        with suppress(imagecodecs.CmsError):
            yield _profile(primaries, gamma)


def _profile(primaries: Sequence[float], gamma: float | None, full_range: bool = True) -> bytes:
    signal = np.linspace(0, 1, 4096)
    signal = signal if full_range else np.clip((255 * signal - 16) / 219, 0, 1)
    light = signal**gamma if gamma else np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return imagecodecs.cms_profile(
        "rgb", whitepoint=primaries[:2], primaries=primaries[2:], transferfunction=light.astype(np.float32)
    )
