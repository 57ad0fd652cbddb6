"""Who is in a photo, and how prominent they are."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regions import bodies, faces
from retouchlab_metric.regions.bodies import Body
from retouchlab_metric.regions.faces import Face
from retouchlab_metric.regions.networks import Network
from retouchlab_metric.regions.views import QUARTER_TURN, Photo, View

SELFIE = Network("selfie_segmentation.tflite", 256, 0)
BYSTANDER_SIZE = 0.3  # People with heads this much smaller than the largest are bystanders.
_LARGE_FACE = (
    0.2  # Beside a face of this share of the frame, any that only a closer search would find is a bystander's.
)


class NoPersonFound(InputError):
    """A photo shows nobody that the models can find."""


@dataclass(frozen=True)
class Person:
    """Someone's head, with their face, their body or both."""

    head: View
    face: Face | None
    body: Body | None


def find_people(photo: Photo) -> list[Person]:
    """Everyone who could be the subject, from left to right."""
    found_bodies = bodies.find_bodies(photo, photo.whole())
    people = _with_faces(_usual_faces(photo), found_bodies)
    for body in found_bodies:
        if not any(person.body is body or _same_head(person.head, body.head) for person in people):
            people += _with_faces(_faces_on(photo, body), [body]) or _faceless(photo, body, min_presence=0.9)
    people = people or next(filter(None, _last_resorts(photo)), [])
    largest = max((person.head.size for person in people), default=0)
    return sorted((p for p in people if p.head.size >= BYSTANDER_SIZE * largest), key=lambda p: p.head.x)


def shows_one_face(photo: Photo) -> bool:
    """A quick look, which passes over bodies."""
    return len(_usual_faces(photo)) == 1


def find_bystanders(photo: Photo, people: list[Person]) -> list[Person]:
    """Those whom `find_people` passes over for their size, from left to right."""
    known = [person.face for person in people if person.face]
    found = faces.find_faces(photo, {faces.FAR_DETECTOR: faces.tiles(photo, 3)}, known=known)
    new = [face for face in found if not any(_same_head(face.head, person.head) for person in people)]
    return sorted(_with_faces(new, []), key=lambda person: person.head.x)


def by_prominence(photo: Photo, people: list[Person]) -> list[int]:
    """Everyone's number, counting from 1, with the most prominent first."""
    if not people:
        raise NoPersonFound(
            "No person was found. For stimuli that are not people use --regions whole; "
            "for a person who was missed, give a mask with --regions MASK.png."
        )
    return sorted(range(1, len(people) + 1), key=lambda number: -_prominence(photo, people[number - 1]))


def with_body(photo: Photo, person: Person) -> Person:
    """The person with a body fitted below the head, where the detector missed it, as it often does in groups."""
    if person.body:
        return person
    body = bodies.fit_body(photo, bodies.framing_from(person.head))
    return replace(person, body=_body_of(person.head, [body] if body else []))


def _usual_faces(photo: Photo) -> list[Face]:
    whole = photo.whole()
    found = faces.find_faces(photo, {faces.NEAR_DETECTOR: [whole], faces.FAR_DETECTOR: [whole]})
    if any(face.head.size > _LARGE_FACE * whole.size for face in found):
        return found
    # The wider view finds a face that overflows the frame.
    closer = {faces.NEAR_DETECTOR: [whole.widened(1.6)], faces.FAR_DETECTOR: faces.tiles(photo, 2)}
    return faces.find_faces(photo, closer, known=found)


def _faces_on(photo: Photo, body: Body) -> list[Face]:
    """A closer look at a body's head, turned upright, for a face that is small or lying on its side."""
    head = body.head
    found = faces.find_faces(photo, {faces.NEAR_DETECTOR: [head.widened(3)], faces.FAR_DETECTOR: [head.widened(6)]})
    return [face for face in found if _same_head(face.head, head)][:1]


def _last_resorts(photo: Photo) -> Iterator[list[Person]]:
    """Slower searches, for photos in which the usual ones found nobody."""
    turned = [photo.whole(turns * QUARTER_TURN) for turns in (1, 2, 3)]
    yield _with_faces(faces.find_faces(photo, {faces.NEAR_DETECTOR: turned, faces.FAR_DETECTOR: turned}), [])
    yield _with_faces(faces.find_faces(photo, {faces.FAR_DETECTOR: faces.tiles(photo, 5)}), [])
    # The body detector looks for a head. For a photo cropped at the neck, guess where the hips are.
    height, width = photo.shape
    for hips, size in (0.35, 1.5), (0.25, 1.3), (0.45, 1.8), (0.65, 2.5), (1.0, 3.5):
        if body := bodies.fit_body(photo, View(width / 2, hips * height, size * height), rounds=3):
            yield _faceless(photo, body, min_presence=0.99)


def _with_faces(found: list[Face], found_bodies: list[Body]) -> list[Person]:
    return [Person(face.head, face, _body_of(face.head, found_bodies)) for face in found]


def _faceless(photo: Photo, body: Body, min_presence: float) -> list[Person]:
    """The body as a person, if a second network draws the same silhouette: alone, each is fooled by toys and pets."""
    if body.presence < min_presence or not bodies.is_steady(photo, body):
        return []
    view = photo.fitted(body.silhouette.view)
    by_selfie, by_pose = SELFIE.run(photo, view)[0][..., 0] > 0.5, body.silhouette.seen_in(view, SELFIE.side)
    in_frame = photo.covers(view, SELFIE.side)
    by_pose &= in_frame
    # Between two neighbours, the pose network may make one body of their shoulders, with its head on the backdrop.
    head = in_frame & (np.hypot(*body.head.within(view, SELFIE.side).offsets(SELFIE.side)) < 0.25)
    agree = (by_selfie & by_pose).sum() > 0.85 * by_pose.sum() and by_selfie[head].sum() >= 0.5 * head.sum()
    return [Person(body.head, None, body)] if agree else []


def _same_head(first: View, second: View) -> bool:
    return faces.is_on(first, second.centre) or faces.is_on(second, first.centre)


def _body_of(head: View, candidates: list[Body]) -> Body | None:
    return next((body for body in candidates if faces.is_on(head, body.joints[bodies.NOSE])), None)


def _prominence(photo: Photo, person: Person) -> float:
    """Size, discounted for standing to the side and for showing no face."""
    off_centre = abs(person.head.x / photo.shape[1] - 0.5)
    return person.head.size * (1 - 0.6 * off_centre) * (1 if person.face else 0.7)
