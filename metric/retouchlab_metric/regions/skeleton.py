"""A stick figure for every person, and the distances from pixels to its bones."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from retouchlab_metric.regions import bodies
from retouchlab_metric.regions.parts import move
from retouchlab_metric.regions.people import Person
from retouchlab_metric.regions.views import Photo

# An upright adult's joints, in face widths to the side of and below the middle of the face.
_USUAL_JOINTS = (1.15, 1.4), (1.5, 3.2), (1.5, 4.8), (0.7, 4.7), (0.7, 7.4), (0.7, 10.0)


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Each joint is a (2, 2) array: x and y on the two sides of the body."""

    shoulders: np.ndarray
    elbows: np.ndarray
    wrists: np.ndarray
    hips: np.ndarray
    knees: np.ndarray
    ankles: np.ndarray

    def moved(self, matrix: np.ndarray) -> "Skeleton":
        """The same figure on another grid."""
        return Skeleton(**{name: move(points, matrix) for name, points in vars(self).items()})

    @property
    def down(self) -> np.ndarray:
        """The unit vector from shoulders to hips."""
        spine = self.hips.mean(axis=0) - self.shoulders.mean(axis=0)
        return spine / max(float(np.linalg.norm(spine)), 1e-6)

    def depth(self, shape: tuple[int, ...]) -> np.ndarray:
        """How far each pixel lies below the shoulders, along the spine."""
        x, y = self.shoulders.mean(axis=0)
        return (np.arange(shape[1]) - x) * self.down[0] + (np.arange(shape[0])[:, None] - y) * self.down[1]

    def from_trunk(self, shape: tuple[int, ...]) -> np.ndarray:
        """The distance to the trunk or a thigh. Shoulder joints lie outside the chest, so they are drawn in."""
        chest = 0.7 * self.shoulders + 0.3 * self.shoulders.mean(axis=0)
        return distance_to([np.vstack([chest, self.hips]), np.vstack([self.hips, self.knees])], shape)

    def from_arms(self, shape: tuple[int, ...]) -> np.ndarray:
        """The distance to an arm or a hand."""
        hands = self.wrists + 0.4 * (self.wrists - self.elbows)
        return distance_to([*np.stack([self.shoulders, self.elbows], 1), *np.stack([self.elbows, hands], 1)], shape)

    def from_shins(self, shape: tuple[int, ...]) -> np.ndarray:
        """The distance to a lower leg."""
        return distance_to(list(np.stack([self.knees, self.ankles], 1)), shape)


def skeleton_of(photo: Photo, person: Person) -> Skeleton:
    """The person's pose. In a close-up, where the pose network only guesses, usual proportions are steadier."""
    body, head = person.body, person.head
    if body and (not person.face or photo.holds(body.joints[bodies.SHOULDERS]).any()):
        pairs = bodies.SHOULDERS, bodies.ELBOWS, bodies.WRISTS, bodies.HIPS, bodies.KNEES, bodies.ANKLES
        return Skeleton(*(body.joints[pair] for pair in pairs))
    usual = Skeleton(*(np.array([[side, below], [-side, below]]) for side, below in _USUAL_JOINTS))
    return usual.moved(np.column_stack([head.axes * head.size, head.centre]))


def fill(polygon: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The convex hull of some points, as a boolean map."""
    hull = cv2.convexHull((polygon * 16).round().astype(np.int32))
    return cv2.fillConvexPoly(np.zeros(shape[:2], np.uint8), hull, 1, shift=4) > 0


def distance_to(polygons: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Each pixel's distance to the nearest of some convex polygons or lines, as far as they lie on the grid."""
    return distance_from(np.any([fill(polygon, shape) for polygon in polygons], axis=0))


def distance_from(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to a mask; far, if the mask is empty."""
    return np.minimum(cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5), 1e4)


def attached(values: np.ndarray, core: np.ndarray) -> np.ndarray:
    """Drop the islands that touch no part of the core."""
    islands, _ = ndimage.label(values > 0)
    return np.where(np.isin(islands, islands[core]), values, -abs(values))
