"""From a measurement to its named edits."""

import numpy as np
from scipy.ndimage import map_coordinates

from retouchlab_metric.edits.results import Edit, Edits
from retouchlab_metric.edits.vocabulary import KINDS
from retouchlab_metric.features.measurement import Measurement

_SPANS = {"eye_width": [[33, 133], [362, 263]], "mouth_width": [[61, 291]], "jaw_width": [[172, 397]]}
_FLOOR = 3.0


def name_edits(measurement: Measurement) -> Edits:
    """Say which parts of the person were changed, and by how much."""
    landmarks = measurement.regions.landmarks
    if landmarks is None:
        return Edits((), {}, {}, dict.fromkeys(KINDS, "no face was found"))
    moves = [
        map_coordinates(measurement.flow[..., axis], landmarks.T[::-1], order=1, mode="nearest") for axis in (0, 1)
    ]
    before, amounts, found = landmarks + np.transpose(moves), {}, []
    for name, spans in _SPANS.items():
        old, new = (np.linalg.norm(np.diff(points[spans], axis=1), axis=-1).sum() for points in (before, landmarks))
        amounts[name] = amount = float(100 * (new / old - 1))
        if abs(amount) > _FLOOR:
            kind = KINDS[name]
            found.append(
                Edit(name, amount, kind.text(amount), _FLOOR, abs(amount) / kind.plain, landmarks[spans].tolist())
            )
    found.sort(key=lambda edit: -edit.noticeability)
    unjudged = {name: "it is not measured" for name in KINDS if name not in amounts}
    return Edits(tuple(found), amounts, dict.fromkeys(amounts, _FLOOR), unjudged)
