"""The shape of the face, read along spans between the mesh's points."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from retouchlab_metric.edits.motion import Motion, corroborated, length
from retouchlab_metric.edits.readings import SIDE_ON, Readers, Reading, Unjudged, agreed

Spans = Sequence[tuple[int | list[int], int | list[int]]]

_EYES = [33, 133], [362, 263]
_BROWS = [105, 66, 52, 65], [334, 296, 282, 295]
_MOUTH_LINE = [13, 14, 78, 308]
_NOSE_ROOT, _CHIN = 168, [152, 148, 377]
# Each name's parts, and each part's spans. An end of a span is a point of the mesh, or the middle of several.
_PARTS: dict[str, list[Spans]] = {
    "eye_width": [[(33, 133)], [(362, 263)]],
    "eye_height": [[(160, 144), (159, 145), (158, 153)], [(385, 380), (386, 374), (387, 373)]],
    "eye_distance": [[_EYES]],
    "brow_height": [[(_BROWS[0], _EYES[0])], [(_BROWS[1], _EYES[1])]],
    "nose_width": [[(129, 358), (64, 294), (48, 278)]],
    "nose_bridge_width": [[(188, 412), (174, 399), (196, 419)]],
    "nose_length": [[(_NOSE_ROOT, [2, 94, 97, 326])]],
    "mouth_width": [[(61, 291)]],
    "lip_thickness": [[(37, 82), (0, 13), (267, 312)], [(87, 84), (14, 17), (317, 314)]],
    "eye_mouth_distance": [[([33, 133, 362, 263], _MOUTH_LINE)]],
    "jaw_width": [[(58, 288), (172, 397), (136, 365)]],
    "face_width": [[(234, 454), (93, 323), (132, 361)]],
    "chin_length": [[(17, _CHIN)]],
}
# A part has changed only as far as these spans changed with it: thinner lips or a higher mouth leave the chin be.
_WITNESSES: dict[str, Spans] = {"chin_length": [(_MOUTH_LINE, _CHIN), (_NOSE_ROOT, _CHIN)]}
_HEAD_WIDTHS = [(127, 356), (21, 251), (234, 454)]
_HEAD_HEIGHTS = [(10, 152)], [(10, 2)]
_ACROSS = "eye_distance", "nose_width", "nose_bridge_width", "mouth_width", "jaw_width", "face_width"
_PROFILE = 0.08  # The far half of the face, as a share of the whole width, below which widths are not seen.
_CLOSED = 0.13  # An eye's height over its width.


class FaceShape:
    """Reads a face whose (468, 2) `landmarks` lie on the working grid."""

    def __init__(self, landmarks: np.ndarray, motion: Motion) -> None:
        self._landmarks, self._motion = landmarks, motion

    def readers(self) -> Readers:
        """A reader for each name."""
        return {name: partial(self._part, name) for name in _PARTS} | {"head_size": self._head}

    def _part(self, name: str) -> Reading:
        if reason := self._unseen.get(name):
            raise Unjudged(reason)
        reading = self._read(*_PARTS[name])
        witnesses = [self._read([span]) for span in _WITNESSES.get(name, [])]
        return corroborated(reading, witnesses)

    def _head(self) -> Reading:
        """A head is larger only as far as it is both wider and taller."""
        width, height, upper = map(self._read, (_HEAD_WIDTHS, *_HEAD_HEIGHTS))
        amount = agreed(width.amount, height.amount, 1.3 * upper.amount)
        return Reading(amount, min(width.noise, height.noise), [*width.marks, *height.marks])

    def _read(self, *parts: Spans) -> Reading:
        return self._motion.read(*map(self._place, parts))

    def _place(self, spans: Spans) -> np.ndarray:
        return np.array([[self._point(end) for end in span] for span in spans])

    def _point(self, end: int | list[int]) -> np.ndarray:
        return self._landmarks[end] if isinstance(end, int) else self._landmarks[end].mean(axis=0)

    @cached_property
    def _unseen(self) -> dict[str, str]:
        reasons: dict[str, str] = {}
        left, right, middle = self._landmarks[[234, 454, 168]]
        share = (middle - left) @ (right - left) / ((right - left) @ (right - left))
        if min(share, 1 - share) < _PROFILE:
            reasons |= dict.fromkeys(_ACROSS, SIDE_ON)
        height, width = (
            max(length(self._place(eye)).mean() for eye in _PARTS[name]) for name in ("eye_height", "eye_width")
        )
        if height < _CLOSED * width:
            reasons["eye_height"] = "the eyes are closed"
        return reasons
