"""Dividing a silhouette into face, hair, torso and the rest."""

import cv2
import numpy as np

from retouchlab_metric.regions import bodies
from retouchlab_metric.regions.parts import Part
from retouchlab_metric.regions.people import Person
from retouchlab_metric.regions.views import Photo


def label_parts(photo: Photo, person: Person, silhouette: np.ndarray) -> np.ndarray:
    """A `Part` for each pixel."""
    labels = silhouette * np.uint8(Part.OTHER)
    if person.body:
        trunk = person.body.joints[[*bodies.SHOULDERS, *bodies.HIPS, *bodies.KNEES]]
        labels[_hull(trunk, photo.shape) & silhouette] = Part.TORSO
    head = person.head
    disc = cv2.circle(np.zeros_like(labels), (round(head.x), round(head.y - 0.4 * head.size)), round(head.size), 1, -1)
    labels[(disc > 0) & silhouette] = Part.HAIR
    if person.face:
        labels[_hull(person.face.landmarks, photo.shape)] = Part.FACE
    return labels


def _hull(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return cv2.fillConvexPoly(np.zeros(shape, np.uint8), cv2.convexHull(points.round().astype(np.int32)), 1) > 0
