import cv2
import numpy as np
import pytest

from retouchlab_metric import measure
from retouchlab_metric.edits import name_edits
from retouchlab_metric.regions import Part, Regions, bodies
from tests.metric import edits
from tests.metric.naming import reshaping

SHAPE = 420, 240
JOINTS = [
    (bodies.EARS, 14, 45),
    (bodies.SHOULDERS, 36, 95),
    (bodies.ELBOWS, 68, 150),
    (bodies.WRISTS, 90, 205),
    (bodies.HIPS, 20, 210),
    (bodies.KNEES, 26, 295),
    (bodies.ANKLES, 30, 380),
]


@pytest.fixture(scope="module")
def figure():
    """A patterned doll against a patterned wall, with her regions, so that no model is needed."""
    pose, labels = np.full((33, 2), [120.0, 45]), np.zeros(SHAPE, np.uint8)
    for pair, side, row in JOINTS:
        pose[pair] = [120 + side, row], [120 - side, row]
    for limb, thickness in ([11, 13, 15], 20), ([12, 14, 16], 20), ([23, 25, 27], 28), ([24, 26, 28], 28):
        cv2.polylines(labels, [pose[limb].astype(np.int32)], False, Part.OTHER, thickness)
    labels[88:235, 86:155], labels[20:88, 102:139] = Part.TORSO, Part.HAIR
    pattern = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 130, (*SHAPE, 3)), (0, 0), 1.5)
    return edits.to_uint8(pattern + np.where(labels[..., None], 95, 160)), Regions(labels, 36.0, "mask", pose=pose)


@pytest.mark.parametrize(("name", "share"), [("waist_width", -0.09), ("leg_width", -0.1), ("leg_length", 0.06)])
def test_a_reshaped_part_of_the_body_is_the_first_edit(figure, name, share):
    image, regions = figure
    change = reshaping.reshape_body(name, share, regions.person, regions.pose)
    after = change.apply(image)[: SHAPE[0]]
    named = name_edits(measure(image, after, regions=regions))
    assert named[0].name == name
    assert named[0].amount == pytest.approx(change.truth(name), rel=0.2)
    assert "figure_height" not in [edit.name for edit in named]
    assert named.unjudged["eye_width"] == "no face was found"
