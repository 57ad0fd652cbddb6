"""The hairline and the hair. No model marks them, so they are cut by colour from what anatomy suggests."""

import numpy as np
from scipy import ndimage

from retouchlab_metric.regions import mesh
from retouchlab_metric.regions.colour_cut import cut_by_colour
from retouchlab_metric.regions.faces import Face
from retouchlab_metric.regions.parts import move
from retouchlab_metric.regions.people import Person
from retouchlab_metric.regions.skeleton import Skeleton, attached, distance_from, distance_to, fill
from retouchlab_metric.regions.views import Patch, Photo, View

# Lengths are in face widths.
_FACE_VIEW, _FACE_SIDE = 2.2, 88
_HAIR_VIEW, _HAIR_SIDE = 6.4, 160


def find_forehead(photo: Photo, face: Face, silhouette: Patch) -> Patch:
    """The skin of the face, which the mesh ends below the hairline, or carries on over a fringe."""
    view, shape = face.head.widened(_FACE_VIEW, down=-0.2), (_FACE_SIDE, _FACE_SIDE)
    head, points = face.head.within(view, _FACE_SIDE), move(face.landmarks, view.from_photo(_FACE_SIDE))
    raised = points + 0.66 * (points[mesh.FOREHEAD] - points[mesh.BETWEEN_BROWS])
    usual = fill(np.vstack([points, raised[mesh.FOREHEAD_EDGE]]), shape)
    depth = (distance_from(~usual) - distance_from(usual)) / head.size
    guess = np.clip(16 * depth, -6, 2.5)
    _, below = head.offsets(_FACE_SIDE)
    domain = silhouette.seen_in(view, _FACE_SIDE) & photo.covers(view, _FACE_SIDE) & (below < 0.15) & (depth > -0.35)
    for eye in mesh.LEFT_EYE + mesh.BROWS[:5], mesh.RIGHT_EYE + mesh.BROWS[5:]:  # Or dark hair would pass for face.
        domain &= distance_to([points[eye]], shape) > 1
    return Patch(view, cut_by_colour(photo.cut(view, _FACE_SIDE), guess, domain))


def find_hair(photo: Photo, person: Person, skeleton: Skeleton, silhouette: Patch) -> Patch:
    """The head, and the hair that hangs from it."""
    view = person.head.widened(_HAIR_VIEW, down=1.1)
    head = person.head.within(view, _HAIR_SIDE)
    guess = _usual_hair(head, skeleton.moved(view.from_photo(_HAIR_SIDE)), from_front=person.face is not None)
    domain = silhouette.seen_in(view, _HAIR_SIDE) & photo.covers(view, _HAIR_SIDE)
    on_head = np.hypot(*head.offsets(_HAIR_SIDE)) < 0.8
    if person.face:
        face = fill(move(person.face.landmarks, view.from_photo(_HAIR_SIDE)), domain.shape)
        domain &= distance_from(face) > 1
    odds = cut_by_colour(photo.cut(view, _HAIR_SIDE), guess, domain)
    if domain.any():  # The domain's edge is coarse, so carry its values on beyond it.
        odds = odds[tuple(ndimage.distance_transform_edt(~domain, return_distances=False, return_indices=True))]
    return Patch(view, attached(odds, on_head))


def _usual_hair(head: View, skeleton: Skeleton, *, from_front: bool) -> np.ndarray:
    """Log odds that a pixel of the person is hair, by its place alone."""
    shape = _HAIR_SIDE, _HAIR_SIDE
    right, below = head.offsets(_HAIR_SIDE)
    under_shoulders = skeleton.depth(shape) / head.size
    odds = np.interp(below, [-0.1, 0.3, 0.7, 1.4, 2.5, 4], [7, 3.5, 0.5, -1.5, -3, -5])
    odds -= 3 * np.clip(abs(right) - 0.9, 0, 2) * np.clip(under_shoulders + 1, 0.3, 1)
    odds -= (
        9 * np.clip(1 - skeleton.from_arms(shape) / (0.5 * head.size), 0, 1) * np.where(under_shoulders < -0.4, 1, 0.3)
    )
    if from_front:
        throat = np.array([head.centre + head.axes[:, 1] * 0.4 * head.size, skeleton.shoulders.mean(axis=0)])
        odds -= np.interp(distance_to([throat], shape) / head.size, [0.25, 0.45], [5, 0])
    return odds
