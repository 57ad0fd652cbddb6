"""The shape of the body, read along its bones and across them to the outline."""

from functools import partial

import cv2
import numpy as np

from retouchlab_metric.edits.motion import Motion, corroborated, length
from retouchlab_metric.edits.readings import HIDDEN, OUT_OF_FRAME, SIDE_ON, Readers, Reading, Unjudged
from retouchlab_metric.regions import Regions, bodies, mesh

# Where each width is looked for, from the shoulders (0) to the hip joints (1).
_TRUNK_BANDS = {"bust_width": (0.2, 0.4), "waist_width": (0.52, 0.8), "hip_width": (0.9, 1.15)}
_LEVELS = 7
_LIMB_LEVELS = np.linspace(0.35, 0.8, 4)
# In face widths, how far from its bone a part's outline is looked for:
_TRUNK_REACH, _SHOULDER_REACH, _ARM_REACH, _LEG_REACH = 1.6, 0.35, 0.36, 0.55
_COLLARBONES = 0.2  # Face widths above the shoulder joints.
_SHORTEST_TRUNK, _USUAL_TRUNK = 1.6, 3.3  # In face widths.
_NARROWEST = 0.25  # Shoulders this narrow, for the length of the trunk, are seen from the side.
_LEAST_VISIBILITY = 0.5


