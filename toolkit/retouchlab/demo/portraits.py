"""The photos that the demo retouches."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_inputs.pairs.folders import photos_under
from retouchlab_metric.regions import NoPersonFound, find_regions
from retouchlab_metric.regions.mesh import LEFT_EYE, LIPS, RIGHT_EYE

MAX_SIDE = 900

# Public-domain portraits that our dependencies ship, with the eyes and mouth as the face mesh places them.
BUNDLED = {
    "astronaut": (files("skimage") / "data/astronaut.png", [(203, 101), (247, 104), (222, 144)]),
    "hopper": (files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg", [(219, 191), (308, 188), (268, 277)]),
}
_USUAL_FACE = np.array([(0.42, 0.4), (0.58, 0.4), (0.5, 0.57)])  # As shares of the width and height.


@dataclass(frozen=True, eq=False)
class Portrait:
    """A photo with the x and y of the left eye, the right eye and the mouth, in that order."""

    name: str
    pixels: np.ndarray
    features: np.ndarray


def bundled_portraits() -> list[Portrait]:
    """The default photos."""
    return [Portrait(name, read_image(str(path)), np.array(points)) for name, (path, points) in BUNDLED.items()]


def own_portraits(folder: Path, most: int, *, find_faces: bool, warn: Callable[[str], None]) -> list[Portrait]:
    """Up to `most` photos from a folder. Without `find_faces`, each face is taken to be in the middle."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give --photos a folder of portraits.")
    portraits: list[Portrait] = []
    for path in photos_under(folder):
        image = Image.fromarray(read_image(folder / path))
        image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
        pixels = np.array(image)
        features = _find_features(pixels) if find_faces else _USUAL_FACE * image.size
        if features is None:
            warn(f"Left out {folder / path}: no face was found in it.")
            continue
        portraits.append(Portrait(f"{len(portraits) + 1:02}-{path.stem}", pixels, features))
        if len(portraits) == most:
            break
    if not portraits:
        raise InputError(f"{folder} holds no photo with a face. Give --photos a folder of portraits.")
    return portraits


def _find_features(pixels: np.ndarray) -> np.ndarray | None:
    try:
        mesh = find_regions(pixels).landmarks
    except NoPersonFound:
        return None
    return None if mesh is None else np.array([mesh[part].mean(axis=0) for part in (LEFT_EYE, RIGHT_EYE, LIPS)])
