from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_metric.regions import NoPersonFound, Part, find_regions, mesh, whole_regions
from tests.metric.edits import expose, jpeg


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize(
    ("x", "y", "part"),
    [
        (224, 125, Part.FACE),  # The nose.
        (226, 78, Part.FACE),  # The forehead.
        (225, 35, Part.HAIR),
        (200, 380, Part.TORSO),
        (50, 350, Part.OTHER),  # A sleeve.
        (40, 80, Part.BACKGROUND),  # The flag.
        (410, 130, Part.BACKGROUND),  # The shuttle.
    ],
)
def test_the_astronauts_parts_are_where_one_sees_them(found, x, y, part):
    assert found.labels[y, x] == part


def test_body_weights_are_the_papers_and_keep_clear_of_the_face(found):
    weights = found.body_weights
    assert (weights[35, 225], weights[380, 200], weights[350, 50], weights[80, 40]) == (0.5, 2, 1, 0)
    assert not weights[cv2.dilate(found.face.astype(np.uint8), np.ones((15, 15))) > 0].any()


def test_a_whole_image_is_both_face_and_body():
    regions = whole_regions((30, 40, 3))
    assert regions.face.all()
    assert (regions.body_weights == 1).all()


@pytest.mark.parametrize(
    ("edit", "matrix"),
    [
        (jpeg, np.eye(2, 3)),
        (lambda image: expose(image, 0.6), np.eye(2, 3)),
        (lambda image: image[10:470, 30:450], [[1, 0, -30], [0, 1, -10]]),
        (lambda image: cv2.resize(image, None, fx=5, fy=5), [[5, 0, 2], [0, 5, 2]]),
        (np.rot90, [[0, 1, 0], [-1, 0, 511]]),
    ],
    ids=["jpeg", "exposure", "crop", "enlarged", "on its side"],
)
def test_regions_follow_harmless_edits(astronaut, found, edit, matrix):
    again = find_regions(edit(astronaut))
    expected = found.transformed(np.array(matrix), again.shape)
    assert overlap(again.face, expected.face) > 0.92
    assert overlap(again.person, expected.person) > 0.8
    assert again.scale == pytest.approx(expected.scale, rel=0.03)
    assert abs(again.landmarks - expected.landmarks).mean() < 0.02 * expected.scale


def test_a_small_face_is_found(astronaut, found):
    wide = np.pad(cv2.resize(astronaut, (256, 256)), ((300, 700), (1200, 400), (0, 0)), constant_values=128)
    nose = find_regions(wide).landmarks[mesh.NOSE_TIP]
    assert nose == pytest.approx(found.landmarks[mesh.NOSE_TIP] / 2 + [1200, 300], abs=3)


def test_a_face_that_overflows_the_frame_has_next_to_no_body(astronaut):
    regions = find_regions(cv2.resize(astronaut[85:160, 190:260], None, fx=4, fy=4))
    assert regions.face.mean() > 0.9
    assert regions.body.mean() < 0.01


def test_the_most_prominent_person_is_chosen(couple):
    regions = find_regions(couple)
    assert (len(regions.people), regions.chosen) == (2, 2)
    assert regions.person[:, :380].mean() < 0.01


def test_another_person_can_be_chosen(couple):
    regions = find_regions(couple, person=1)
    assert regions.face[125, 224]
    assert regions.person[:, 480:].mean() < 0.01
    with pytest.raises(InputError, match="no person 3: 2 were found"):
        find_regions(couple, person=3)


@pytest.mark.parametrize(
    "image", [data.chelsea(), data.coffee(), np.zeros((1, 1, 3), np.uint8)], ids=["cat", "cup", "dot"]
)
def test_no_person_is_refused_with_the_way_out(models, image):
    with pytest.raises(NoPersonFound, match=r"--regions whole.*mask"):
        find_regions(image)


def test_an_array_of_another_kind_is_refused(astronaut):
    with pytest.raises(InputError, match="uint8"):
        find_regions(astronaut / 255)


def test_threads_get_their_own_results(astronaut, found):
    with ThreadPoolExecutor(3) as pool:
        first, _, last = pool.map(find_regions, [astronaut, astronaut[::-1], astronaut])
    assert np.array_equal(first.labels, found.labels)
    assert np.array_equal(last.labels, found.labels)


def test_neighbours_shoulders_make_no_further_person(models, shared):
    sitters = [read_image(shared / f"images/portraits_london/{number}_03.jpg") for number in ("001", "004", "007")]
    row = np.hstack([cv2.resize(each, (500, 500), interpolation=cv2.INTER_AREA) for each in sitters])
    assert len(find_regions(row).people) == 3


def test_a_person_seen_from_behind_has_a_head_but_no_face(models, shared):
    regions = find_regions(read_image(shared / "images/retouch_pairs/fashion02_after.jpg"))
    front = find_regions(read_image(shared / "images/retouch_pairs/fashion01_after.jpg"))
    assert regions.landmarks is None
    assert not regions.face.any()
    assert regions.hair.any()
    assert regions.scale == pytest.approx(front.scale, rel=0.25)


@pytest.mark.parametrize("top", [0, 165], ids=["whole", "cropped at the shoulders"])
def test_the_silhouette_matches_published_labels(models, shared, top):
    photo = shared / "images/body_masks/0007.jpg"
    truth = np.array(Image.open(photo.with_suffix(".png")))[top:] > 0
    assert overlap(find_regions(read_image(photo)[top:]).person, truth) > 0.85


def test_hair_below_the_shoulders_is_hair(models, shared):
    photo = shared / "images/body_masks/0024.jpg"
    regions, hair = find_regions(read_image(photo)), np.array(Image.open(photo.with_suffix(".png"))) == 19
    hair[: int(regions.landmarks[mesh.CHIN, 1])] = False
    assert regions.hair[hair].mean() > 0.85


def test_a_shirt_below_long_hair_is_not_hair_in_a_close_up(shared):
    photo = read_image(shared / "images" / "portraits_london" / "129_03.jpg")
    shirt = photo.min(axis=-1) > 215
    shirt[: len(photo) * 5 // 6] = False
    assert find_regions(photo).hair[shirt].mean() < 0.05
