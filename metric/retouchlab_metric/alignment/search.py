"""Finding the view that two photos share, or refusing them."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.alignment.borders import inside_borders
from retouchlab_metric.alignment.fitting import fit_similarity
from retouchlab_metric.alignment.grids import PixelGrid, centring, move, resample, shared_grid, stretching, zoom_of
from retouchlab_metric.alignment.matching import match_features, outlines_agree, partly_unmoved
from retouchlab_metric.alignment.view import THUMBNAIL_AREA, Alignment, Thumbnails, thumbnail_grid

MIN_SIDE = 32
MAX_ELONGATION = 20
_CONVINCING_SHARE = 0.6
_MIN_CLUSTERED = 20
HOW_TO_VOUCH = "If they are one photo, heavily edited, say so with --same-photo, or with yes in a same_photo column."


class CannotAlign(InputError):
    """The two images are not versions of one photo, or are too small to tell."""


def align(before: np.ndarray, after: np.ndarray, *, same_photo: bool = False) -> Alignment:
    """Align two uint8 RGB photos by a similarity transform, or raise `CannotAlign`.

    With `same_photo` the user vouches for the pair, and the best alignment is taken however little matches.
    """
    _check(before, "before")
    _check(after, "after")
    before, after = cv2.cvtColor(before, cv2.COLOR_RGB2GRAY), cv2.cvtColor(after, cv2.COLOR_RGB2GRAY)
    resized = _resizing(before.shape, after.shape)
    attempts = _attempts(before, after)
    best = max(attempts, key=lambda each: each.tracked.share, default=None)
    if best and (best.tracked.share > _CONVINCING_SHARE or best.tracked.clustered() >= _MIN_CLUSTERED):
        grid, matches = best.grid, best.tracked
        points = move(matches.after[matches.matched], grid.to_after)
        partners = move(matches.before[matches.matched], grid.to_before)
        to_before = fit_similarity(points, partners, pixel=zoom_of(grid.to_before), unmoved=resized)
        if resized is not None and _zoom_is_an_edit(to_before, resized, before, after):
            to_before = resized
        if shared := shared_grid(to_before, before.shape, after.shape):
            shown = best if thumbnail_grid(shared).same_as(best.grid) else Thumbnails.of(shared, before, after)
            return Alignment(_without_borders(shared, shown), shown, best)
    if resized is not None and outlines_agree(before, after):  # Strong blur or noise leaves no detail to match.
        whole = PixelGrid(resized, np.eye(3), after.shape[:2])
        return Alignment(whole, Thumbnails.of(whole, before, after), None)
    # After a heavy edit too little is left in place to fit to, so a guess is taken as it is: the plainest that holds.
    related = [each for each in attempts if each.related_once_followed()]
    for each in (related or (attempts if same_photo else []))[:1]:
        if shared := shared_grid(each.grid.to_before @ np.linalg.inv(each.grid.to_after), before.shape, after.shape):
            return Alignment(shared, each, each, related=bool(related))
    raise CannotAlign(
        "The two images are not versions of one photo: too little of their detail matches. "
        f"Check that they are paired rightly, and that neither is mirrored. {HOW_TO_VOUCH}"
    )


def _zoom_is_an_edit(fitted: np.ndarray, unmoved: np.ndarray, before: np.ndarray, after: np.ndarray) -> bool:
    """On a plain backdrop nearly all corners lie on the head, so a larger head would pass for a larger photo."""
    shared = shared_grid(fitted, before.shape, after.shape)
    if not shared or math.isclose(zoom_of(fitted), zoom_of(unmoved), rel_tol=0.002):
        return False
    grid = shared.band_limited().within(256**2)
    by_fit, shown = grid.show(before, after)
    return partly_unmoved(shown, by_fit, resample(before, unmoved @ grid.to_after, grid.shape))


def _check(image: np.ndarray, name: str) -> None:
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        raise InputError(f"The {name} image must be uint8 RGB of shape (H, W, 3), not {image.dtype} {image.shape}.")
    short, long = sorted(image.shape[:2])
    if short < MIN_SIDE or long > MAX_ELONGATION * short:
        raise CannotAlign(
            f"The {name} image is {image.shape[1]} × {image.shape[0]} pixels. Use one of at least {MIN_SIDE} on each "
            f"side, and at most {MAX_ELONGATION} times as long as it is wide."
        )


def _resizing(before: tuple[int, ...], after: tuple[int, ...]) -> np.ndarray | None:
    """The matrix from `after` to `before` if the shapes have the same proportions, to within rounding."""
    matrix = stretching(after, before)
    return matrix if abs(matrix[0, 0] / matrix[1, 1] - 1) < 1 / min(*before, *after) else None


def _attempts(before: np.ndarray, after: np.ndarray) -> list[Thumbnails]:
    """The photos under each guess, up to the first that convinces."""
    attempts = []
    for guess in _guesses(before, after):
        if shared := shared_grid(guess, before.shape, after.shape):
            attempts.append(Thumbnails.of(shared, before, after))
            if attempts[-1].tracked.share > _CONVINCING_SHARE:
                break
    return attempts


def _guesses(before: np.ndarray, after: np.ndarray) -> Iterator[np.ndarray]:
    """Rough matrices from `after` to `before`, cheapest first."""
    yield centring(after.shape, before.shape, math.sqrt(before.size / after.size))
    # A tight crop shows details that are too small to find in a thumbnail of the whole, so look closer if need be.
    for area in (THUMBNAIL_AREA, 5 * THUMBNAIL_AREA):
        (small_before, to_before), (small_after, to_after) = _thumbnail(before, area), _thumbnail(after, area)
        if (matrix := match_features(small_before, small_after)) is not None:
            yield to_before @ matrix @ np.linalg.inv(to_after)
            return
        if max(before.size, after.size) <= area:
            return


def _thumbnail(image: np.ndarray, area: int) -> tuple[np.ndarray, np.ndarray]:
    grid = PixelGrid(np.eye(3), np.eye(3), image.shape[:2]).within(area)
    return resample(image, grid.to_after, grid.shape), grid.to_after


def _without_borders(grid: PixelGrid, shown: Thumbnails) -> PixelGrid:
    window = inside_borders(shown.before, shown.after)
    rows, columns = (
        slice(math.ceil(kept.start * full / side), kept.stop * full // side)
        for kept, full, side in zip(window, grid.shape, shown.grid.shape, strict=True)
    )
    return grid.cropped((rows, columns))
