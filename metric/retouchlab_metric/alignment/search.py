"""Finding the view that two photos share, or refusing them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from retouchlab_inputs.errors import InputError
from retouchlab_metric.alignment.borders import inside_borders
from retouchlab_metric.alignment.fitting import fit_similarity
from retouchlab_metric.alignment.grids import PixelGrid, centring, move, resample, shared_grid, stretching, zoom_of
from retouchlab_metric.alignment.matching import Matches, match_features, outlines_agree, track_corners

MIN_SIDE = 32
MAX_ELONGATION = 20
_THUMBNAIL_AREA = 448**2
_CONVINCING_SHARE = 0.6
_MIN_CLUSTERED = 20
HOW_TO_VOUCH = "If they are one photo, heavily edited, say so with --same-photo, or with yes in a same_photo column."


class CannotAlign(InputError):
    """The two images are not versions of one photo, or are too small to tell."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """The view that both photos show, on the after photo's pixels, and the (N, 2) points there that were compared."""

    grid: PixelGrid
    points: np.ndarray
    matched: np.ndarray
    vouched: bool

    def matched_shares(self, labels: np.ndarray) -> tuple[float, float]:
        """The share of points that match on the person and off them; NaN where there are too few to tell."""
        columns, rows = np.clip(self.points.round().astype(int), 0, np.array(labels.shape[::-1]) - 1).T
        on_person = labels[rows, columns] > 0
        on, off = (self.matched[side].mean() if side.sum() >= 30 else math.nan for side in (on_person, ~on_person))
        return on, off


@dataclass(frozen=True, eq=False)
class _Attempt:
    guess: np.ndarray
    grid: PixelGrid
    matches: Matches


def align(before: np.ndarray, after: np.ndarray, *, same_photo: bool = False) -> Alignment:
    """Align two uint8 RGB photos by a similarity transform, or raise `CannotAlign`.

    With `same_photo` the user vouches for the pair, and the best alignment is taken however little matches.
    """
    _check(before, "before")
    _check(after, "after")
    before, after = cv2.cvtColor(before, cv2.COLOR_RGB2GRAY), cv2.cvtColor(after, cv2.COLOR_RGB2GRAY)
    resized = _resizing(before.shape, after.shape)
    attempt = _best_attempt(before, after)
    if attempt and (attempt.matches.share > _CONVINCING_SHARE or attempt.matches.clustered() >= _MIN_CLUSTERED):
        grid, matches = attempt.grid, attempt.matches
        points, matched = move(matches.after, grid.to_after), matches.matched
        partners = move(matches.before[matched], grid.to_before)
        to_before = fit_similarity(points[matched], partners, pixel=zoom_of(grid.to_before), unmoved=resized)
        if shared := shared_grid(to_before, before.shape, after.shape):
            return Alignment(_without_borders(shared, before, after), points, matched, same_photo)
    unmatched = np.empty((0, 2)), np.empty(0, bool), same_photo
    if resized is not None and outlines_agree(before, after):  # Strong blur or noise leaves no detail to match.
        return Alignment(PixelGrid(resized, np.eye(3), after.shape[:2]), *unmatched)
    if same_photo and attempt and (shared := shared_grid(attempt.guess, before.shape, after.shape)):
        return Alignment(shared, *unmatched)
    raise CannotAlign(
        "The two images are not versions of one photo: too little of their detail matches. "
        f"Check that they are paired rightly, and that neither is mirrored. {HOW_TO_VOUCH}"
    )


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


def _best_attempt(before: np.ndarray, after: np.ndarray) -> _Attempt | None:
    best = None
    for guess in _guesses(before, after):
        if shared := shared_grid(guess, before.shape, after.shape):
            grid = shared.band_limited().within(_THUMBNAIL_AREA)
            matches = track_corners(*grid.show(before, after))
            if best is None or matches.share > best.matches.share:
                best = _Attempt(guess, grid, matches)
            if matches.share > _CONVINCING_SHARE:
                break
    return best


def _guesses(before: np.ndarray, after: np.ndarray) -> Iterator[np.ndarray]:
    """Rough matrices from `after` to `before`, cheapest first."""
    yield centring(after.shape, before.shape, math.sqrt(before.size / after.size))
    # A tight crop shows details that are too small to find in a thumbnail of the whole, so look closer if need be.
    for area in (_THUMBNAIL_AREA, 5 * _THUMBNAIL_AREA):
        (small_before, to_before), (small_after, to_after) = _thumbnail(before, area), _thumbnail(after, area)
        if (matrix := match_features(small_before, small_after)) is not None:
            yield to_before @ matrix @ np.linalg.inv(to_after)
            return
        if max(before.size, after.size) <= area:
            return


def _thumbnail(image: np.ndarray, area: int) -> tuple[np.ndarray, np.ndarray]:
    grid = PixelGrid(np.eye(3), np.eye(3), image.shape[:2]).within(area)
    return resample(image, grid.to_after, grid.shape), grid.to_after


def _without_borders(grid: PixelGrid, before: np.ndarray, after: np.ndarray) -> PixelGrid:
    small = grid.band_limited().within(_THUMBNAIL_AREA)
    window = inside_borders(*small.show(before, after))
    rows, columns = (
        slice(math.ceil(kept.start * full / side), kept.stop * full // side)
        for kept, full, side in zip(window, grid.shape, small.shape, strict=True)
    )
    return grid.cropped((rows, columns))
