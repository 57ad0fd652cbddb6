"""From a photo, and perhaps the user's mask, to regions."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regions import mesh
from retouchlab_metric.regions.labelling import label_parts
from retouchlab_metric.regions.masks import read_mask
from retouchlab_metric.regions.models import models_available
from retouchlab_metric.regions.parts import Head, Part, Regions, undivided_regions, whole_regions
from retouchlab_metric.regions.people import (
    Person,
    by_prominence,
    find_bystanders,
    find_people,
    shows_one_face,
    with_body,
)
from retouchlab_metric.regions.shapes import distance_from, fill
from retouchlab_metric.regions.silhouette import find_silhouette
from retouchlab_metric.regions.skeleton import skeleton_of
from retouchlab_metric.regions.views import Patch, Photo

MAX_SIDE = 2048  # The networks gain nothing from more pixels.
CHECK_REGIONS = "The regions may lie on the background: look at the picture, and give a mask if they do."
_NO_HEAD = f"A face was found where no outline of a person was. {CHECK_REGIONS}"
_LEAST_HEAD_SHARE = 0.5


def find_regions(image: np.ndarray, *, person: int | None = None) -> Regions:
    """Find the face, hair and body of the subject of a photo.

    Args:
        image: uint8 RGB, of any size.
        person: Whom to mark, counting from 1 at the left. By default, the most prominent person.

    Raises:
        NoPersonFound: Neither a face nor a body was found.
        ModelsUnavailable: The models are not installed and could not be fetched.
    """
    group = Group(image, person)
    return group.regions(person or group.by_prominence[0])


def subject_notes(image: np.ndarray, person: int | None = None) -> tuple[str, ...]:
    """What to say of a photo's people before it is measured. It raises what `find_regions` would, and is quicker."""
    if person is None and shows_one_face(_reduced(image)):
        return ()
    count = len(Group(image, person).people)
    note = f"{count} people were found. The most retouched is measured, unless a person column or --person names one."
    return (note,) if count > 1 and person is None else ()


class Group:
    """The people in a photo, numbered from 1 at the left. Bystanders, once looked for, are numbered after the rest."""

    def __init__(self, image: np.ndarray, wanted: int | None = None) -> None:
        self._shape, self._photo = image.shape, _reduced(image)
        self.people = find_people(self._photo)
        self.by_prominence = by_prominence(self._photo, self.people)
        if wanted is not None and wanted > len(self.people):
            self.by_prominence += self.add_bystanders()
        if wanted is not None and wanted not in self.by_prominence:
            count = len(self.people)
            found = "only one was found" if count == 1 else f"{count} were found, numbered from 1 at the left"
            raise InputError(f"There is no person {wanted}: {found}. For a person who was missed, give a mask.")

    @property
    def shows_face(self) -> bool:
        """Whether anyone shows their face."""
        return any(person.face for person in self.people)

    def add_bystanders(self) -> list[int]:
        """Look for people who are much smaller than the rest, and give their numbers."""
        known = len(self.people)
        self.people += find_bystanders(self._photo, self.people)
        return list(range(known + 1, len(self.people) + 1))

    def regions(self, number: int) -> Regions:
        """One person's regions."""
        photo, people = self._photo, self.people
        subject = with_body(photo, people[number - 1])
        silhouette = find_silhouette(photo, subject, others=people[: number - 1] + people[number:])
        regions = _regions_of(subject, label_parts(photo, subject, silhouette))
        heads = tuple(Head(float(each.head.x), float(each.head.y), each.head.size) for each in people)
        # The face networks can see a face in foliage or a pattern. Those that draw the outline then see no head there.
        notes = () if silhouette.seen_in(subject.head, 16).mean() > _LEAST_HEAD_SHARE else (_NO_HEAD,)
        return replace(regions, source="auto", people=heads, chosen=number, notes=notes).resized(self._shape)


def read_regions(path: Path | str, image: np.ndarray) -> Regions:
    """The regions that a mask file gives an image.

    A mask painted as `save_regions` paints is taken as it is. In a black and white one the subject is white, and
    is divided into parts if it is a person and the models are installed.
    """
    photo, mask = _reduced(image), read_mask(Path(path), image.shape)
    values = cv2.resize(mask.values.astype(np.uint8), photo.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    people = find_people(photo) if models_available() else []
    subject = _person_in(photo, people, values > 0)
    if mask.painted:
        regions = _regions_of(subject, values)
    elif subject:
        regions = _regions_of(subject, label_parts(photo, subject, _as_patch(photo, values)) * values)
        regions.labels[(values > 0) & ~regions.person] = Part.OTHER
    elif people and np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]]).mean() > 0.7:
        raise InputError(f"The mask {path} is black on the person and white around them. Invert it: white is measured.")
    else:
        reason = "No person was found in the mask" if models_available() else "The region models are not installed"
        note = f"{reason}, so all of its white area counts as both face and body. A painted mask can tell them apart."
        regions = replace(undivided_regions(values > 0, "mask"), notes=(note,))
    return regions.resized(image.shape)


def given_regions(image: np.ndarray, choice: Regions | Path | str) -> Regions:
    """The regions of an image where the user has said what to measure: "whole", a mask's path, or ready regions."""
    if choice == "whole":
        return whole_regions(image.shape)
    return choice.resized(image.shape) if isinstance(choice, Regions) else read_regions(choice, image)


def _reduced(image: np.ndarray) -> Photo:
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise InputError(f"An image must be a uint8 array of shape (H, W, 3), not {image.dtype} {image.shape}.")
    shrink = MAX_SIDE / max(image.shape)
    if shrink >= 1:
        return Photo(np.ascontiguousarray(image))
    height, width = (max(1, round(extent * shrink)) for extent in image.shape[:2])
    return Photo(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def _regions_of(subject: Person | None, labels: np.ndarray) -> Regions:
    if subject is None:
        return Regions(labels, _scale_of(labels), "mask")
    return Regions(
        labels,
        subject.head.size,
        "mask",
        landmarks=subject.face.landmarks if subject.face else None,
        pose=subject.body.joints if subject.body else None,
        pose_visibility=subject.body.visibility if subject.body else None,
    )


def _scale_of(labels: np.ndarray) -> float:
    """The face width that a painted mask implies, by the face's area or else the body's thickness."""
    if face_area := np.count_nonzero(labels == Part.FACE):
        return float(np.sqrt(face_area / mesh.AREA_WITH_FOREHEAD))
    return float(distance_from(np.pad(labels, 1) == Part.BACKGROUND).max()) / 1.2


def _person_in(photo: Photo, people: list[Person], area: np.ndarray) -> Person | None:
    """Whoever's head, or else trunk, an area covers best."""

    def share(points: np.ndarray) -> float:
        part = fill(points, photo.shape)
        return float(area[part].mean()) if part.any() else 0.0

    def cover(person: Person) -> float:
        skeleton = skeleton_of(person)
        head = person.head.centre + person.head.size * np.array([[-0.4, 0], [0, -0.4], [0.4, 0], [0, 0.4]])
        return 2 * share(head) + share(np.vstack([skeleton.shoulders, skeleton.hips]))

    best = max(people, key=cover, default=None)
    return with_body(photo, best) if best and cover(best) > 0.6 else None


def _as_patch(photo: Photo, area: np.ndarray) -> Patch:
    view = photo.whole()
    return Patch(view, Photo(area * np.uint8(255)).cut(view, 512) / 255 - 0.5)
