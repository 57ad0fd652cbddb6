"""How the warp moves the face's landmarks. Without landmarks, as on whole images, it is taken to move none."""

import numpy as np
import scipy

from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.regions.mesh import FACE_OUTLINE, LEFT_EYE, LIPS, RIGHT_EYE

_FEATURES = [*LEFT_EYE, *RIGHT_EYE, *LIPS]
_POINTS = [*_FEATURES, *FACE_OUTLINE]
# The same points on the face's other side. The lips' outline starts at a corner, and the face's at the top.
_MIRRORED = [*RIGHT_EYE, *LEFT_EYE, *LIPS[10::-1], *LIPS[:10:-1], FACE_OUTLINE[0], *FACE_OUTLINE[:0:-1]]
_SIDES = (_POINTS, _MIRRORED)


def face_shape_statistics(measurement: Measurement) -> dict[str, float]:
    """`eyes_mouth_warp` and `symmetry_change`, in hundredths of the face's width. Moving the whole head is neither."""
    landmarks = measurement.regions.landmarks
    if landmarks is None:
        return {"eyes_mouth_warp": 0.0, "symmetry_change": 0.0}
    # As complex numbers, a similarity transform is a product and a sum, and a mirror image is a conjugate.
    flow = measurement.flow @ [1, 1j]
    points, twins = (landmarks[chosen] @ [1, 1j] - landmarks[_POINTS].mean(axis=0) @ [1, 1j] for chosen in _SIDES)
    moves, twin_moves = (
        scipy.ndimage.map_coordinates(flow, landmarks[chosen].T[::-1], order=1, mode="nearest") for chosen in _SIDES
    )
    growth = np.vdot(points, moves) / np.vdot(points, points)
    moves, twin_moves = moves - moves.mean() - growth * points, twin_moves - moves.mean() - growth * twins
    mirror = np.exp(1j * np.angle((points * twins).sum()))
    one_sided = (moves - mirror * twin_moves.conj()) / 2
    percent = 100 / measurement.regions.scale
    return {
        "eyes_mouth_warp": float(np.abs(moves[: len(_FEATURES)]).mean() * percent),
        "symmetry_change": float(np.abs(one_sided).mean() * percent),
    }
