"""Only what was reshaped counts, however heavy the edit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.pairs import read_pairs
from retouchlab_inputs.tables.data_frames import table_of
from retouchlab_metric import measure
from retouchlab_metric.alignment import CannotAlign, align
from retouchlab_metric.features.carried import carried_face
from retouchlab_metric.regions import mesh
from retouchlab_metric.regions.finding import CHECK_REGIONS, Group
from retouchlab_metric.regions.people import Person
from tests.metric import edits


def moved(regions, x, y=0):
    return regions.transformed(np.array([[1, 0, x], [0, 1, y]]), regions.shape)


@given(st.floats(-0.2, 0.2), st.floats(-9, 9), st.floats(0.9, 1.1))
def test_the_turn_and_shift_of_a_face_are_found_and_its_size_is_left(found, turn, shift, size):
    away = edits.offsets(found.shape, found.landmarks[mesh.STABLE].mean(axis=0)) @ [1, 1j]
    whole = (size * np.exp(1j * turn) - 1) * away + shift
    flow = np.dstack([whole.real, whole.imag]).astype(np.float32)
    rest = (flow - carried_face(flow, found).flow(found.shape)) @ [1, 1j]
    expected = (size - 1) * np.exp(1j * turn) * away
    assert abs(rest - expected)[found.face].max() < 0.02 + 0.1 * abs(size - 1) * found.scale


def test_a_longer_chin_does_not_move_the_eyes(found):
    below = edits.offsets(found.shape, found.landmarks[mesh.NOSE_TIP])[..., 1:].clip(0)
    flow = (below * [0, -0.2]).astype(np.float32)
    assert abs(carried_face(flow, found).flow(found.shape)[found.face]).max() < 0.05


def test_a_lifted_face_is_not_reshaped_except_by_method_1(astronaut, found):
    head = replace(found, labels=found.labels * (found.face | found.hair))
    measurement = measure(astronaut, edits.drag_person(astronaut, head, 0, -5), regions=moved(found, 0, -5))
    assert measurement.statistics["face_warp_mean"] < 0.1
    assert measurement.method_1["method_1_face_warp_mean"] > 3


def test_a_person_pasted_elsewhere_was_not_slimmed_but_longer_legs_count(photo, regions):
    scene, figure = data.coffee()[:, :420], regions.resized((225, 202))
    scene[100:325, 100:302][figure.person] = edits.resize(photo, 0.5)[:, :202][figure.person]
    figure = replace(figure, labels=np.pad(figure.labels, ((100, 75), (100, 118))))

    pasted = measure(scene, edits.paste_person(scene, figure.person, 25), regions=moved(figure, 25))
    slim = measure(scene, edits.slim_body(scene, figure), regions=figure).statistics["body_warp_mean"]
    longer = measure(scene, edits.lengthen_legs(scene, 250, 0.1), regions=figure).statistics["body_warp_mean"]
    assert pasted.statistics["body_warp_mean"] < slim / 5 < longer / 2
    assert pasted.statistics["ssim_mean"] > 0.99
    assert np.median(pasted.total_flow()[pasted.source_regions.person], axis=0) == pytest.approx([-25, 0], abs=0.1)


def test_the_heaviest_edits_of_a_close_up_are_measured_in_order(astronaut, found):
    before = edits.resize(astronaut[50:190, 155:295], 2.5)
    regions = found.transformed(np.array([[2.5, 0, -387], [0, 2.5, -124]]), before.shape)
    afters = (edits.transform_face(before, regions, share) for share in (0.15, 0.25, 0.35))
    warps = [measure(before, after, regions=regions).statistics["face_warp_mean"] for after in afters]
    assert 2 < warps[0] < warps[1] - 1 < warps[2] - 2


def test_regions_come_from_the_before_photo_if_the_face_is_past_recognition(astronaut, found):
    after = edits.smooth(edits.narrow_face(astronaut, found, 0.1), found.face, 0.12 * found.scale)
    measurement = measure(astronaut, after)
    assert "carried over from the before photo" in measurement.notes[0]
    assert measurement.source_regions.face[found.face].mean() > 0.8


def test_a_larger_head_on_a_plain_backdrop_is_not_a_larger_photo(photo, regions):
    before = edits.blend(np.full_like(photo, 200), photo, regions.person)
    before[300:] = edits.smooth(before, np.ones(regions.shape), 2.5)[300:]
    head = np.interp(np.arange(len(photo)), [270, 330], [0.08, 0])[:, None, None]
    grid = align(before, edits.warp(before, -head * edits.offsets(photo.shape, (202, 270)))).grid
    assert np.allclose(grid.to_before, grid.to_after)


def test_a_pair_that_the_user_vouches_for_is_measured(photo, regions):
    other = edits.resize(data.coffee(), 1.2)[:450, :405]
    with pytest.raises(CannotAlign, match="--same-photo"):
        measure(photo, other, regions=regions)
    vouched = measure(photo, other, regions=regions, same_photo=True)
    assert vouched.statistics["ssim_mean"] < 0.8
    assert "on your word" in vouched.notes[0]


def test_a_table_vouches_with_a_yes():
    pairs = pd.DataFrame({"before": "a.png", "after": "b.png", "Same photo": ["Yes", None, "no", True, 1.0]})
    assert list(read_pairs(table_of(pairs), must_exist=False).frame["same_photo"]) == [True, False, False, True, True]
    with pytest.raises(InputError, match=r"'perhaps' .* neither yes nor no"):
        read_pairs(table_of(pairs.replace("no", "perhaps")), must_exist=False)


def test_a_face_seen_in_the_background_is_doubted(astronaut, found):
    group = Group(astronaut)
    face = group.people[0].face
    imagined = replace(face, landmarks=(face.landmarks - face.head.centre) / 2 + [440, 90])
    group.people = [Person(imagined.head, imagined, None)]
    assert CHECK_REGIONS in group.regions(1).notes[0]
    assert not found.notes


def test_an_edit_that_the_regions_miss_is_noticed(astronaut):
    push = edits.bump(astronaut.shape, (45, 130), 12) * [5, 0]
    assert CHECK_REGIONS in measure(astronaut, edits.warp(astronaut, push)).notes[-1]
    assert not measure(astronaut, edits.jpeg(edits.expose(astronaut, 1.6))).notes
