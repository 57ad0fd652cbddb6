import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from skimage import data

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_metric import STATISTICS, measure
from retouchlab_metric.alignment import align
from retouchlab_metric.regions import Part
from tests.metric import edits
from tests.metric.effects import BODY, FACE, FILTER, SSIM, effect, yardstick


@pytest.fixture(scope="module")
def reference(photo, regions):
    return yardstick(photo, regions)


def backdrop(photo):
    return cv2.resize(data.coffee(), photo.shape[1::-1])


def test_identical_images_give_no_change(photo, regions):
    measurement = measure(photo, photo, regions=regions)
    assert measurement.statistics == dict.fromkeys(STATISTICS, 0) | {"ssim_mean": 1}
    assert not measurement.total_flow().any()
    assert (measurement.absent, measurement.notes) == ((), ())


@pytest.mark.parametrize("name", edits.HARMLESS)
def test_harmless_edits_count_for_little(photo, regions, reference, name):
    after = edits.HARMLESS[name](photo)
    grid = align(photo, after).grid
    moved = regions.transformed(grid.to_after @ np.linalg.inv(grid.to_before), after.shape)
    assert (effect(photo, after, regions=moved).abs() < reference / 5).all()


def test_narrowing_the_face_is_measured_at_its_true_size_and_spares_the_body(photo, regions, reference):
    truth = edits.narrowing(regions.face, 0.05, 0.15 * regions.scale)
    measurement = measure(photo, edits.warp(photo, truth), regions=regions)
    assert edits.endpoint_error(measurement.total_flow(), truth, regions.face) < 0.1
    # Only the part of the motion that crosses features counts.
    moved = 100 * abs(truth[regions.face, 0]).mean() / regions.scale
    assert 0.5 * moved < measurement.statistics["face_warp_mean"] < moved
    assert measurement.statistics["body_warp_mean"] < 0.02 * moved
    assert 1 - measurement.statistics["ssim_mean"] < reference["ssim_mean"] / 10


def test_slimming_the_body_spares_the_face(photo, regions, reference):
    slight, strong = (effect(photo, edits.slim_body(photo, regions, share), regions=regions) for share in (0.02, 0.06))
    assert np.allclose(strong[BODY] / slight[BODY], 3.1, rtol=0.1)
    assert (strong.drop(BODY).abs() < reference.drop(BODY) / 10).all()


def test_texture_statistics_rise_with_smoothing_and_d_is_negative_for_sharpening(photo, regions):
    series = [effect(photo, edits.smooth_face(photo, regions, share), regions=regions) for share in (0.005, 0.02, 0.04)]
    assert (np.diff([np.zeros(4), *(each[SSIM + FILTER] for each in series)], axis=0) > 0).all()
    assert effect(photo, edits.sharpen_face(photo, regions, 1), regions=regions)["filter_mean"] < -0.5


def test_small_sharp_edits_of_the_features_are_followed(photo, regions):
    landmarks = {234: (135, 170), 454: (270, 170), 33: (158, 150), 133: (184, 152), 263: (248, 156), 362: (222, 155)}
    landmarks |= {61: (172, 213), 291: (232, 216), 1: (201, 190)}
    mesh = np.array([landmarks.get(index, (0, 0)) for index in range(468)], float)
    truth = edits.reshape_features(photo.shape, mesh, np.random.default_rng(0))
    found = measure(photo, edits.warp(photo, truth), regions=regions).total_flow()
    assert edits.endpoint_error(found, truth, np.linalg.norm(truth, axis=-1) > 1) < 0.35


