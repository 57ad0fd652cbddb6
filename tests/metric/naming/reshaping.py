"""Warps that reshape one part by a known amount, for the tests and the benchmark. None uses the code under test.

The truth is found by carrying the part's points through the warp itself.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from tests.metric import edits

# Each part's two ends, among the London set's placed points and then in MediaPipe's mesh.
_FACE_POINTS = {
    "left eye": ((18, 22), (33, 133)),
    "right eye": ((23, 27), (362, 263)),
    "left lids": ((20, 29), (159, 145)),
    "right lids": ((25, 32), (386, 374)),
    "left brow": ((74, 84), (105, 52)),
    "right brow": ((79, 85), (334, 282)),
    "nostrils": ((62, 67), (129, 358)),
    "bridge": ((52, 58), (196, 419)),
    "root": ((51, 57), (193, 417)),
    "nose base": ((55, 55), (2, 2)),
    "mouth": ((87, 93), (61, 291)),
    "upper lip": ((90, 96), (0, 13)),
    "lower lip": ((101, 106), (14, 17)),
    "jaw": ((126, 132), (172, 397)),
    "cheeks": ((110, 113), (234, 454)),
    "height": ((139, 129), (10, 152)),
}


@dataclass(frozen=True)
class Reshaping:
    """A flow, with after(x) = before(x + flow(x)), and for each name the spans that give that part's size before."""

    flow: np.ndarray
    spans: dict

    def apply(self, image):
        y, x = np.indices(self.flow.shape[:2], np.float32)
        x, y = x + self.flow[..., 0], y + self.flow[..., 1]
        return cv2.remap(image, x, y, cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)

    def truth(self, name):
        """The percentage by which a part's spans grow."""
        spans = moved = np.asarray(self.spans[name], float)
        for _ in range(30):
            at = np.moveaxis(moved, -1, 0)[::-1]
            flow = np.stack([map_coordinates(self.flow[..., axis], at, order=1, mode="nearest") for axis in (0, 1)], -1)
            moved = (moved + spans - flow) / 2
        return 100 * (_length(moved) / _length(spans) - 1)


def face_points(points):
    return {name: points[list(ends[len(points) == 468])] for name, ends in _FACE_POINTS.items()}


def face_spans(points):
    middle, chin = {part: ends.mean(axis=0) for part, ends in points.items()}, points["height"][1]
    eyes = [middle["left eye"], middle["right eye"]]
    return {
        "eye_width": [points["left eye"], points["right eye"]],
        "eye_height": [points["left lids"], points["right lids"]],
        "eye_distance": eyes,
        "brow_height": [[middle["left brow"], eyes[0]], [middle["right brow"], eyes[1]]],
        "nose_width": points["nostrils"],
        "nose_bridge_width": points["bridge"],
        "nose_length": [middle["root"], middle["nose base"]],
        "mouth_width": points["mouth"],
        "lip_thickness": [points["upper lip"], points["lower lip"]],
        "eye_mouth_distance": [np.mean(eyes, axis=0), middle["mouth"]],
        "jaw_width": points["jaw"],
        "face_width": points["cheeks"],
        "chin_length": [points["lower lip"][1], chin],
        "head_size": [points["cheeks"], points["height"]],
        "neck_length": [chin, chin + np.array([0, 0.5 * _length(points["cheeks"])])],
    }


def reshape_face(name, share, shape, points, softness=1.0):
    """Make a part of the face larger by about `share`. The warp fades out more slowly with `softness`."""
    spans, width = face_spans(points), _length(points["cheeks"])
    part, across = np.array(spans[name]), _unit(np.subtract(*spans["eye_distance"][::-1]))
    size, centre, eye = _length(part), part.reshape(-1, 2).mean(axis=0), _length(points["left eye"]) / width
    nose, mouth = _length(points["nostrils"]) / width, _length(points["mouth"]) / width

    def stretch(centre, reach, x=0.0, y=0.0, push=(0, 0), fade=0.08):
        return _stretch(shape, centre, across, np.multiply(reach, width), fade * softness * width, (x, y), push)

    def apart(reach, fade):
        return sum(stretch(part[end], reach, push=((end - 0.5) * share * size, 0), fade=fade) for end in (0, 1))

    def eyes(**change):
        return sum(stretch(each, (0.55 * eye, 0.25 * eye), fade=0.07, **change) for each in spans["eye_distance"])

    warps = {
        "eye_width": lambda: eyes(x=share),
        "eye_height": lambda: eyes(y=share),
        "eye_distance": lambda: apart((0.5 * eye, 0.3 * eye), 0.08),
        "brow_height": lambda: sum(
            stretch(brow, (0.14, 0.04), push=(0, -share * size / 2), fade=0.06) for brow, _ in part
        ),
        "nose_width": lambda: stretch(centre, (0.55 * nose, 0.05), x=share),
        "nose_bridge_width": lambda: stretch(centre, (0.06, 0.06), x=share),
        "nose_length": lambda: stretch(
            part[1] - (0, 0.04 * width), (0.5 * nose, 0.05), push=(0, share * size), fade=0.1
        ),
        "mouth_width": lambda: stretch(centre, (0.55 * mouth, 0.07), x=share),
        "lip_thickness": lambda: stretch(
            centre, (0.45 * mouth, 0.55 * _length(part[[0, 1], [0, 1]]) / width), y=share, fade=0.06
        ),
        "jaw_width": lambda: apart((0.06, 0.12), 0.22),
        "face_width": lambda: apart((0.06, 0.3), 0.22),
        "chin_length": lambda: stretch(part[1], (0.17, 0.05), push=(0, share * size), fade=0.12),
        "head_size": lambda: stretch(points["height"].mean(axis=0), (0.7, 0.9), x=share, y=share, fade=0.35),
        "neck_length": lambda: _lengthen(shape, part[0, 1] + 0.08 * width, part[0, 1] + 0.38 * width, share * 5 / 3),
    }
    return Reshaping(warps[name](), spans)


