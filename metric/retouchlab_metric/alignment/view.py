"""The view that two photos share, and what their detail says about it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from retouchlab_metric.alignment.grids import PixelGrid, move
from retouchlab_metric.alignment.matching import Matches, changed_places, follow_corners, track_corners

THUMBNAIL_AREA = 448**2
_LEAST_SHARE = 0.15
_MIN_CLUSTERED = 5
_LEAST_CHANGE = 0.0005  # Of the picture.


@dataclass(frozen=True, eq=False)
class Thumbnails:
    """Both photos, grey and small, on one grid."""

    grid: PixelGrid
    before: np.ndarray
    after: np.ndarray

    @classmethod
    def of(cls, shared: PixelGrid, before: np.ndarray, after: np.ndarray) -> Self:
        """The thumbnails of a view of two grey photos."""
        grid = thumbnail_grid(shared)
        return cls(grid, *grid.show(before, after))

    @cached_property
    def tracked(self) -> Matches:
        """The corners, compared as they are."""
        return track_corners(self.before, self.after)

    def related_once_followed(self) -> bool:
        """Whether the corners match beyond chance once a heavy edit is roughly undone."""
        followed = follow_corners(self.before, self.after)
        return followed.share >= _beyond_chance(self.grid.area) and followed.clustered() >= _MIN_CLUSTERED

    def region(self, region: np.ndarray) -> np.ndarray:
        """A region of the after photo, on this grid."""
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(region.astype(np.uint8), self.grid.to_after[:2], self.grid.shape[::-1], flags=flags)

    def share_in(self, matches: Matches, region: np.ndarray) -> float:
        """The share of corners that match in a region of the after photo; NaN if there are too few to tell."""
        points = move(matches.after, self.grid.to_after).round().astype(int)
        columns, rows = np.clip(points, 0, np.array(region.shape[::-1]) - 1).T
        inside = matches.matched[region[rows, columns]]
        return float(inside.mean()) if len(inside) >= 30 else math.nan


@dataclass(frozen=True, eq=False)
class Alignment:
    """The view that both photos show, on the after photo's pixels.

    `shown` is that view in small, borders and all. `compared` is the guess at it on which detail was matched, or None
    if none was. `related` is False if only the user's word says that they are versions of one photo.
    """

    grid: PixelGrid
    shown: Thumbnails
    compared: Thumbnails | None
    related: bool = True

    def matched_share(self, region: np.ndarray) -> float:
        """The share of corners that match in a region of the after photo; NaN if there are too few to tell."""
        return self.compared.share_in(self.compared.tracked, region) if self.compared else math.nan

    def changed_only_outside(self, region: np.ndarray) -> bool:
        """Whether some detail was plainly changed, and next to none of it in or beside a region of the after photo."""
        changed = changed_places(self.shown.before, self.shown.after)
        near = np.count_nonzero(changed & (cv2.dilate(self.shown.region(region), np.ones((15, 15))) > 0))
        return bool(changed.sum() > max(10 * near, _LEAST_CHANGE * changed.size))

    def same_subject(self, region: np.ndarray) -> bool:
        """False if the photos plainly show different things in a region, however well the rest matches."""
        if not self.compared or not self.matched_share(region) < _LEAST_SHARE:
            return True
        subject = self.shown.region(region)
        followed = follow_corners(self.shown.before, self.shown.after, subject)
        return self.shown.share_in(followed, region) >= _beyond_chance(cv2.countNonZero(subject))


def thumbnail_grid(grid: PixelGrid) -> PixelGrid:
    """The same view, at the size at which detail is compared."""
    return grid.band_limited().within(THUMBNAIL_AREA)


def _beyond_chance(pixels: int) -> float:
    """A share of followed corners that two sitters in one studio do not reach. With few pixels, any two are alike."""
    return (120**2 / max(pixels, 1)) ** 0.65
