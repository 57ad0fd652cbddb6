import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from retouchlab_metric import measure
from retouchlab_metric.edits import EDIT_NAMES, Edit, Edits, name_edits
from retouchlab_metric.regions import find_regions, mesh
from retouchlab_metric.regions.shapes import fill
from tests.metric import edits
from tests.metric.naming import reshaping


@pytest.fixture(scope="module")
def marked(models, photo):
    return find_regions(photo)


@pytest.fixture(scope="module")
def points(marked):
    return reshaping.face_points(marked.landmarks)


@pytest.fixture(scope="module")
def thinner_lips(photo, points):
    change = reshaping.reshape_face("lip_thickness", -0.12, photo.shape, points)
    return change, name_edits(measure(photo, change.apply(photo)))


def amounts(before, after, **options):
    return {edit.name: edit.amount for edit in name_edits(measure(before, after, **options))}


def recoloured(image, area, gains):
    lab = cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) * np.float32(gains)
    return edits.blend(image, 255 * cv2.cvtColor(lab, cv2.COLOR_Lab2RGB), area, feather=0.7)


def test_several_edits_of_one_face_are_each_named_with_their_amounts(photo, points):
    after, truths = photo, {}
    for name, share in {"eye_height": 0.1, "nose_width": -0.08, "chin_length": 0.12}.items():
        change = reshaping.reshape_face(name, share, photo.shape, points)
        after, truths[name] = change.apply(after), change.truth(name)
    assert amounts(photo, edits.jpeg(after, 95)) == pytest.approx(truths, rel=0.25)


def test_thinner_lips_are_not_a_longer_chin(thinner_lips):
    change, named = thinner_lips
    assert change.truth("chin_length") > 3
    assert [edit.name for edit in named] == ["lip_thickness"]


def test_a_larger_head_is_one_edit(photo, points):
    after = reshaping.reshape_face("head_size", 0.06, photo.shape, points).apply(photo)
    found = amounts(photo, after)
    assert found["head_size"] == pytest.approx(6, abs=1)
    assert found.keys() <= {"head_size", "neck_length"}


@pytest.mark.parametrize(("x", "y", "truth"), [(1, 1.06, {"figure_height": 6}), (0.94, 1, {"figure_width": -6})])
def test_an_uneven_resize_is_named_and_the_face_is_not(photo, marked, x, y, truth):
    found = amounts(photo, cv2.resize(photo, None, fx=x, fy=y, interpolation=cv2.INTER_CUBIC))
    assert {name: found[name] for name in found.keys() - {"shoulder_width", "bust_width"}} == pytest.approx(
        truth, abs=0.7
    )


def test_a_graded_and_compressed_copy_names_nothing(photo, marked):
    after = edits.jpeg(edits.resize(edits.expose(photo[9:, :-12], np.array([1.3, 1.15, 0.9])), 0.8), 75)
    named = name_edits(measure(photo, after))
    assert not named.found
    assert named.size == 0
    assert len(named.amounts) > 15


def test_a_turned_head_names_nothing(photo, points):
    assert amounts(photo, edits.warp(photo, reshaping.turn_head(photo.shape, points, 3, 0.02))) == {}


def test_skin_is_judged_beyond_the_whole_photos_change(photo, marked):
    after = edits.smooth(recoloured(photo, marked.face, [0.9, 1, 1]), marked.face, 1)
    found = amounts(photo, edits.expose(after, 0.8), regions=marked)
    assert found["skin_lightness"] == pytest.approx(-10, abs=2)
    assert found["skin_texture"] < -20


def test_lipstick_and_whitened_teeth_are_named(photo, marked):
    lips = fill(marked.landmarks[mesh.LIPS], photo.shape)
    teeth = fill(marked.landmarks[[78, 81, 13, 311, 308, 402, 14, 178]], photo.shape)
    after = recoloured(recoloured(photo, lips & ~teeth, [1, 1.5, 1.5]), teeth, [1.08, 0.4, 0.4])
    found = amounts(photo, after, regions=marked)
    assert found["lip_colour"] > 25
    assert found["teeth_lightness"] > 4
    assert found["teeth_colour"] < -30


def test_paler_lips_are_read_at_their_true_strength(photo, marked):
    lips = cv2.dilate(fill(marked.landmarks[mesh.LIPS], photo.shape).astype(np.uint8), np.ones((3, 3)))
    found = amounts(photo, recoloured(photo, lips, [1, 0.75, 0.75]), regions=marked)
    assert found["lip_colour"] == pytest.approx(-25, abs=2)


def test_smoothing_is_read_at_its_true_strength(photo, marked):
    blurred = cv2.GaussianBlur(photo, (0, 0), 0.004 * marked.scale)
    cheeks = fill(marked.landmarks[[117, 101, 205, 187]], photo.shape)
    greys = (image.mean(axis=2) for image in (photo, blurred))
    old, new = (abs(grey - cv2.GaussianBlur(grey, (0, 0), 0.01 * marked.scale))[cheeks].mean() for grey in greys)
    found = amounts(photo, edits.blend(photo, blurred, marked.face), regions=marked)
    assert found["skin_texture"] == pytest.approx(100 * (new / old - 1), rel=0.15)


def test_raised_contrast_on_a_small_face_is_no_change_of_skin(photo, marked):
    small = edits.resize(photo, 0.4)
    named = name_edits(measure(small, edits.to_uint8(small - 18 * np.sin(small / 255 * 2 * np.pi))))
    assert not named.found
    assert abs(named.amounts["skin_lightness"]) < 1


def test_floors_rise_on_a_small_noisy_face(photo, thinner_lips):
    small = edits.resize(photo, 0.45)
    floors = name_edits(measure(small, edits.jpeg(small, 70))).floors
    assert floors["eye_height"] > 2 * thinner_lips[1].floors["eye_height"]


def test_eyes_behind_dark_glasses_are_not_judged(photo, marked):
    glasses = fill(marked.landmarks[[70, 300, 346, 117]], photo.shape)
    covered = edits.blend(photo, photo // 8, glasses)
    named = name_edits(measure(covered, covered, regions=marked))
    assert named.unjudged["eye_width"] == "hidden"
    assert "mouth_width" in named.amounts


def test_every_name_is_judged_or_has_a_reason(thinner_lips):
    named = thinner_lips[1]
    assert sorted([*named.amounts, *named.unjudged]) == sorted(EDIT_NAMES)
    assert named.floors.keys() == named.amounts.keys()
    assert named.unjudged["leg_length"] == "not in the picture"


def test_without_a_person_nothing_is_judged(photo):
    named = name_edits(measure(photo[:128, :128], photo[:128, :128], regions="whole"))
    assert named.unjudged.keys() == set(EDIT_NAMES)
    assert named.sentence == "No edit could be judged."


def test_edits_survive_json(thinner_lips):
    named = thinner_lips[1]
    assert Edits.from_json(json.loads(json.dumps(named.to_json(), allow_nan=False))) == named


def test_the_sentence_gives_the_first_five_edits():
    edit = Edit("waist_width", -9, "waist 9% narrower", 1.5, 1.8, [])
    named = Edits(tuple(replace(edit, text=f"part {number}") for number in range(7)), {"waist_width": -9}, {}, {})
    assert named.sentence == "Part 0, part 1, part 2, part 3, part 4, and 2 more."
