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
from retouchlab_metric.regions.people import Person, choose, find_people, with_body
from retouchlab_metric.regions.shapes import distance_from, fill
from retouchlab_metric.regions.silhouette import find_silhouette
from retouchlab_metric.regions.skeleton import skeleton_of
from retouchlab_metric.regions.views import Patch, Photo

MAX_SIDE = 2048  # The networks gain nothing from more pixels.


def find_regions(image: np.ndarray, *, person: int | None = None) -> Regions:
    """Find the face, hair and body of the subject of a photo.

    Args:
        image: uint8 RGB, of any size.
        person: Whom to mark, counting from 1 at the left. By default, the most prominent person.

    Raises:
        NoPersonFound: Neither a face nor a body was found.
        ModelsUnavailable: The models are not installed and could not be fetched.
    """
    photo = _reduced(image)
    people = find_people(photo)
    chosen = choose(photo, people, person)
    subject = with_body(photo, people[chosen - 1])
    silhouette = find_silhouette(photo, subject, others=people[: chosen - 1] + people[chosen:])
    regions = replace(
        _regions_of(subject, label_parts(photo, subject, silhouette)),
        source="auto",
        people=tuple(Head(float(each.head.x), float(each.head.y), each.head.size) for each in people),
        chosen=chosen,
        notes=_notes_on_choice(people, chosen) if person is None else (),
    )
    return regions.resized(image.shape)


def subject_notes(image: np.ndarray, person: int | None = None) -> tuple[str, ...]:
    """The notes that `find_regions` would give, or its error, without the work of drawing the regions."""
    photo = _reduced(image)
    people = find_people(photo)
    chosen = choose(photo, people, person)
    return _notes_on_choice(people, chosen) if person is None else ()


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


def resolve_regions(image: np.ndarray, choice: Regions | Path | str = "auto", *, person: int | None = None) -> Regions:
    """The regions of an image by the user's choice: "auto", "whole", a mask's path, or ready regions."""
    if choice == "auto":
        return find_regions(image, person=person)
    if person is not None:
        raise InputError("A person can be chosen only with automatic regions: leave out --person or --regions.")
    if choice == "whole":
        return whole_regions(image.shape)
    if isinstance(choice, Regions):
        return choice.resized(image.shape)
    return read_regions(choice, image)


def _notes_on_choice(people: list[Person], chosen: int) -> tuple[str, ...]:
    note = (
        f"{len(people)} people were found; the most prominent, number {chosen} from the left, is measured. "
        "Choose another with measure --person. The regions that it saves can go in a table's mask column."
    )
    return (note,) if len(people) > 1 else ()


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
