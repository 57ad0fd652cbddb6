"""A study's items, which are pairs or single images, with every further column of their table."""

import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.pairs import (
    AFTER_NAMES,
    BEFORE_NAMES,
    IMAGE_NAMES,
    ITEM_NAMES,
    PAIR_COLUMNS,
    PairList,
    groups_in,
    image_column,
    item_names,
    photo_paths,
    read_pairs,
)
from retouchlab_inputs.pairs.folders import photos_under
from retouchlab_inputs.tables import Table

ITEM_COLUMNS = PAIR_COLUMNS + IMAGE_NAMES


def read_items(source: Path | Table, *, loose_photos: bool = False) -> PairList:
    """As `read_pairs`, with `columns`, which holds each row's further cells. A single image is an `after` alone.

    With `loose_photos`, a folder in which most photos have no partner is read as single images.
    """
    if isinstance(source, Table):
        return _in_table(source)
    photos = photos_under(source) if loose_photos else []
    if photos:
        with suppress(InputError):
            if 4 * len((found := read_pairs(source)).frame) > len(photos):
                return _with_places(found)
        images = pd.DataFrame({"item": _names_of(photos), "after": [source.absolute() / photo for photo in photos]})
        return _with_places(PairList(images.assign(before=None, group=None, mask=None, person=None)))
    found = read_pairs(source)
    return replace(found, frame=found.frame.assign(columns=[{} for _ in found.frame.index]))


def _in_table(table: Table) -> PairList:
    if image := image_column(table):
        frame = pd.DataFrame({"before": None, "after": photo_paths(table, image)}, table.cells.index)
        frame = frame.assign(item=item_names(table, frame), group=groups_in(table), mask=None, person=None)
        read: set[str | None] = {image}
    elif table.find(*BEFORE_NAMES, *AFTER_NAMES):
        frame = read_pairs(table).frame
        read = {table.find(*names) for names in (BEFORE_NAMES, AFTER_NAMES, ["mask"], ["person"])}
    else:
        raise InputError(
            f"{table.path} has no column 'before' and 'after' for pairs, nor 'image' for single images. "
            f"Its columns are: {listed(table.cells.columns, 20)}."
        )
    read |= {table.find(*ITEM_NAMES), table.find("group")}
    further = [name for name in table.cells if name not in read and (table.cells[name] != "").any()]
    cells = [dict(zip(further, row, strict=True)) for row in table.cells[further].to_numpy()]
    return PairList(frame.assign(columns=cells), table)


def _names_of(photos: list[Path]) -> list[str]:
    """Each photo's path, without its file type unless that alone tells two apart."""
    short = [photo.with_suffix("").as_posix() for photo in photos]
    times = Counter(name.casefold() for name in short)
    names = (
        name if times[name.casefold()] == 1 else photo.as_posix() for name, photo in zip(short, photos, strict=True)
    )
    return [unicodedata.normalize("NFC", name) for name in names]


def _with_places(found: PairList) -> PairList:
    """Subfolders are how people sort photos by condition or by original, so both parts of a path become columns."""
    paths = [Path(item) for item in found.frame["item"]]
    is_sorted = any(path.parent.name for path in paths)
    cells = [{"folder": "/".join(path.parent.parts), "file": path.name} if is_sorted else {} for path in paths]
    return replace(found, frame=found.frame.assign(columns=cells))
