"""Which pixels belong to a person."""

from functools import cache, partial

import cv2
import numpy as np
import scipy

from retouchlab_metric.regions.people import SELFIE, Person
from retouchlab_metric.regions.shapes import attached, distance_from
from retouchlab_metric.regions.skeleton import Skeleton, skeleton_of
from retouchlab_metric.regions.views import Patch, Photo, View

SIDE = 320
_SHAPE = SIDE, SIDE
_ROOM = 2.5  # Face widths left about the joints, for hair, sleeves and skirts.
_POSE_VOTES = 1.5  # The pose network is the better one on a whole body, and the worse on a close-up.
_LEVEL, _LEVEL_AT_HEAD = 0.48, 0.38  # The networks doubt loose hair, so less is asked of them there.


def find_silhouette(photo: Photo, person: Person, others: list[Person]) -> Patch:
    """The person's outline, by a vote among the pose network and the selfie network at three distances."""
    head, skeleton = person.head, skeleton_of(person)
    stage = _stage(photo, head, skeleton)
    in_frame = photo.covers(stage, SIDE)
    chances, votes, selfie = [], [], cache(partial(_selfie, photo))
    for number, view in enumerate(
        [stage, photo.fitted(head.widened(7, down=1.5)), photo.fitted(head.widened(4, down=0.4))]
    ):
        chances.append(_on_stage(stage, view, selfie(view, mirrored=number == 1)))
        votes.append(_fading(view.within(stage, SIDE), in_frame))
    by_pose = np.zeros(_SHAPE, np.float32)
    if person.body:
        by_pose = _on_stage(stage, person.body.silhouette.view, scipy.special.expit(person.body.silhouette.values))
        chances.append(by_pose)
        votes.append(np.full(_SHAPE, _POSE_VOTES * np.clip(stage.size / head.size / 8, 0.3, 1), np.float32))
    chance = np.average(chances, axis=0, weights=votes)

    own = _from_person(person, stage)
    for other in others:  # Where a neighbour's bones are nearer, only the pose network can claim a pixel.
        chance = np.minimum(chance, 0.5 + _from_person(other, stage) - own + 0.6 * by_pose)
    from_crown = np.hypot(*head.widened(1, down=-0.3).within(stage, SIDE).offsets(SIDE))
    level = np.interp(from_crown, [1.1, 1.6], [_LEVEL_AT_HEAD, _LEVEL])
    return Patch(stage, attached(chance - level, own < 0.1))


def _stage(photo: Photo, head: View, skeleton: Skeleton) -> View:
    """A view with room for all of the person that is in the frame."""
    points = np.vstack([head.centre, *vars(skeleton).values()])
    corners = [points.min(axis=0) - _ROOM * head.size, points.max(axis=0) + _ROOM * head.size]
    low, high = np.clip(corners, -0.5, np.array(photo.shape[::-1]) - 0.5)
    x, y = (low + high) / 2
    return View(x, y, max(float((high - low).max()), head.size), photo.fitted(head).angle)


def _selfie(photo: Photo, view: View, *, mirrored: bool) -> np.ndarray:
    """The selfie network's map. In a close-up all views coincide, and a mirrored one still adds an opinion."""
    step = -1 if mirrored else 1
    return SELFIE.apply(photo.cut(view, SELFIE.side)[:, ::step])[0][:, ::step, 0]


def _on_stage(stage: View, view: View, values: np.ndarray) -> np.ndarray:
    return view.within(stage, SIDE).paste(values, _SHAPE, border=cv2.BORDER_REPLICATE)


def _fading(view: View, in_frame: np.ndarray) -> np.ndarray:
    """A view's say, which fades towards what it does not see, so that its edges leave no seams."""
    unseen = in_frame & (view.paste(np.ones((64, 64)), _SHAPE) < 0.25)
    return np.minimum(distance_from(unseen) / (0.2 * view.size), 1) + 1e-6


def _from_person(person: Person, stage: View) -> np.ndarray:
    """The distance to a person's head, trunk and limbs, in their face widths."""
    skeleton, head = skeleton_of(person).moved(stage.from_photo(SIDE)), person.head.within(stage, SIDE)
    from_body = np.min([skeleton.from_trunk(_SHAPE), skeleton.from_arms(_SHAPE), skeleton.from_shins(_SHAPE)], axis=0)
    return np.minimum(from_body / head.size, np.hypot(*head.offsets(SIDE)) - 0.7)
