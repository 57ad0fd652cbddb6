"""Finding faces and fitting the mesh to them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from retouchlab_metric.regions import mesh
from retouchlab_metric.regions.networks import Detection, Detector, Network
from retouchlab_metric.regions.views import Photo, View, direction

NEAR_DETECTOR = Detector("face_detection_short_range.tflite", 128, -1, ((16, 2), (8, 6)))
FAR_DETECTOR = Detector("face_detection_full_range_sparse.tflite", 192, -1, ((48, 1),))
MESH = Network("face_landmark.tflite", 192, 0)

MIN_SCORE = 0.5
MIN_WIDTH = 12  # Pixels.
MAX_CANDIDATES = 100
_MESH_VIEW = 1.5  # The mesh network wants this many times the face's box.


@dataclass(frozen=True, eq=False)
class Face:
    """A fitted mesh: (468, 2) points."""

    landmarks: np.ndarray

    @cached_property
    def head(self) -> View:
        """An upright view of the face, one face width across."""
        box = _box(self.landmarks)
        return View(box.x, box.y, mesh.face_width(self.landmarks), box.angle)


def find_faces(photo: Photo, searches: dict[Detector, list[View]], known: Sequence[Face] = ()) -> list[Face]:
    """The faces that the detectors propose, each in its views, and the mesh network confirms, after those `known`."""
    detections = [
        found
        for detector, views in searches.items()
        for view in views
        for found in detector.detect(photo, view, MIN_SCORE)
    ]
    faces = list(known)
    for detection in sorted(detections, key=lambda found: -found.score)[:MAX_CANDIDATES]:
        if (
            _is_new(detection.centre, faces)
            and (face := _confirm(photo, detection))
            and _is_new(face.head.centre, faces)
        ):
            faces.append(face)
    return faces


def tiles(photo: Photo, divisions: int) -> list[View]:
    """Overlapping views of 1 / `divisions` of the long side, in which small faces are large enough to detect."""
    size = max(photo.shape) / divisions

    def centres(extent: int) -> np.ndarray:
        reach = max(extent - size, 0) / 2
        return extent / 2 + np.linspace(-reach, reach, 1 + math.ceil(2 * reach / (0.75 * size)))

    return [View(x, y, size) for y in centres(photo.shape[0]) for x in centres(photo.shape[1])]


def fit_face(photo: Photo, box: View, score: float) -> Face | None:
    """Fit the mesh to the face in an upright box, or None if no face is there; `score` is the detector's."""
    for _ in range(3):  # Each fit frames the next, so the result forgets where the detector put its box.
        view = box.widened(_MESH_VIEW)
        points, presence = MESH.run(photo, view, cv2.BORDER_REPLICATE)
        landmarks = MESH.in_photo(points.reshape(-1, 3)[:, :2], view)
        box = _box(landmarks)
        if presence.item() < -8 or box.size < MIN_WIDTH:
            return None
    # Either network alone sees faces in lettering and machinery, so a doubt of one must be made up by the other.
    return Face(landmarks) if presence.item() > max(0, 16 - 20 * score) else None


def is_on(head: View, point: np.ndarray) -> bool:
    """Whether a point lies on a head."""
    return bool(np.linalg.norm(point - head.centre) < 0.7 * head.size)


def _is_new(centre: np.ndarray, known: list[Face]) -> bool:
    return not any(is_on(face.head, centre) for face in known)


def _confirm(photo: Photo, detection: Detection) -> Face | None:
    left_eye, right_eye = detection.points[:2]
    x, y = detection.centre
    return fit_face(photo, View(x, y, detection.size, direction(right_eye - left_eye)), detection.score)


def _box(landmarks: np.ndarray) -> View:
    """The square about a mesh, turned to level the eyes."""
    turned = View(0, 0, 1, direction(landmarks[mesh.RIGHT_EYE_CORNER] - landmarks[mesh.LEFT_EYE_CORNER]))
    upright = landmarks @ turned.axes
    low, high = upright.min(axis=0), upright.max(axis=0)
    x, y = turned.axes @ (low + high) / 2
    return View(x, y, float((high - low).max()), turned.angle)
