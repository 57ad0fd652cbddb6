"""Warps that reshape one part by a known amount, for the tests and the benchmark. None uses the code under test.

The truth is found by carrying the part's points through the warp itself.
"""

from dataclasses import dataclass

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
    """A flow, with after(x) = before(x + flow(x)), and the (N, 2, 2) spans that give the part's size before."""

    flow: np.ndarray
    spans: np.ndarray

    def apply(self, image):
        return edits.warp(image, self.flow)

    @property
    def truth(self):
        """The percentage by which the spans grow."""
        spans = moved = np.asarray(self.spans, float)
        for _ in range(40):
            at = np.moveaxis(moved, -1, 0)[::-1]
            flow = np.stack([map_coordinates(self.flow[..., axis], at, order=1, mode="nearest") for axis in (0, 1)], -1)
            moved = (moved + spans - flow) / 2
        return 100 * (_length(moved) / _length(spans) - 1)


def face_points(points):
    return {name: points[list(ends[len(points) == 468])] for name, ends in _FACE_POINTS.items()}


def reshape_face(name, share, shape, points, softness=1.0):
    """Make a part of the face larger by about `share`. The warp fades out more slowly with `softness`."""
    middle = {part: ends.mean(axis=0) for part, ends in points.items()}
    size = {part: _length(ends) for part, ends in points.items()}
    width, sides, chin = size["cheeks"], ("left", "right"), points["height"][1]
    across = _unit(middle["right eye"] - middle["left eye"])
    down = np.array([-across[1], across[0]])

    def stretch(centre, reach, x=0.0, y=0.0, push=(0, 0), fade=0.08):
        return _stretch(shape, centre, across, reach, fade * softness * width, (x, y), push)

    def eyes(**change):
        reach = 0.55 * size["left eye"], 0.25 * size["left eye"]
        return sum(stretch(middle[f"{side} eye"], reach, fade=0.07, **change) for side in sides)

    match name:
        case "eye_width":
            return Reshaping(eyes(x=share), [points["left eye"], points["right eye"]])
        case "eye_height":
            return Reshaping(eyes(y=share), [points["left lids"], points["right lids"]])
        case "eye_distance":
            span = np.array([middle["left eye"], middle["right eye"]])
            step, reach = share * _length(span) / 2, (0.5 * size["left eye"], 0.3 * size["left eye"])
            return Reshaping(stretch(span[0], reach, push=(-step, 0)) + stretch(span[1], reach, push=(step, 0)), span)
        case "brow_height":
            spans = np.array([[middle[f"{side} brow"], middle[f"{side} eye"]] for side in sides])
            push, reach = (0, -share * _length(spans) / 2), (0.14 * width, 0.04 * width)
            return Reshaping(sum(stretch(span[0], reach, push=push, fade=0.06) for span in spans), spans)
        case "nose_width":
            reach = 0.55 * size["nostrils"], 0.05 * width
            return Reshaping(stretch(middle["nostrils"], reach, x=share), points["nostrils"])
        case "nose_bridge_width":
            return Reshaping(stretch(middle["bridge"], (0.06 * width, 0.06 * width), x=share), points["bridge"])
        case "nose_length":
            span = np.array([middle["root"], middle["nose base"]])
            reach, push = (0.5 * size["nostrils"], 0.05 * width), (0, share * _length(span))
            return Reshaping(stretch(span[1] - 0.04 * width * down, reach, push=push, fade=0.1), span)
        case "mouth_width":
            return Reshaping(stretch(middle["mouth"], (0.55 * size["mouth"], 0.07 * width), x=share), points["mouth"])
        case "lip_thickness":
            lips = np.array([points["upper lip"][0], points["lower lip"][1]])
            flow = stretch(lips.mean(axis=0), (0.45 * size["mouth"], 0.55 * _length(lips)), y=share, fade=0.06)
            return Reshaping(flow, [points["upper lip"], points["lower lip"]])
        case "jaw_width" | "face_width":
            part, tall = ("jaw", 0.12) if name == "jaw_width" else ("cheeks", 0.3)
            push = share * size[part] / 2
            flow = sum(
                stretch(end, (0.06 * width, tall * width), push=(sign * push, 0), fade=0.22)
                for sign, end in zip((-1, 1), points[part], strict=True)
            )
            return Reshaping(flow, points[part])
        case "chin_length":
            span = np.array([points["lower lip"][1], chin])
            push = 0, share * _length(span)
            return Reshaping(stretch(chin, (0.17 * width, 0.05 * width), push=push, fade=0.12), span)
        case "head_size":
            flow = stretch(middle["height"], (0.7 * width, 0.9 * width), x=share, y=share, fade=0.35)
            return Reshaping(flow, [points["cheeks"], points["height"]])
        case "neck_length":
            span = np.array([chin, chin + 0.5 * width * down])
            return Reshaping(_lengthen(shape, chin[1] + 0.08 * width, chin[1] + 0.38 * width, share * 5 / 3), span)
    raise KeyError(name)


def reshape_body(name, share, mask, pose, softness=1.0):
    """Make a part of a standing figure larger by about `share`. Its `mask` places the edit; `pose` places limbs."""
    rows = np.flatnonzero(mask.any(axis=1))
    top, height = rows[0], rows[-1] - rows[0]
    levels = {"shoulder_width": 0.2, "bust_width": 0.28, "waist_width": 0.39, "hip_width": 0.5}
    if name in levels:
        row = round(top + levels[name] * height)
        left, right = np.flatnonzero(mask[row])[[0, -1]]
        reach, fade = (0.55 * (right - left), 0.025 * height), 0.08 * softness * height
        flow = _stretch(mask.shape, ((left + right) / 2, row), np.array([1, 0]), reach, fade, (share, 0))
        return Reshaping(flow, np.array([[left, row], [right, row]]))
    if name in ("figure_height", "leg_length"):
        start = top + (name == "leg_length") * 0.5 * height
        span = np.array([[mask.shape[1] / 2, start], [mask.shape[1] / 2, top + 0.96 * height]])
        flow = _lengthen(mask.shape, start, top + height, share)
        return Reshaping(flow - max(share, 0) * flow[rows[-1]] / share, span)  # The feet stay in the frame.
    bones, radius = ([(11, 13), (12, 14)], 0.028) if name == "arm_width" else ([(23, 27), (24, 28)], 0.036)
    flow, spans = 0, []
    for bone in pose[np.array(bones)]:
        along, centre = _unit(bone[1] - bone[0]), 0.4 * bone[0] + 0.6 * bone[1]
        across, reach = np.array([along[1], -along[0]]), (radius * height, 0.4 * _length(bone))
        flow = flow + _stretch(mask.shape, centre, across, reach, 0.03 * softness * height, (share, 0))
        spans.append([centre - 0.8 * radius * height * across, centre + 0.8 * radius * height * across])
    return Reshaping(flow, spans)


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
