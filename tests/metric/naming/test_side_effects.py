import pytest

from retouchlab_metric.edits import EDIT_NAMES
from retouchlab_metric.edits.side_effects import edits_among

FEATURES = dict.fromkeys(["eye_width", "eye_distance", "nose_width", "nose_bridge_width", "mouth_width"], -8)


@pytest.mark.parametrize(
    ("amounts", "named"),
    [
        ({"face_width": -8, **FEATURES}, {"face_width"}),
        ({"face_width": -8, **FEATURES, "nose_width": -20}, {"face_width", "nose_width"}),
        ({"face_width": -8, "nose_width": -8}, {"face_width", "nose_width"}),
        ({"figure_height": 5, "torso_length": 5, "leg_length": 5}, {"figure_height"}),
        ({"figure_height": 5, "leg_length": 10}, {"leg_length"}),
        ({"waist_width": -12, "hip_width": -3}, {"waist_width"}),
        ({"waist_width": -12, "hip_width": 8}, {"waist_width", "hip_width"}),
        ({"waist_width": -0.9}, set()),
    ],
)
def test_a_change_that_only_follows_from_another_is_not_named(amounts, named):
    assert edits_among(dict.fromkeys(EDIT_NAMES, 0) | amounts, dict.fromkeys(EDIT_NAMES, 1)) == named
