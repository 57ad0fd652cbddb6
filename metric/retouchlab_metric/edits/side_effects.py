"""Leaving out the changes that only follow from another edit."""

import numpy as np

from retouchlab_metric.edits.readings import agreed

_FACE_ACROSS = ["eye_width", "eye_distance", "nose_width", "nose_bridge_width", "mouth_width"]
_FACE_DOWN = ["eye_height", "brow_height", "nose_length", "lip_thickness", "eye_mouth_distance", "chin_length"]
# A whole, and the parts that change along with it.
_WHOLES = [
    ("head_size", [*_FACE_ACROSS, *_FACE_DOWN, "face_width", "jaw_width"]),
    ("face_width", _FACE_ACROSS),
    ("figure_width", _FACE_ACROSS),
    ("figure_width", ["face_width", "jaw_width"]),
    ("figure_width", ["arm_width", "leg_width"]),
    ("figure_height", _FACE_DOWN),
    ("figure_height", ["neck_length", "torso_length", "leg_length"]),
]
# An edit, the neighbours into which it spills, and the most that spills, as a share of its amount. Half as much
# may spill the other way, where the neighbour makes room.
_SPILLS = [
    ("eye_width", ["eye_distance", "nose_bridge_width"], 0.3),
    ("eye_distance", ["nose_bridge_width"], 1.5),
    ("eye_height", ["brow_height"], 0.4),
    ("nose_width", ["nose_bridge_width"], 0.6),
    ("nose_bridge_width", ["nose_width"], 0.4),
    ("lip_thickness", ["eye_mouth_distance", "mouth_width", "nose_length"], 0.25),
    ("jaw_width", ["face_width", "mouth_width"], 0.6),
    ("head_size", ["neck_length", "shoulder_width", "arm_width"], 0.6),
    ("figure_height", ["arm_width", "leg_width"], 1.1),
    ("shoulder_width", ["bust_width", "arm_width"], 0.75),
    ("bust_width", ["shoulder_width", "waist_width", "arm_width"], 0.6),
    ("waist_width", ["bust_width", "hip_width", "arm_width"], 0.6),
    ("hip_width", ["waist_width", "leg_width", "arm_width"], 0.6),
]


def edits_among(amounts: dict[str, float], floors: dict[str, float]) -> set[str]:
    """The names whose amounts are above their floors, and are not explained by another's."""
    changed = {name: amount for name, amount in amounts.items() if abs(amount) > floors[name]}
    # A figure that gained all its height in the legs or the neck has longer legs or a longer neck.
    if (height := changed.get("figure_height")) and amounts.get("torso_length", height) / height < 0.5:
        del changed["figure_height"]
    named = set(changed)
    for whole, parts in _WHOLES:
        if whole in changed:
            named -= _following(changed[whole], {part: amounts[part] for part in parts if part in amounts}, floors)
    for source, neighbours, share in _SPILLS:
        if source in named:
            named -= {name for name in neighbours if -share / 2 < changed.get(name, 0) / changed[source] < share}
    return named


def _following(whole: float, parts: dict[str, float], floors: dict[str, float]) -> set[str]:
    """The parts that changed about as much as the whole made them.

    Slimming the outline of a face carries its features less far than squeezing all of it does. So where there are
    enough parts, what most of them did tells what the whole did to them.
    """
    shared = agreed(float(np.median(list(parts.values()))), 2 * whole) if len(parts) > 3 else whole
    return {part for part, amount in parts.items() if abs(amount - shared) < floors[part] + 0.35 * abs(shared)}
