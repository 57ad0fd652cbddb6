"""Who is in a photo, and which of them to measure."""

from dataclasses import dataclass

import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regions import bodies, faces
from retouchlab_metric.regions.bodies import Body
from retouchlab_metric.regions.faces import Face
from retouchlab_metric.regions.views import Photo, View

BYSTANDER_SIZE = 0.3  # People with heads this much smaller than the largest are not offered as subjects.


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
    people: list[Person] = []
    for face in _faces(photo):
        if not _is_known(people, face.head):
            people.append(Person(face.head, face, _body_of(face, found_bodies)))
    for body in found_bodies:
        if not any(person.body is body for person in people) and not _is_known(people, body.head):
            people.append(Person(body.head, None, body))
    if not people:
        raise NoPersonFound(
            "No person was found. For stimuli that are not people use --regions whole; "
            "for a person who was missed, give a mask with --regions MASK.png."
        )
    largest = max(person.head.size for person in people)
    return sorted((p for p in people if p.head.size >= BYSTANDER_SIZE * largest), key=lambda p: p.head.x)


def choose(photo: Photo, people: list[Person], wanted: int | None) -> int:
    """The subject's number, counting from 1: the one wanted, or else the most prominent."""
    if wanted is None:
        return 1 + int(np.argmax([_prominence(photo, person) for person in people]))
    if not 1 <= wanted <= len(people):
        found = "only one was found" if len(people) == 1 else f"{len(people)} were found, numbered from the left"
        raise InputError(f"There is no person {wanted}: {found}. For a person who was missed, give a mask.")
    return wanted


def _faces(photo: Photo) -> list[Face]:
    whole = photo.whole()
    return faces.find_faces(photo, [whole, whole.widened(1.6)], faces.NEAR_DETECTOR) + faces.find_faces(
        photo, [whole, *faces.tiles(photo, 2)], faces.FAR_DETECTOR
    )


def _is_known(people: list[Person], head: View) -> bool:
    return any(faces.is_on(person.head, head.centre) or faces.is_on(head, person.head.centre) for person in people)


def _body_of(face: Face, candidates: list[Body]) -> Body | None:
    return next((body for body in candidates if faces.is_on(face.head, body.joints[bodies.NOSE])), None)


def _prominence(photo: Photo, person: Person) -> float:
    """Size, discounted for standing to the side and for showing no face."""
    off_centre = abs(person.head.x / photo.shape[1] - 0.5)
    return person.head.size * (1 - 0.6 * off_centre) * (1 if person.face else 0.7)
