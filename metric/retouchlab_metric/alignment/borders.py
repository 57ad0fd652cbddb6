"""Plain borders that only one photo of a pair has."""

import numpy as np

_MAX_DEPTH = 0.2  # Of the side.
_FLAT = 8  # Grey levels within which a border is plain, compression included.
_DIFFERENT = 12


def inside_borders(before: np.ndarray, after: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns of two aligned grey images that are left once such borders are cut off."""
    top, bottom, left, right = (
        max(_depth(one, other), _depth(other, one))
        for one, other in [
            (before, after),
            (before[::-1], after[::-1]),
            (before.T, after.T),
            (before.T[::-1], after.T[::-1]),
        ]
    )
    return slice(top, after.shape[0] - bottom), slice(left, after.shape[1] - right)


def _depth(image: np.ndarray, other: np.ndarray) -> int:
    """The number of rows to cut for a border along the top of `image` that `other` lacks."""
    limit = int(_MAX_DEPTH * len(image))
    image, other = image[: limit + 3].astype(np.int16), other[: limit + 3].astype(np.int16)
    plain = (abs(image - np.median(image[0])) <= _FLAT).mean(axis=1) > 0.97
    depth = int(plain.argmin())
    if not 0 < depth <= limit:
        return 0
    # A border ends in a straight edge. A plain backdrop ends only where the top of the head begins.
    edge, other_edge = (abs(each[depth + 2] - each[max(depth - 2, 0)]) > _DIFFERENT for each in (image, other))
    return depth + 2 if edge.mean() - other_edge.mean() > 0.4 else 0
