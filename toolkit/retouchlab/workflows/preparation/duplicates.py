"""Finding pairs that were listed twice, also as re-saved or resized copies."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

# The largest difference in any cell, in grey levels, that re-saving or resizing explains.
SAME_SCENE = 3
SAME_EDIT = 1.5
_WEIGHTS = np.array([1, 0.6, 0.6], np.float32)  # JPEG keeps brightness better than colour.


class Sketch(NamedTuple):
    """A pair in a few numbers. Two retouches of one photo share a scene, so it takes the edit to tell them apart."""

    scene: np.ndarray
    edit: np.ndarray


def sketch(before: np.ndarray, after: np.ndarray) -> Sketch:
    """The sketch of two RGB images in the same frame."""
    first, second = (
        cv2.cvtColor(image.astype(np.float32), cv2.COLOR_RGB2YCrCb) * _WEIGHTS for image in (before, after)
    )
    return Sketch(_cells((first + second) / 2, 4), _cells(second - first, 32))


def find_duplicates(sketches: Sequence[Sketch]) -> Iterator[tuple[int, int, bool]]:
    """Each pair that repeats an earlier one: the earlier's position, its own, and whether its photos are swapped."""
    if not sketches:
        return
    scenes, edits = (np.array(part) for part in zip(*sketches, strict=True))
    levels = scenes.mean(axis=1)
    for position, (scene, edit) in enumerate(sketches):
        earlier = np.flatnonzero(np.abs(levels[:position] - levels[position]) <= SAME_SCENE)  # Rules most out at once.
        earlier = earlier[np.abs(scenes[earlier] - scene).max(axis=1) <= SAME_SCENE]
        tolerance = min(SAME_EDIT, np.abs(edit).max() / 4)  # Two faint edits are not alike just for being faint.
        for sign in (1, -1):
            same = np.abs(edits[earlier] - sign * edit).max(axis=1) <= tolerance
            if same.any():
                yield int(earlier[same.argmax()]), position, sign < 0
                break


def _cells(image: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA).ravel()
