"""The close-up of the face with the warp undone, on which its texture and colours are compared."""

from functools import cached_property

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import move, move_along, zoom_of
from retouchlab_metric.edits.grading import Gradings, find_gradings, lab
from retouchlab_metric.edits.motion import Motion
from retouchlab_metric.edits.readings import UNCLEAR, Unjudged
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.regions import mesh

FEWEST_PIXELS = 25
_SAMPLES = 800
_BROWS = [70, 63, 105, 66, 107, 55, 65, 52, 53, 46], [300, 293, 334, 296, 336, 285, 295, 282, 283, 276]
_NOSTRILS = [129, 4, 358, 2]
_LIDS = [226, 27, 244, 230], [446, 257, 464, 450]
_FOREHEAD, _NOSE, _MUZZLE = [67, 297, 336, 107], [6, 420, 4, 198], [205, 4, 425, 18]
_BEHIND_GLASSES = {"eye_width", "eye_height", "eye_distance", "brow_height", "eye_mouth_distance"}
_BEHIND_MASK = {"nose_width", "nose_length", "mouth_width", "eye_mouth_distance", "chin_length"}
_BEHIND_MASK |= {"lip_thickness", "lip_lightness", "lip_colour", "teeth_lightness", "teeth_colour"}


class Surface:
    """A face whose (468, 2) `landmarks` lie on the working grid. Its maps lie on the close-up, as `motion` does."""

    def __init__(self, measurement: Measurement, landmarks: np.ndarray, motion: Motion) -> None:
        self._measurement, self._points = measurement, move(landmarks, motion.from_working)
        self.landmarks, self.view, self.flow = landmarks, measurement.face_view, motion.flow
        self.width = measurement.regions.scale * zoom_of(motion.from_working)
        self.before, self.after = move_along(self.view.before, motion.flow), self.view.after
        self.regions = measurement.regions.transformed(motion.from_working, self.view.grid.shape)

    @cached_property
    def skin(self) -> np.ndarray:
        """The face, well clear of its features and its outline."""
        features = self.area(mesh.LEFT_EYE, mesh.RIGHT_EYE, mesh.LIPS, _NOSTRILS, *_BROWS)
        return enough(self.grown(self.regions.face & ~features, -0.045))

    @cached_property
    def skin_colour(self) -> np.ndarray:
        """In CIELAB, before."""
        return self._usual_colour(self.skin)

    @cached_property
    def gradings(self) -> Gradings:
        """The change of colour of the whole photo."""
        return find_gradings(self._measurement, self.landmarks, self.skin_colour)

    def hidden(self) -> set[str]:
        """The names of the edits that dark glasses or a mask would hide."""
        lids, forehead, nose, muzzle = (
            self._usual_colour(self.area(*outlines)) for outlines in (_LIDS, [_FOREHEAD], [_NOSE], [_MUZZLE])
        )
        if max(nose[1], muzzle[1]) < min(2, forehead[1] - 8):  # All skin is somewhat red.
            return _BEHIND_MASK
        return _BEHIND_GLASSES if lids[0] < 0.4 * min(nose[0], muzzle[0]) else set()

    def colours(self, area: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An even sample of an area's pixels, before and after, each (1, N, 3)."""
        places = np.flatnonzero(area)
        places = places[None, :: max(1, len(places) // _SAMPLES)]
        return self.before.reshape(-1, 3).take(places, axis=0), self.after.reshape(-1, 3).take(places, axis=0)

    def _usual_colour(self, area: np.ndarray) -> np.ndarray:
        return np.median(lab(self.colours(area)[0][0]), axis=0) if area.any() else np.full(3, np.nan)

    def area(self, *outlines: list[int]) -> np.ndarray:
        """What lies within some outlines of the mesh's points."""
        polygons = [(16 * self._points[outline]).round().astype(np.int32) for outline in outlines]
        return cv2.fillPoly(np.zeros(self.after.shape[:2], np.uint8), polygons, 1, shift=4) > 0

    def grown(self, area: np.ndarray, face_widths: float) -> np.ndarray:
        """An area with a margin added, or taken off if it is negative."""
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(abs(face_widths) * self.width) + 1,) * 2)
        return (cv2.dilate if face_widths > 0 else cv2.erode)(area.astype(np.uint8), disc) > 0


def enough(area: np.ndarray, reason: str = UNCLEAR) -> np.ndarray:
    """An area, if it has the pixels to be judged by."""
    if area.sum() < FEWEST_PIXELS:
        raise Unjudged(reason)
    return area
