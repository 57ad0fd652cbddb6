"""Which pixels belong to a person."""

import numpy as np
from scipy.special import expit

from retouchlab_metric.regions.people import SELFIE, Person
from retouchlab_metric.regions.skeleton import Skeleton, attached, skeleton_of
from retouchlab_metric.regions.views import Patch, Photo, View

SIDE = 320
_POSE_VOTES = 1.5  # The pose network is the better one on whole bodies, and is alone in telling people apart.


def find_silhouette(photo: Photo, person: Person, others: list[Person]) -> Patch:
    """The person's outline, by a vote among the pose network and the selfie network at three distances."""
    skeleton = skeleton_of(photo, person)
    stage = _stage(photo, person.head, skeleton)
    views = [
        stage,
        *(photo.fitted(view) for view in (person.head.widened(7, down=1.5), person.head.widened(4, down=0.4))),
    ]
    chances = [SELFIE.run(photo, view)[0][..., 0] for view in views]
    votes = [_fading(photo, view) for view in views]
    if person.body:
        views.append(person.body.silhouette.view)
        chances.append(expit(person.body.silhouette.values))
        votes.append(np.full(chances[-1].shape, _POSE_VOTES))
    chances, votes = (
        [view.within(stage, SIDE).paste(values, (SIDE, SIDE)) for view, values in zip(views, maps, strict=True)]
        for maps in (chances, votes)
    )
    chance = np.average(chances, axis=0, weights=np.array(votes) + 1e-6)
    own = _from_person(photo, person, stage)
    for other in others:
        lead = _from_person(photo, other, stage) - own
        chance = np.minimum(chance, 0.5 + lead + (0.6 * chances[-1] if person.body else 0))
    return Patch(stage, attached(chance - 0.45, own < 0.1))


def _stage(photo: Photo, head: View, skeleton: Skeleton) -> View:
    """A view with room for all of the person that is in the frame."""
    points = np.vstack([head.centre, *vars(skeleton).values()])
    low, high = np.clip(
        [points.min(axis=0) - 2.5 * head.size, points.max(axis=0) + 2.5 * head.size],
        -2,
        np.array(photo.shape[::-1]) + 1,
    )
    x, y = (low + high) / 2
    return View(x, y, max(float((high - low).max()), head.size), photo.fitted(head).angle)


def _fading(photo: Photo, view: View) -> np.ndarray:
    """A view's say, which fades towards its edges so that they leave no seams."""
    ramp = np.minimum(np.linspace(0.02, 5, SELFIE.side), 1)
    ramp = np.minimum(ramp, ramp[::-1])
    return np.minimum.outer(ramp, ramp)


def _from_person(photo: Photo, person: Person, stage: View) -> np.ndarray:
    """The distance to a person's head, trunk and limbs, in their face widths."""
    skeleton, head = skeleton_of(photo, person).moved(stage.from_photo(SIDE)), person.head.within(stage, SIDE)
    shape = SIDE, SIDE
    from_body = np.min([skeleton.from_trunk(shape), skeleton.from_arms(shape), skeleton.from_shins(shape)], axis=0)
    return np.minimum(from_body / head.size, np.hypot(*head.offsets(SIDE)) - 0.7)