class BodyShape:
    """Reads the body in `regions`. `taller` is the percentage by which the whole picture was stretched in height."""

    def __init__(self, regions: Regions, pose: np.ndarray, motion: Motion, taller: float) -> None:
        pose = _in_proportion(pose, regions.scale)
        self._regions, self._pose, self._motion, self._taller = regions, pose, motion, taller
        self._person, self._trunk = regions.person, regions.torso
        self._seen = motion.shows(pose)
        if regions.pose_visibility is not None:
            self._seen &= regions.pose_visibility > _LEAST_VISIBILITY
        self._spine = pose[[bodies.SHOULDERS, bodies.HIPS]].mean(axis=1)

    def readers(self) -> Readers:
        """A reader for each name."""
        return {name: partial(self._trunk_width, *band) for name, band in _TRUNK_BANDS.items()} | {
            "neck_length": self._neck,
            "shoulder_width": self._shoulders,
            "arm_width": partial(self._limb_width, _ARM_REACH, bodies.SHOULDERS, bodies.ELBOWS, bodies.WRISTS),
            "leg_width": partial(self._limb_width, _LEG_REACH, bodies.HIPS, bodies.KNEES, bodies.ANKLES),
            "torso_length": self._torso,
            "leg_length": self._legs,
            "figure_height": self._figure,
        }

    def _neck(self) -> Reading:
        """From the chin to the collarbones' level, straight down, so that a head moved sideways has no longer neck."""
        if (landmarks := self._regions.landmarks) is None:
            raise Unjudged("no face was found")
        down, (chin, nose) = _unit(self._spine), landmarks[[mesh.CHIN, mesh.NOSE_TIP]]
        drop = (self._spine[0] - chin) @ down - _COLLARBONES * self._regions.scale
        if drop < 0.12 * self._regions.scale:
            raise Unjudged(HIDDEN)
        neck, witness = (self._motion.read(np.array([top, chin + drop * down])) for top in (chin, nose))
        return corroborated(neck, [witness])

    def _shoulders(self) -> Reading:
        joints = self._shoulder_line()
        if length(joints) < _NARROWEST * length(self._spine):
            raise Unjudged(SIDE_ON)
        rows = joints + np.linspace(-0.2, 0.2, 5)[:, None, None] * self._regions.scale * _unit(self._spine)
        rows = rows[self._motion.shows(rows).all(axis=1)]
        spans = self._outline(self._person, rows, _unit(joints) * np.array([[-1], [1]]), _SHOULDER_REACH)
        return self._motion.read(spans)

    def _trunk_width(self, top: float, bottom: float) -> Reading:
        """Bodies differ, so the change is read where it peaks within the band, or else in the band's middle."""
        centres = _along(self._spine, np.linspace(top, bottom, _LEVELS))
        if not self._motion.shows(centres[: _LEVELS // 2 + 1]).all():
            raise Unjudged(OUT_OF_FRAME)
        spans = self._across(self._trunk, centres[self._motion.shows(centres)], _unit(self._spine), _TRUNK_REACH)
        spans = spans[length(spans) > 0.5 * self._regions.scale]
        if len(spans) < 3:
            raise Unjudged(HIDDEN)
        readings = [self._motion.read(spans[level : level + 2]) for level in range(len(spans) - 1)]
        peak = int(np.argmax([abs(each.amount) for each in readings]))
        return readings[peak if 0 < peak < len(readings) - 1 else len(readings) // 2]

    def _limb_width(self, reach: float, *joints: list[int]) -> Reading:
        """The upper or the lower halves of both limbs, whichever changed more surely."""
        readings = []
        for ends in joints[:2], joints[1:]:
            bones = [self._pose[bone] for bone in np.transpose(ends) if self._seen[bone].all()]
            limbs = [self._across(self._person, _along(bone, _LIMB_LEVELS), _unit(bone), reach) for bone in bones]
            if limbs := [spans for spans in limbs if length(spans).min() > 0.5 * reach * self._regions.scale]:
                readings.append(self._motion.read(*limbs))
        if not readings:
            raise Unjudged(HIDDEN if self._motion.shows(self._pose[joints[1]]).any() else OUT_OF_FRAME)
        return max(readings, key=lambda each: abs(each.amount) - each.noise)

    def _torso(self) -> Reading:
        self._require(bodies.SHOULDERS + bodies.HIPS)
        return self._motion.read(self._spine)

    def _legs(self) -> Reading:
        """From the hips to the ankles, or to the knees if the picture ends above the ankles."""
        self._require(bodies.HIPS)
        for ends in bodies.ANKLES, bodies.KNEES:
            if self._motion.shows(self._pose[ends]).any():
                return self._motion.read(*self._pose[np.transpose([bodies.HIPS, ends])])
        raise Unjudged(OUT_OF_FRAME)

    def _figure(self) -> Reading:
        """From the head to the lowest joints in the picture. Without hips, only the picture's own stretch counts."""
        for joints in bodies.ANKLES, bodies.KNEES, bodies.HIPS:
            span = np.array([self._pose[bodies.EARS].mean(axis=0), self._pose[joints].mean(axis=0)])
            if self._motion.shows(span).all():
                return self._motion.read(span)
        return whole_figure(self._regions, self._taller, axis=1)

    def _shoulder_line(self) -> np.ndarray:
        """The shoulder joints, or the tops of the shoulders where a portrait ends just above the joints."""
        for rise in np.linspace(0, _SHOULDER_REACH, 6) * self._regions.scale:
            if self._motion.shows(line := self._pose[bodies.SHOULDERS] - rise * _unit(self._spine)).all():
                return line
        raise Unjudged(OUT_OF_FRAME)

    def _require(self, joints: list[int]) -> None:
        if not self._motion.shows(self._pose[joints]).all():
            raise Unjudged(OUT_OF_FRAME)

    def _across(self, part: np.ndarray, centres: np.ndarray, bone: np.ndarray, reach: float) -> np.ndarray:
        """Spans through points on a bone, at right angles to it."""
        outwards = np.array([[bone[1], -bone[0]], [-bone[1], bone[0]]])
        return self._outline(part, centres[:, None], outwards, reach)

    def _outline(self, part: np.ndarray, starts: np.ndarray, directions: np.ndarray, reach: float) -> np.ndarray:
        """The last point of a part on each ray, within `reach` face widths and within the picture."""
        steps = np.arange(reach * self._regions.scale)
        rays = starts[..., None, :] + steps[:, None] * directions[:, None]
        columns, rows = np.moveaxis(rays.round().astype(int), -1, 0)
        inside = part[rows.clip(0, part.shape[0] - 1), columns.clip(0, part.shape[1] - 1)] & self._motion.shows(rays)
        return starts + np.cumprod(inside[..., 1:], axis=-1).sum(axis=-1)[..., None] * directions


def whole_figure(regions: Regions, amount: float, axis: int) -> Reading:
    """A stretch of the whole picture along x (0) or y (1), marked through the middle of the person."""
    left, top, *size = cv2.boundingRect(regions.person.astype(np.uint8))
    half = np.array(size) / 2
    return Reading(amount, 0, [np.add(half, (left, top)) + np.outer([-1, 1], half * np.eye(2)[axis])])


def _in_proportion(pose: np.ndarray, face_width: float) -> np.ndarray:
    """The pose, with the hips and legs moved down if the network has squeezed them into a close-up."""
    spine = pose[[bodies.SHOULDERS, bodies.HIPS]].mean(axis=1)
    if length(spine) > _SHORTEST_TRUNK * face_width:
        return pose
    lower = np.arange(len(pose))[:, None] >= bodies.HIPS[0]
    return pose + lower * _unit(spine) * (_USUAL_TRUNK * face_width - length(spine))


def _along(bone: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return bone[0] + shares[:, None] * (bone[1] - bone[0])


def _unit(span: np.ndarray) -> np.ndarray:
    return (span[1] - span[0]) / max(float(length(span)), 1e-6)
