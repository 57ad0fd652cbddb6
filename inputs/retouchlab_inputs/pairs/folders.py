"""Pairing the photos in a folder by their names."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.images import IMAGE_SUFFIXES

# The word may touch a digit (12before), but not a letter (afternoon).
_ROLE = re.compile(r"[\s_.(-]*(?<![^\W\d_])(before|after)(?![^\W\d_])\)?", re.IGNORECASE)
_NAMINGS = "Name them like before/x.jpg and after/x.jpg, or x_before.jpg and x_after.jpg"


@dataclass(frozen=True)
class PhotoPair:
    item: str
    before: Path
    after: Path


def pair_photos(folder: Path) -> tuple[list[PhotoPair], list[str]]:
    """The pairs under a folder, and a sentence for each photo that could not be paired."""
    photos: dict[str, dict[str, list[Path]]] = defaultdict(lambda: {"before": [], "after": []})
    items: dict[str, str] = {}
    unpaired = []
    for photo in photos_under(folder):
        if named := _role_and_item(photo):
            role, item = named
            items.setdefault(item.casefold(), item)
            photos[item.casefold()][role].append(photo)
        else:
            unpaired.append(f"{photo}: its name does not say 'before' or 'after'")

    pairs = []
    for key, roles in sorted(photos.items()):
        before, after = roles["before"], roles["after"]
        if len(before) == len(after) == 1:
            pairs.append(PhotoPair(items[key], folder.absolute() / before[0], folder.absolute() / after[0]))
        elif before and after:
            unpaired.append(f"{listed(before + after)}: more than one photo could be the same half of the pair")
        else:
            unpaired.append(f"{listed(before + after)}: no '{'after' if before else 'before'}' photo has this name")
    if not pairs:
        found = f" Found: {listed(unpaired, 3)}." if unpaired else ""
        raise InputError(f"{folder} holds no pairs of photos. {_NAMINGS}, or list them in a table.{found}")
    return pairs, unpaired


def photos_under(folder: Path) -> list[Path]:
    """Relative paths, without the hidden files that macOS and viewers leave beside photos."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in IMAGE_SUFFIXES)
    return sorted(path for path in paths if not any(part.startswith((".", "__MACOSX")) for part in path.parts))


def _role_and_item(photo: Path) -> tuple[str, str] | None:
    """The innermost name that is one of the two words, or else holds one, gives the role. The rest is the item."""
    parts = [unicodedata.normalize("NFC", part) for part in (*photo.parent.parts, photo.stem)]
    for part in reversed([*parts, *filter(_ROLE.fullmatch, parts)]):
        roles = {word.lower() for word in _ROLE.findall(part)}
        if len(roles) == 1:
            names = (_ROLE.sub("", part).strip(" _.-") for part in parts)
            return roles.pop(), "/".join(name for name in names if name) or "pair"
    return None
