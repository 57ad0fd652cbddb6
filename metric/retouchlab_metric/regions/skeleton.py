"""A stick figure for every person, and the distances from pixels to its bones."""

from dataclasses import dataclass

import numpy as np

from retouchlab_metric.alignment.grids import move
from retouchlab_metric.regions import bodies
from retouchlab_metric.regions.people import Person
from retouchlab_metric.regions.shapes import distance_to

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


def skeleton_of(person: Person) -> Skeleton:
    """The person's pose, giving way to usual proportions where the pose network only guesses, as in a close-up."""
    body, head = person.body, person.head
    usual = np.array([[(side, below), (-side, below)] for side, below in _USUAL_JOINTS])
    usual = move(usual, np.column_stack([head.axes * head.size, head.centre]))
    if body is None:
        return Skeleton(*usual)
    trust = np.interp(body.visibility[bodies.SHOULDERS].mean(), [0.5, 0.9], [0, 1]) if person.face else 1
    pairs = [bodies.SHOULDERS, bodies.ELBOWS, bodies.WRISTS, bodies.HIPS, bodies.KNEES, bodies.ANKLES]
    joints = usual + trust * (body.joints[pairs] - usual)
    # It likes to imagine unseen arms raised to the hair. They more often hang.
    hanging = joints[0] + (usual[1:3] - usual[0])
    seen = np.interp(body.visibility[pairs[1:3]].max(axis=0), [0.2, 0.5], [0, 1])[:, None]
    joints[1:3] = hanging + seen * (joints[1:3] - hanging)
    return Skeleton(*joints)
