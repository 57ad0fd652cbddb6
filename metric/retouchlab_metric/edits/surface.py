"""The texture and colour of skin, lips and teeth, on the close-up of the face with the warp undone."""

from collections.abc import Callable
from functools import cached_property, partial

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import luminance, move, move_along, zoom_of
from retouchlab_metric.edits.grading import Grading, find_gradings, lab
from retouchlab_metric.edits.motion import Motion
from retouchlab_metric.edits.readings import Readers, Reading, Unjudged, agreed
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.regions import mesh
from retouchlab_metric.warp.sampling import sample

Quality = Callable[[np.ndarray], float]  # Of a CIELAB colour.

_MOUTH = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
_BROWS = [70, 63, 105, 66, 107, 55, 65, 52, 53, 46], [300, 293, 334, 296, 336, 285, 295, 282, 283, 276]
_NOSTRILS = [129, 4, 358, 2]
_LIDS = [226, 27, 244, 230], [446, 257, 464, 450]
_FOREHEAD, _NOSE, _MUZZLE = [67, 297, 336, 107], [6, 420, 4, 198], [205, 4, 425, 18]
_EYE_EDITS = "eye_width", "eye_height", "eye_distance", "brow_height", "eye_mouth_distance"
_MASKED_EDITS = "nose_width", "nose_length", "mouth_width", "lip_thickness", "eye_mouth_distance", "chin_length"
_FINE = 0.01  # In face widths: detail finer than this is the skin's texture.
_FEWEST_PIXELS = 25
_LEAST_CHROMA = 4