def test_twice_the_resolution_or_dim_light_changes_little(photo, regions):
    after = edits.slim_body(edits.narrow_face(edits.smooth_face(photo, regions), regions), regions)
    plain = effect(photo, after, regions=regions)
    for change in (lambda image: edits.resize(image, 2), lambda image: image // 2):
        assert np.allclose(effect(change(photo), change(after), regions=regions), plain, rtol=0.1)


@pytest.mark.parametrize("new", [backdrop, np.zeros_like, lambda photo: np.full_like(photo, 255)])
def test_a_replaced_background_does_not_count(photo, regions, reference, new):
    after = edits.blend(new(photo), photo, regions.person, feather=1)
    assert (effect(photo, after, regions=regions).abs() < reference / 5).all()


def test_a_plain_backdrop_still_places_the_outline_of_a_featureless_figure(photo, regions):
    before = edits.blend(np.full_like(photo, (200, 60, 0)), photo * regions.face[..., None], regions.person, 1)
    truth = edits.narrowing(regions.person, 0.1, 60)
    moved = replace(regions, labels=edits.warp(regions.person.astype(np.uint8), truth).clip(0, 1) * regions.labels)
    measurement = measure(before, edits.warp(before, truth), regions=moved)
    assert measurement.notes == ()
    assert measurement.statistics["body_warp_mean"] > 5


def test_another_person_at_the_same_backdrop_is_refused(photo, regions):
    with pytest.raises(InputError, match=r"the person does not.*--same-photo"):
        measure(photo, edits.blend(photo, backdrop(photo), regions.person), regions=regions)


@pytest.mark.parametrize("turns", [1, 2])
def test_a_lost_orientation_hides_no_slight_blur(photo, regions, turns):
    after = cv2.GaussianBlur(photo, (0, 0), 0.6)
    turned = measure(np.rot90(photo, turns), after, regions=regions).statistics
    assert turned == pytest.approx(measure(photo, after, regions=regions).statistics, abs=1e-3)


def test_the_total_flow_includes_the_alignment(photo, regions):
    local = edits.liquify(regions.face, 4, np.random.default_rng(0))
    matrix = cv2.getRotationMatrix2D((200, 200), 3, 0.8)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    after, pushed = (
        cv2.warpAffine(each, matrix, (420, 440), flags=flags) for each in (edits.warp(photo, local), local)
    )
    grid = edits.offsets(after.shape, (0, 0))
    truth = cv2.transform(grid, matrix) + pushed - grid
    found = measure(photo, after, regions="whole").total_flow()
    assert edits.endpoint_error(found, truth, np.s_[20:-20, 20:-20]) < 0.1


@pytest.mark.parametrize(("absent", "zero", "measured"), [("face", FACE, BODY), ("body", BODY, FACE)])
def test_a_part_that_does_not_show_counts_as_unchanged(photo, regions, absent, zero, measured):
    labels = np.where(regions.face == (absent == "body"), regions.labels, Part.BACKGROUND).astype(np.uint8)
    after = edits.smooth(edits.warp(photo, edits.narrowing(regions.person, 0.03, 20)), regions.person, 1.5)
    measurement = measure(photo, after, regions=replace(regions, labels=labels))
    assert measurement.absent == (absent,)
    assert f"No {absent} shows" in measurement.notes[0]
    assert all(measurement.statistics[name] == 0 for name in zero)
    assert all(measurement.statistics[name] > 0.2 for name in [*measured, "filter_mean"])


def test_a_person_outside_the_shared_view_is_refused(photo, regions):
    face_only = replace(regions, labels=regions.face.astype(np.uint8))
    with pytest.raises(InputError, match="outside the part"):
        measure(photo[300:], photo, regions=face_only)


@pytest.mark.parametrize("shape", [(32, 32), (33, 600), (120, 45)])
def test_small_and_blank_stimuli_are_measured_whole(shape):
    texture = cv2.resize(data.chelsea(), shape[::-1], interpolation=cv2.INTER_AREA)
    for image in (texture, np.zeros_like(texture)):
        change = effect(image, edits.expose(image, np.array([0.8, 1, 1.2])), regions="whole")
        assert (change.abs() < 0.2).all()


@pytest.mark.parametrize(
    ("name", "points", "indices", "reach"),
    [
        pytest.param("face064e", "landmarks", [13], 0.35, id="shrink mouth"),
        pytest.param("pro047e", "pose", [11, 12], 1.2, id="broaden shoulders"),
    ],
)
def test_real_edits_show_where_their_labels_say(shared, name, points, indices, reach):
    folder = shared / "images" / "retouch_pairs"
    found = measure(*(read_image(folder / f"mirror_{name}_{side}.jpg") for side in ("before", "after")))
    moved = np.argwhere(np.linalg.norm(found.flow, axis=-1) > 3)[:, ::-1]
    distances = np.linalg.norm(moved[:, None] - getattr(found.regions, points)[indices], axis=-1).min(axis=1)
    assert len(moved) > 1000
    assert distances.max() < reach * found.regions.scale


def test_importing_the_package_leaves_numba_alone():
    code = "import sys, retouchlab_metric.stimuli; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
