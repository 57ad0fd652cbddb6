"""From a photo, or the user's choice, to regions."""

from pathlib import Path

import cv2
import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regions.labelling import label_parts
from retouchlab_metric.regions.masks import read_regions
from retouchlab_metric.regions.parts import Head, Regions, whole_regions
from retouchlab_metric.regions.people import choose, find_people
from retouchlab_metric.regions.silhouette import find_silhouette
from retouchlab_metric.regions.views import Photo

MAX_SIDE = 1536  # The networks gain nothing from more pixels.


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
    subject = people[chosen - 1]
    regions = Regions(
        label_parts(photo, subject, find_silhouette(photo, subject)),
        scale=subject.head.size,
        source="auto",
        landmarks=subject.face.landmarks if subject.face else None,
        pose=subject.body.joints if subject.body else None,
        people=tuple(Head(float(other.head.x), float(other.head.y), other.head.size) for other in people),
        chosen=chosen,
        notes=_choice_notes(len(people), chosen) if person is None else (),
    )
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
    return read_regions(Path(choice), image.shape)


def _reduced(image: np.ndarray) -> Photo:
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise InputError(f"An image must be a uint8 array of shape (H, W, 3), not {image.dtype} {image.shape}.")
    shrink = MAX_SIDE / max(image.shape)
    if shrink >= 1:
        return Photo(np.ascontiguousarray(image))
    height, width = (max(1, round(extent * shrink)) for extent in image.shape[:2])
    return Photo(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA))


def _choice_notes(n_people: int, chosen: int) -> tuple[str, ...]:
    if n_people == 1:
        return ()
    return (
        f"{n_people} people were found; the most prominent, number {chosen} from the left, was measured. "
        "Choose another with --person, or with a person column in a table of pairs.",
    )