class Surface:
    """Reads the face whose (468, 2) `landmarks` lie on the working grid, with `motion` on its close-up."""

    def __init__(self, measurement: Measurement, landmarks: np.ndarray, motion: Motion) -> None:
        view = measurement.face_view
        self._measurement, self._landmarks, self._view, self._flow = measurement, landmarks, view, motion.flow
        self._points = move(landmarks, motion.from_working)
        self._width = measurement.regions.scale * zoom_of(motion.from_working)
        self._before, self._after = move_along(view.before, motion.flow), view.after
        self._regions = measurement.regions.transformed(motion.from_working, view.grid.shape)
        features = self._area(mesh.LEFT_EYE, mesh.RIGHT_EYE, mesh.LIPS, _NOSTRILS, *_BROWS)
        self._skin = self._grown(self._regions.face & ~features, -0.045)

    def readers(self) -> Readers:
        """A reader for each name."""
        return {
            "skin_texture": self._skin_texture,
            "skin_lightness": self._skin_lightness,
            "lip_lightness": partial(self._mouth_colour, "lips", _lightness),
            "lip_colour": partial(self._mouth_colour, "lips", _chroma),
            "teeth_lightness": partial(self._mouth_colour, "teeth", _lightness),
            "teeth_colour": partial(self._mouth_colour, "teeth", _chroma),
        }

    @cached_property
    def hidden(self) -> dict[str, str]:
        """The reasons, by the edit's name, for parts that dark glasses or a mask cover."""
        lids, forehead, nose, muzzle = (
            np.median(lab(self._before[area]), axis=0) if (area := self._area(*outlines)).any() else np.full(3, np.nan)
            for outlines in (_LIDS, [_FOREHEAD], [_NOSE], [_MUZZLE])
        )
        reasons = {}
        if max(nose[1], muzzle[1]) < min(2, forehead[1] - 8):  # All skin is somewhat red.
            reasons |= dict.fromkeys([*_MASKED_EDITS, "lip_lightness", "lip_colour"], "hidden")
        elif lids[0] < 0.4 * min(nose[0], muzzle[0]):
            reasons |= dict.fromkeys(_EYE_EDITS, "hidden")
        return reasons

    def _skin_texture(self) -> Reading:
        """The change of the skin's fine contrast, beyond that of the hair and the features."""
        skin = _enough(self._skin)
        graded = luminance(self._gradings[2].apply(self._view.before))
        old, new = sample(graded, self._flow)[0], sample(luminance(self._after), np.zeros_like(self._flow))[0]
        brightening = (new[skin].mean() + 0.01) / (old[skin].mean() + 0.01)
        old, new = (each - cv2.GaussianBlur(each, (0, 0), _FINE * self._width) for each in (old, new))
        contrast = cv2.blur(abs(old) + abs(new), (7, 7))
        # A beard, a fold or a strand of hair would outweigh the pores.
        skin = skin & (contrast <= np.quantile(contrast[skin], 0.75))
        detailed = self._regions.person & ~self._grown(self._skin, 0.03) & (contrast >= np.median(contrast[skin]))
        features, hair = _enough(detailed & self._regions.face), detailed & ~self._regions.face
        elsewhere = [(old[each], new[each]) for each in (features, hair) if each.sum() >= _FEWEST_PIXELS]
        photo = 1 + agreed(*(_gain(*pair) - 1 for pair in elsewhere))
        noise = min(np.median(abs(now - _gain(then, now) * then)) for then, now in elsewhere)
        old, new = old[skin], new[skin]
        if (size := abs(old).mean()) < 1e-4:
            raise Unjudged("too small, blurred or noisy")
        # Grain adds to the contrast, but leaves the old detail as it was.
        ratios = abs(new).mean() / size, _gain(old, new)
        amount = agreed(*(100 * (ratio / other - 1) for ratio in ratios for other in (1, brightening, max(photo, 0.1))))
        return Reading(amount, 30 * noise / size, self._outlines(mesh.FACE_OUTLINE))

    def _skin_lightness(self) -> Reading:
        return self._colour(self._skin, _lightness, self._gradings[:2], mesh.FACE_OUTLINE)

    def _mouth_colour(self, part: str, quality: Quality) -> Reading:
        """Beyond the change of the surroundings, and beyond that of the skin too: a tan is no paler lipstick."""
        mouth = self._area(_MOUTH)
        if part == "lips":
            area, outline = self._grown(self._area(mesh.LIPS) & ~mouth, -0.007), mesh.LIPS
        else:
            area, outline = self._teeth(self._grown(mouth, -0.007)), _MOUTH
        return self._colour(area, quality, self._gradings[::2], outline)

    def _teeth(self, mouth: np.ndarray) -> np.ndarray:
        """What is about as light as the skin in an open mouth, and less red."""
        teeth = mouth.copy()
        if mouth.any():
            colours = lab(self._before[mouth])
            teeth[mouth] = (colours[:, 0] > 0.75 * self._skin_colour[0]) & (colours[:, 1] < self._skin_colour[1] + 1)
        if teeth.sum() < _FEWEST_PIXELS:
            raise Unjudged("hidden")
        return teeth

    def _colour(self, area: np.ndarray, quality: Quality, gradings: tuple[Grading, ...], outline: list[int]) -> Reading:
        before = self._before[_enough(area)]
        old, new, *expected = (
            quality(lab(each).mean(axis=0))
            for each in (before, self._after[area], *(g.apply(before[None])[0] for g in gradings))
        )
        if min(expected) < _LEAST_CHROMA:
            raise Unjudged("too dark or colourless")
        # Compression smears colour over a small part, and a grading is less sure the more it changes.
        pixels = area.sum() / max(1, self._view.grid.coarsest_pixel) ** 2
        smear = (30 if quality is _chroma else 12) / np.sqrt(pixels)
        noise = gradings[0].misfit * (0.3 + smear) + 0.028 * gradings[0].doubt(before)
        noise += 0.25 * abs(expected[0] - old) * (quality is _chroma)
        amount = agreed(*(100 * (new / each - 1) for each in expected))
        return Reading(amount, 100 * noise / expected[0], self._outlines(outline))

    @cached_property
    def _skin_colour(self) -> np.ndarray:
        return np.median(lab(self._before[_enough(self._skin)]), axis=0)

    @cached_property
    def _gradings(self) -> tuple[Grading, ...]:
        return find_gradings(self._measurement, self._skin_colour)

    def _area(self, *outlines: list[int]) -> np.ndarray:
        polygons = [(16 * self._points[outline]).round().astype(np.int32) for outline in outlines]
        return cv2.fillPoly(np.zeros(self._after.shape[:2], np.uint8), polygons, 1, shift=4) > 0

    def _grown(self, area: np.ndarray, face_widths: float) -> np.ndarray:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(abs(face_widths) * self._width) + 1,) * 2)
        return (cv2.dilate if face_widths > 0 else cv2.erode)(area.astype(np.uint8), disc) > 0

    def _outlines(self, outline: list[int]) -> list[np.ndarray]:
        return [self._landmarks[outline]]


def _enough(area: np.ndarray) -> np.ndarray:
    if area.sum() < _FEWEST_PIXELS:
        raise Unjudged("too small, blurred or noisy")
    return area


def _gain(old: np.ndarray, new: np.ndarray) -> float:
    """How much of the old detail is left."""
    return float((old @ new + 1e-9) / (old @ old + 1e-9))


def _lightness(colour: np.ndarray) -> float:
    return float(colour[0])


def _chroma(colour: np.ndarray) -> float:
    return float(np.hypot(*colour[1:]))