def reshape_body(name, share, mask, pose, softness=1.0):
    """Make a part of a standing figure larger by about `share`. Its `mask` gives its outline, and `pose` its joints."""
    rows = np.flatnonzero(mask.any(axis=1))
    top, height = rows[0], rows[-1] - rows[0]
    shoulders = (pose[11:13, 1].mean() - top) / height
    levels = {
        "shoulder_width": shoulders,
        "bust_width": shoulders + 0.08,
        "waist_width": shoulders + 0.19,
        "hip_width": shoulders + 0.3,
    }
    if name in levels:
        row = round(top + levels[name] * height)
        left, right = np.flatnonzero(mask[row])[[0, -1]]
        reach, fade = (0.55 * (right - left), 0.025 * height), 0.08 * softness * height
        flow = _stretch(mask.shape, ((left + right) / 2, row), np.array([1, 0]), reach, fade, (share, 0))
        return Reshaping(flow, {name: [[left, row], [right, row]]})
    if name in ("figure_height", "leg_length"):
        start = top + (name == "leg_length") * 0.5 * height
        span = np.array([[mask.shape[1] / 2, start], [mask.shape[1] / 2, top + 0.96 * height]])
        flow = _lengthen((round(len(mask) + share * (top + height - start)), mask.shape[1]), start, top + height, share)
        return Reshaping(flow, {name: span})
    bones, radius = ([(11, 13), (12, 14)], 0.028) if name == "arm_width" else ([(23, 27), (24, 28)], 0.036)
    flow, spans = 0, []
    for bone in pose[np.array(bones)]:
        along, centre = _unit(bone[1] - bone[0]), 0.4 * bone[0] + 0.6 * bone[1]
        across, reach = np.array([along[1], -along[0]]), (radius * height, 0.4 * _length(bone))
        flow = flow + _stretch(mask.shape, centre, across, reach, 0.03 * softness * height, (share, 0))
        spans.append([centre - 0.8 * radius * height * across, centre + 0.8 * radius * height * across])
    return Reshaping(flow, {name: spans})


def turn_head(shape, points, degrees, shift):
    """The flow that turns the head and moves it sideways, by a share of its width, without reshaping it."""
    width, centre = _length(points["cheeks"]), points["height"].mean(axis=0)
    away, angle = edits.offsets(shape, centre), np.radians(degrees)
    turned = away @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    window = _fade(np.linalg.norm(away / [0.8, 1], axis=-1) - 0.8 * width, 0.3 * width)
    return window[..., None] * (turned - away + [shift * width, 0])


def _stretch(shape, centre, across, reach, fade, shares, push=(0, 0)):
    """Stretch and push a box of half-sides `reach`, whose first axis is `across`, fading out over `fade` pixels."""
    axes = np.array([across, [-across[1], across[0]]], np.float32)
    flow = np.zeros((*shape[:2], 2), np.float32)
    radius = np.hypot(*reach) + fade + 1
    left, top = np.maximum(np.subtract(centre, radius), 0).astype(int)
    near = flow[top : int(centre[1] + radius), left : int(centre[0] + radius)]
    local = edits.offsets(near.shape, np.subtract(centre, (left, top))) @ axes.T
    window = _fade(np.linalg.norm(np.maximum(abs(local) - reach, 0), axis=-1), fade)
    near[:] = window[..., None] * (local * (1 / (1 + np.array(shares)) - 1) - push) @ axes
    return flow


def _lengthen(shape, start, stop, share):
    """Stretch the rows from `start` to `stop`, and move those below along."""
    inside = np.clip(np.arange(shape[0]) - start, 0, (stop - start) * (1 + share))
    return np.broadcast_to((inside * (1 / (1 + share) - 1))[:, None, None] * [0, 1], (*shape[:2], 2)).astype(np.float32)


def _fade(distance, reach):
    return 0.5 + 0.5 * np.cos(np.pi * np.clip(distance / reach, 0, 1))


def _length(spans):
    return np.linalg.norm(np.diff(spans, axis=-2), axis=-1).sum()


def _unit(vector):
    return vector / np.linalg.norm(vector)
