"""What image files say about their colours, where Pillow does not pass it on.

A `cicp` entry holds the code points of ITU-T H.273: primaries, transfer function, and whether values fill their range.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from PIL import ExifTags, Image
from PIL.ExifTags import IFD

_UNCALIBRATED = 0xFFFF
_SONY_ADOBE_RGB = 2
_PNG_SIGNATURE_BYTES = 8
_BMP_HEADERS = struct.Struct("<14xI52x4s52xII")  # A version 5 header's size, colour space, and profile's place.


def exif_tags(exif: Image.Exif) -> dict[str, Any]:
    """`adobe_rgb`, if a camera has marked the photo so, as the DCF standard prescribes in place of a profile."""
    details = exif.get_ifd(IFD.Exif)
    space = details.get(ExifTags.Base.ColorSpace)
    index = exif.get_ifd(IFD.Interop).get(ExifTags.Interop.InteropIndex) if IFD.Interop in details else None
    return {"adobe_rgb": space == _SONY_ADOBE_RGB or (space == _UNCALIBRATED and index == "R03")}


def format_tags(image: Image.Image, file: BinaryIO) -> dict[str, Any]:
    """`cicp` or `icc_profile`, from wherever the image's format keeps it."""
    if nclx := image.info.get("nclx_profile"):
        return {"cicp": (nclx["color_primaries"], nclx["transfer_characteristics"], True)}
    read = {"PNG": _png_tags, "AVIF": _avif_tags, "BMP": _bmp_tags}.get(image.format or "")
    file.seek(0)
    with suppress(struct.error, LookupError):  # The pixels were decoded, and viewers pass over broken tags.
        return read(file) if read else {}
    return {}


def _png_tags(file: BinaryIO) -> dict[str, Any]:
    file.seek(_PNG_SIGNATURE_BYTES)
    while True:
        size, kind = struct.unpack(">I4s", file.read(8))
        if kind == b"IDAT":
            return {}
        if kind == b"cICP":
            return {"cicp": struct.unpack("BBx?", file.read(size))}
        file.seek(size + 4, 1)


def _bmp_tags(file: BinaryIO) -> dict[str, Any]:
    header_size, space, start, size = _BMP_HEADERS.unpack(file.read(_BMP_HEADERS.size))
    if header_size != 124 or space != b"DEBM":
        return {}
    file.seek(14 + start)
    return {"icc_profile": file.read()[:size]}


def _avif_tags(file: BinaryIO) -> dict[str, Any]:
    """The colours of the primary image. Others in the file, such as an HDR gain map, have their own."""
    meta = dict(_boxes(dict(_boxes(memoryview(file.read())))[b"meta"][4:]))
    primary, shared = int.from_bytes(meta[b"pitm"][4:]), dict(_boxes(meta[b"iprp"]))
    properties = list(_boxes(shared[b"ipco"]))
    for number in _property_numbers(shared[b"ipma"], primary):
        kind, content = properties[number - 1]
        if kind == b"colr" and content[:4] == b"nclx":
            return {"cicp": (*struct.unpack_from(">HH", content, 4), True)}  # The decoder has filled the range.
    return {}


def _boxes(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and content of each box in a run of them (ISO/IEC 14496-12)."""
    while len(content) >= 8:
        (size, kind), start = struct.unpack_from(">I4s", content), 8
        if size == 1:
            size, start = int.from_bytes(content[8:16]), 16
        size = size if size >= start else len(content)
        yield kind, content[start:size]
        content = content[size:]


def _property_numbers(associations: memoryview, item: int) -> list[int]:
    """The properties that an `ipma` box gives an item, counted from 1 (ISO/IEC 23008-12)."""
    id_bytes, (code, mask) = 4 if associations[0] else 2, ("H", 0x7FFF) if associations[3] & 1 else ("B", 0x7F)
    at = 8
    while at < len(associations):
        entry = struct.Struct(f">{id_bytes}sx{associations[at + id_bytes]}{code}")
        owner, *numbers = entry.unpack_from(associations, at)
        if int.from_bytes(owner) == item:
            return [number & mask for number in numbers if number & mask]
        at += entry.size
    return []
