"""Pairs whose edits are known. Every second person was used to choose the method's constants; the rest only here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from harness import SHARED
from PIL import Image

from retouchlab_inputs.images import read_image
from retouchlab_metric.regions import Regions, find_regions
from tests.metric import edits
from tests.metric.naming import reshaping

IMAGES = SHARED / "images"
FACE_EDITS = [
    *("eye_width", "eye_height", "eye_distance", "brow_height", "nose_width", "nose_bridge_width", "nose_length"),
    *("mouth_width", "lip_thickness", "jaw_width", "face_width", "chin_length", "head_size"),
]
BODY_EDITS = [
    *("shoulder_width", "bust_width", "waist_width", "hip_width"),
    *("arm_width", "leg_width", "leg_length", "figure_height"),
]
_FACE_WIDTHS = (210, 210, 350), (110, 60)


@dataclass(frozen=True)
class Person:
    """A photo, with the points or the mask that others made for it."""

    name: str
    image: np.ndarray
    regions: Regions
    points: dict[str, np.ndarray] | None
    mask: np.ndarray | None

    @property
    def skin_tone(self) -> str:
        """By the lightness, L*, of the face as photographed."""
        skin = self.regions.face if self.regions.face.any() else self.regions.person
        lightness = np.median(_lab(self.image)[skin, 0])
        return "light" if lightness > 58 else "medium" if lightness > 48 else "dark"

    def shrunk(self, face_width: float) -> "Person":
        zoom = min(1, face_width / self.regions.scale)
        image, points = edits.resize(self.image, zoom), {part: ends * zoom for part, ends in self.points.items()}
        return Person(self.name, image, self.regions.resized(image.shape), points, None)


@dataclass(frozen=True)
class Case:
    """A pair and what was done to it. `truths` has the true change of each part for which it is known."""

    person: Person
    edit: str
    truths: dict[str, float]
    after: np.ndarray


def photos(*, tuning: bool) -> list[Path]:
    patterns = "portraits_london/*.jpg", "people_stock/c*", "body_masks/*.jpg"
    return [path for pattern in patterns for path in sorted(IMAGES.glob(pattern))[0 if tuning else 1 :: 2]]


@cache
def person_in(path: Path) -> Person:
    image = read_image(path)
    regions = find_regions(image)
    if path.parent.name == "body_masks":
        return Person(path.stem, image, regions, None, np.array(Image.open(path.with_suffix(".png"))) > 0)
    placed = path.with_suffix(".tem")
    points = np.loadtxt(placed, skiprows=1, max_rows=189) if placed.exists() else regions.landmarks
    return Person(path.stem, image, regions, None if points is None else reshaping.face_points(points), None)


def reshaped(*, tuning: bool = False) -> Iterator[Case]:
    """Edits of 1% to 15%, saved as JPEG. A third come with smoothed skin and another exposure."""
    rng = np.random.default_rng(20 + tuning)
    for person in _people(photos(tuning=tuning), _FACE_WIDTHS):
        names = FACE_EDITS + ["neck_length"] * person.name.endswith("_03")
        for name in BODY_EDITS if person.mask is not None else rng.choice(names, 5, replace=False):
            share, softness = rng.choice([-1, 1]) * rng.uniform(0.01, 0.15), rng.uniform(0.9, 1.5)
            if person.mask is not None:
                change = reshaping.reshape_body(name, share, person.mask, person.regions.pose, softness)
            else:
                change = reshaping.reshape_face(name, share, person.image.shape, person.points, softness)
            image = person.image
            if rng.random() < 1 / 3:
                image = edits.expose(_smoothed(person, rng.uniform(0.3, 0.7)), rng.uniform(0.8, 1.25))
            truths = {part: change.truth(part) for part in change.spans}
            yield Case(person, str(name), truths, edits.jpeg(change.apply(image), int(rng.integers(85, 96))))


def toned(*, tuning: bool = False) -> Iterator[Case]:
    """Skin lightened or darkened, skin smoothed, and lips coloured, with the truth taken from the pixels."""
    rng = np.random.default_rng(22 + tuning)
    for person in _people(photos(tuning=tuning), [(210, 110, 210)]):
        if person.points is None:
            continue
        lab, share = _lab(person.image), rng.choice([-1, 1]) * rng.uniform(0.03, 0.15)
        lighter = edits.blend(person.image, _rgb(lab * [1 + share, 1, 1]), person.regions.face)
        yield Case(person, "skin_lightness", {"skin_lightness": 100 * share}, edits.jpeg(lighter, 92))
        smoothed = _smoothed(person, rng.uniform(0.2, 0.9))
        contrast = [_fine_contrast(image, person) for image in (person.image, smoothed)]
        yield Case(
            person, "skin_texture", {"skin_texture": 100 * (contrast[1] / contrast[0] - 1)}, edits.jpeg(smoothed, 92)
        )
        share = rng.choice([-1, 1]) * rng.uniform(0.15, 0.6)
        coloured = edits.blend(person.image, _rgb(lab * [1, 1 + share, 1 + share]), _lips(person), feather=1)
        yield Case(person, "lip_colour", {"lip_colour": 100 * share}, edits.jpeg(coloured, 92))


def harmless(*, tuning: bool = False) -> Iterator[Case]:
    """What happens to photos that nobody retouches."""
    rng = np.random.default_rng(28 + tuning)
    changes = edits.HARMLESS | {
        "JPEG 60": lambda image: edits.jpeg(image, 60),
        "noise": lambda image: edits.to_uint8(image + rng.normal(0, 5, image.shape)),
        "gamma": lambda image: edits.to_uint8(255 * (image / 255) ** 0.8),
        "contrast": lambda image: edits.to_uint8(image - 18 * np.sin(image / 255 * 2 * np.pi)),
        "saturation": lambda image: _rgb(_lab(image) * [1, 1.3, 1.3]),
        "black and white": lambda image: np.dstack([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)] * 3),
        "web copy": lambda image: edits.jpeg(edits.resize(image[9:, :-14], 0.7), 75),
    }
    for person in _people(photos(tuning=tuning) + ([] if tuning else _unretouched()), _FACE_WIDTHS):
        for name in rng.choice(list(changes), 3 if person.mask is None else 6, replace=False):
            yield Case(person, str(name), {}, changes[name](person.image))
        if person.points and rng.random() < 0.3:
            flow = reshaping.turn_head(person.image.shape, person.points, rng.uniform(-4, 4), rng.uniform(-0.04, 0.04))
            yield Case(person, "turning the head", {}, edits.jpeg(edits.warp(person.image, flow), 92))


def _unretouched() -> list[Path]:
    """The before photos of the published pairs, each once."""
    paths = sorted((IMAGES / "retouch_pairs").glob("*_before.*"))
    return [path for path in paths if path.stem != "mirror_pro098q_before"]


def _people(paths: list[Path], face_widths) -> Iterator[Person]:
    """Each street photo as it is, and each portrait at one size from each group of `face_widths`, in turn."""
    for number, path in enumerate(paths):
        full = person_in(path)
        if full.mask is not None:
            yield full
        elif full.points:
            yield from (full.shrunk(widths[number % len(widths)]) for widths in face_widths)


def _smoothed(person: Person, strength: float) -> np.ndarray:
    """An edge-preserving blur of the face, as beauty filters make."""
    blurred = cv2.bilateralFilter(person.image, 0, 30, 0.015 * person.regions.scale)
    return edits.blend(person.image, blurred, strength * person.regions.face)


def _lips(person: Person) -> np.ndarray:
    """An ellipse a little larger than the lips."""
    corners, ends = person.points["mouth"], (person.points["upper lip"][0], person.points["lower lip"][1])
    radii = 0.6 * np.linalg.norm([np.subtract(*corners), np.subtract(*ends)], axis=1)
    centre = corners[:, 0].mean(), np.mean(ends, axis=0)[1]
    return np.linalg.norm(edits.offsets(person.image.shape, centre) / radii, axis=-1) < 1


def _fine_contrast(image: np.ndarray, person: Person) -> float:
    """The spread of detail finer than a hundredth of the face's width, on the cheeks."""
    grey, width = _lab(image)[..., 0], person.regions.scale
    cheeks = (person.points["nostrils"] * 0.6 + person.points["cheeks"] * 0.4).round().astype(int)
    detail, reach = grey - cv2.GaussianBlur(grey, (0, 0), 0.01 * width), round(0.05 * width)
    return float(np.mean([abs(detail[y - reach : y + reach, x - reach : x + reach]).mean() for x, y in cheeks]))


def _lab(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def _rgb(lab: np.ndarray) -> np.ndarray:
    return edits.to_uint8(255 * cv2.cvtColor(lab.astype(np.float32), cv2.COLOR_Lab2RGB))
