"""A seeded photo editor, with the tools that retouchers use most."""

from dataclasses import asdict, dataclass
from typing import Self

import cv2
import numpy as np

from retouchlab.demo.portraits import Portrait
from retouchlab_metric.alignment.grids import move_along

# How much each tool at full strength sways a simulated observer. These are invented, not measured on people.
SALIENCE = {"liquify": 0.9, "slimming": 0.8, "eyes": 0.6, "smoothing": 0.7, "sharpening": 0.25, "makeup": 0.45}
LIPSTICK = np.array([1.1, 0.55, 0.7])
EYE_SHADOW = np.array([0.62, 0.55, 0.7])
BLUSH = np.array([1.04, 0.88, 0.92])


@dataclass(frozen=True)
class Retouch:
    """The strength of each tool, from 0 to 1."""

    liquify: float = 0
    slimming: float = 0
    eyes: float = 0
    smoothing: float = 0
    sharpening: float = 0
    makeup: float = 0

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        """Anything from a touch of one tool to heavy use of all."""
        zeal = rng.uniform(0.15, 1)
        used = rng.random(len(SALIENCE)) < 0.25 + 0.6 * zeal
        used[rng.integers(len(used))] = True
        strengths = used * zeal * rng.uniform(0.4, 1, len(used))
        return cls(*strengths.round(2).tolist())

    @property
    def opinion(self) -> float:
        """What simulated observers think of it on average, from 1 to 5. It never looks at a pixel."""
        sway = np.linalg.norm([SALIENCE[tool] * strength for tool, strength in asdict(self).items()])
        return float(1 + 4 * np.tanh(1.2 * sway))

    def describe(self) -> str:
        """The tools used, in words."""
        return ", ".join(f"{tool} {strength:.0%}" for tool, strength in asdict(self).items() if strength)


class _Face:
    """Soft brushes placed on a face. Lengths are in distances between the eyes."""

    def __init__(self, portrait: Portrait) -> None:
        self.eyes, self.mouth = portrait.features[:2], portrait.features[2]
        self.unit = float(np.linalg.norm(self.eyes[1] - self.eyes[0]))
        self.centre = (self.eyes.mean(axis=0) + self.mouth) / 2
        self._grid = np.dstack(list(np.indices(portrait.pixels.shape[:2], np.float32)[::-1]))

    def offsets(self, centre: np.ndarray) -> np.ndarray:
        return self._grid - centre.astype(np.float32)

    def brush(self, centre: np.ndarray, width: float, height: float, hardness: int = 1) -> np.ndarray:
        across = (self._grid[:1, :, 0] - centre[0]) / (width * self.unit)
        down = (self._grid[:, :1, 1] - centre[1]) / (height * self.unit)
        reach = np.minimum(np.add(across**2, down**2, dtype=np.float32) ** hardness, 30)
        return np.exp(-reach)[..., None]

    def moved(self, point: np.ndarray, right: float, down: float) -> np.ndarray:
        return point + self.unit * np.array([right, down])


def retouch(portrait: Portrait, settings: Retouch, rng: np.random.Generator) -> np.ndarray:
    """The portrait with every tool applied."""
    face, image = _Face(portrait), portrait.pixels.astype(np.float32)
    image = _smooth_skin(image, face, settings.smoothing)
    image = _sharpen(image, face, settings.sharpening)
    image = _make_up(image, face, settings.makeup)
    flow = settings.liquify * _liquify(face, rng) + settings.slimming * _slim(face) + settings.eyes * _widen_eyes(face)
    return move_along(image, flow.astype(np.float32)).round().clip(0, 255).astype(np.uint8)


def _liquify(face: _Face, rng: np.random.Generator) -> np.ndarray:
    """Push in the jaw, and nudge the nose and mouth."""
    flow = 0.16 * face.brush(face.mouth, 1.3, 0.8) * face.offsets(face.mouth) * [1, 0]
    for feature in (face.centre, face.mouth):
        angle = rng.uniform(0, 2 * np.pi)
        flow += 0.09 * face.unit * face.brush(feature, 0.45, 0.4) * [np.cos(angle), np.sin(angle)]
    return flow


def _slim(face: _Face) -> np.ndarray:
    waist = face.moved(face.centre, 0, 5)
    return 0.16 * face.brush(waist, 4.5, 3.2, hardness=2) * face.offsets(waist) * [1, 0]


def _widen_eyes(face: _Face) -> np.ndarray:
    return np.sum([-0.28 * face.brush(eye, 0.42, 0.36) * face.offsets(eye) for eye in face.eyes], axis=0)


def _smooth_skin(image: np.ndarray, face: _Face, strength: float) -> np.ndarray:
    skin = face.brush(face.centre, 1.0, 1.4, hardness=4) * (1 - face.brush(face.mouth, 0.5, 0.22, hardness=2))
    for eye in face.eyes:
        skin *= 1 - face.brush(eye, 0.35, 0.22, hardness=2)
    return image + strength * skin * (cv2.GaussianBlur(image, (0, 0), 0.06 * face.unit) - image)


def _sharpen(image: np.ndarray, face: _Face, strength: float) -> np.ndarray:
    head = face.brush(face.centre, 1.6, 2.0, hardness=4)
    return image + 1.2 * strength * head * (image - cv2.GaussianBlur(image, (0, 0), 0.03 * face.unit))


def _make_up(image: np.ndarray, face: _Face, strength: float) -> np.ndarray:
    not_teeth = ((image[..., :1] - image[..., 1:2] - 25) / 30).clip(0, 1)
    strokes = [(not_teeth * face.brush(face.mouth, 0.42, 0.17, hardness=3), LIPSTICK)]
    for eye, outward in zip(face.eyes, (-0.15, 0.15), strict=True):
        strokes.append((face.brush(face.moved(eye, 0, -0.11), 0.3, 0.11), EYE_SHADOW))
        strokes.append((face.brush(face.moved(eye, outward, 0.55), 0.3, 0.25), BLUSH))
    for brush, tint in strokes:
        image = image * (1 + brush * (strength * (tint - 1)).astype(np.float32))
    return image
