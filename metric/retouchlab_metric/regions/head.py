"""The hairline and the hair. No model marks them, so they are cut by colour from what anatomy suggests.

Lengths are in face widths, and guesses in log odds.
"""

from dataclasses import replace

import numpy as np
import scipy

from retouchlab_metric.alignment.grids import move
from retouchlab_metric.regions import mesh
from retouchlab_metric.regions.colour_cut import ColourCut
from retouchlab_metric.regions.faces import Face
from retouchlab_metric.regions.people import Person
from retouchlab_metric.regions.shapes import attached, distance_from, distance_to, fill, spread
from retouchlab_metric.regions.skeleton import Skeleton
from retouchlab_metric.regions.views import QUARTER_TURN, Patch, Photo, View, direction

_FACE_VIEW, _FACE_SIDE = 2.2, 88
_HAIR_VIEW, _HAIR_SIDE = 6.4, 144


def find_forehead(photo: Photo, face: Face, silhouette: Patch) -> Patch:
    """The skin of the face, which the mesh ends below the hairline, or carries on over a fringe."""
    view, shape = face.head.widened(_FACE_VIEW, down=-0.2), (_FACE_SIDE, _FACE_SIDE)
    head, points = face.head.within(view, _FACE_SIDE), move(face.landmarks, view.from_photo(_FACE_SIDE))
    hairline = points[mesh.FOREHEAD_EDGE] + 0.66 * (points[mesh.FOREHEAD] - points[mesh.BETWEEN_BROWS])
    usual = fill(np.vstack([points, hairline]), shape)
    depth = (distance_from(~usual) - distance_from(usual)) / head.size
    _, below = head.offsets(_FACE_SIDE)
    # Only the cheeks and nose are sure to be skin.
    guess = np.clip(16 * depth, -6, np.interp(below, [-0.25, -0.1], [0.7, 4]))
    domain = _visible(photo, silhouette, view, _FACE_SIDE) & (below < 0.25) & (depth > -0.35)
    eyes = fill(points[mesh.LEFT_EYE + mesh.BROWS[:5]], shape) | fill(points[mesh.RIGHT_EYE + mesh.BROWS[5:]], shape)
    domain &= distance_from(eyes) > 1  # Or dark hair would pass for face.
    odds = ColourCut(photo.cut(view, _FACE_SIDE), domain).refine(guess)
    return Patch(view, attached(odds, fill(points[mesh.BROWS + mesh.LIPS], shape)))


def find_hair(photo: Photo, person: Person, skeleton: Skeleton, silhouette: Patch) -> Patch:
    """The head, and the hair that hangs from it."""
    view = person.head.widened(_HAIR_VIEW, down=1.1)
    head, skeleton = person.head.within(view, _HAIR_SIDE), skeleton.moved(view.from_photo(_HAIR_SIDE))
    domain = _visible(photo, silhouette, view, _HAIR_SIDE)
    if person.face:
        domain &= distance_to([move(person.face.landmarks, view.from_photo(_HAIR_SIDE))], domain.shape) > 1
    cut = ColourCut(photo.cut(view, _HAIR_SIDE), domain)
    guess, against = _short_hair(head, skeleton), _odds_against(head, skeleton, from_front=person.face is not None)
    first_cut = cut.refine(guess - against)
    longer = _lengthened(guess, scipy.special.expit(first_cut) * domain, head, skeleton, photo.covers(view, _HAIR_SIDE))
    # Only where the colour fits: in a close-up the longer guess covers all the clothes, leaving no example of them.
    guess = guess + cut.resemblance(first_cut) * (longer - guess)
    odds = spread(cut.refine(guess - against), domain)  # The domain's edge is coarser than the silhouette's.
    return Patch(view, attached(odds, np.hypot(*head.offsets(_HAIR_SIDE)) < 0.8))


def _short_hair(head: View, skeleton: Skeleton) -> np.ndarray:
    """Sure above the ears and doubtful below the chin, except over the shoulders, where little else can be."""
    right, below = head.offsets(_HAIR_SIDE)
    odds = np.interp(below, [-0.1, 0.3, 0.7, 1.4, 2.5, 4], [7, 3.5, 0.5, -2, -3.5, -5])
    odds -= 3 * np.clip(abs(right) - 0.9, 0, 2) * np.interp(below, [0.3, 1.2], [0.3, 1])
    return np.maximum(odds, np.interp(skeleton.depth(odds.shape) / head.size, [-0.8, -0.5, -0.2], [2, 0, -5]))


def _lengthened(
    guess: np.ndarray, hair: np.ndarray, head: View, skeleton: Skeleton, in_frame: np.ndarray
) -> np.ndarray:
    """Make room for long hair on each side where `hair` fills the hollow of the neck."""
    # Hair hangs along the body, however the head is tilted.
    right, below = replace(head, angle=direction(skeleton.down) - QUARTER_TURN).offsets(_HAIR_SIDE)
    long = np.interp(below, [0.7, 1.4, 2.2, 3.4], [1.2, 0.8, 0.3, -0.7]) - 4 * np.clip(abs(right) - 1.2, 0, 2)
    hollows = (abs(abs(right) - 0.65) < 0.2) & (abs(below - 0.55) < 0.25) & in_frame
    for side in right < 0, right >= 0:
        filled = hair[hollows & side].sum() / max((hollows & side).sum(), 1)
        guess = guess + side * np.interp(filled, [0.25, 0.6], [0, 1]) * np.maximum(long - guess, 0)
    return guess


def _visible(photo: Photo, silhouette: Patch, view: View, side: int) -> np.ndarray:
    return silhouette.seen_in(view, side) & photo.covers(view, side)


def _odds_against(head: View, skeleton: Skeleton, *, from_front: bool) -> np.ndarray:
    """Raised arms, the throat and the middle of the chest are seldom hair."""
    shape = _HAIR_SIDE, _HAIR_SIDE
    raised = np.interp(skeleton.depth(shape) / head.size, [-0.6, -0.2], [9, 1.5])
    odds = raised * np.clip(1 - skeleton.from_arms(shape) / (0.5 * head.size), 0, 1)
    if from_front:
        chin, collar = head.widened(1, down=0.5).centre, skeleton.shoulders.mean(axis=0)
        from_throat = distance_to([np.array([chin, (chin + collar) / 2])], shape) / head.size
        from_spine = distance_to([np.array([chin, skeleton.hips.mean(axis=0)])], shape) / head.size
        odds += np.maximum(np.interp(from_throat, [0.28, 0.46], [6, 0]), np.interp(from_spine, [0.1, 0.3], [3, 0]))
    return odds
