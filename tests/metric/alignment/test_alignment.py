import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from retouchlab_inputs.errors import InputError
from retouchlab_inputs.images import read_image
from retouchlab_metric.alignment import CannotAlign, align
from retouchlab_metric.alignment.fitting import fit_similarity
from retouchlab_metric.alignment.grids import move, resample, shared_grid
from tests.metric import edits


def to_before(before, after):
    grid = align(before, after).grid
    return grid.to_before @ np.linalg.inv(grid.to_after)


def similarity(degrees, zoom, x, y):
    return np.vstack([cv2.getRotationMatrix2D((200, 200), degrees, zoom) + np.array([[0, 0, x], [0, 0, y]]), [0, 0, 1]])


def corners(shape):
    return np.array([[0, 0], [shape[1] - 1, 0], [0, shape[0] - 1], [shape[1] - 1, shape[0] - 1]])


@pytest.mark.parametrize(
    "parameters", [(0, 1, 2.5, -0.5), (3, 1, 0, 0), (-8, 1.4, 20, 10), (0, 0.6, 0, 0), (90, 1, 0, 0)]
)
def test_a_known_similarity_is_found(photo, parameters):
    truth = similarity(*parameters)
    after = cv2.warpAffine(photo, truth[:2], (380, 400), flags=cv2.INTER_LANCZOS4 | cv2.WARP_INVERSE_MAP)
    found = to_before(photo, edits.jpeg(edits.expose(after, 1.3)))
    assert abs(move(corners(after.shape), found) - move(corners(after.shape), truth)).max() < 0.3


def test_a_crop_is_found_exactly_either_way_round(photo):
    crop = photo[60:260, 111:300]
    assert np.array_equal(to_before(photo, crop)[:2], [[1, 0, 111], [0, 1, 60]])
    assert np.array_equal(align(crop, photo).grid.show(crop, photo)[1], crop)


@pytest.mark.parametrize("crop", [np.s_[:], np.s_[10:-20, 15:-5]])
def test_slimming_everything_is_not_taken_for_a_change_of_size(photo, crop):
    everything = np.ones(photo.shape[:2], bool)
    slim = edits.warp(photo, edits.narrowing(everything, 0.05, 1))[crop]
    assert np.array_equal(to_before(photo, slim)[:2, :2], np.eye(2))


def test_a_border_painted_over_one_photo_is_cut_off(photo):
    framed = photo.copy()
    framed[:20] = framed[:, -30:] = 255
    _, shown = align(photo, framed).grid.show(photo, framed)
    height, width = shown.shape[:2]
    assert 20 <= photo.shape[0] - height <= 24
    assert 30 <= photo.shape[1] - width <= 34


def test_a_heavily_blurred_copy_is_still_the_same_photo(photo):
    assert np.allclose(to_before(photo, cv2.GaussianBlur(photo, (0, 0), 5)), np.eye(3))


def test_other_photos_and_mirror_images_are_refused(photo):
    for other in (data.chelsea(), photo[:, ::-1], np.zeros_like(photo)):
        with pytest.raises(CannotAlign, match="not versions of one photo"):
            align(photo, other)


@pytest.mark.parametrize("zoom", [0.3, 0.08])
def test_two_sitters_in_one_studio_are_refused(shared, zoom):
    folder = shared / "images" / "portraits_london"
    first, second = (edits.resize(read_image(folder / name), zoom) for name in ("081_03.jpg", "086_03.jpg"))
    with pytest.raises(CannotAlign):
        align(first, second)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((64, 64), np.uint8), "uint8 RGB"),
        (np.zeros((64, 64, 3)), "uint8 RGB"),
        (np.zeros((20, 64, 3), np.uint8), "64 × 20 pixels"),
        (np.zeros((40, 900, 3), np.uint8), "900 × 40 pixels"),
    ],
)
def test_unusable_arrays_are_named(photo, image, cause):
    with pytest.raises(InputError, match=f"after image .*{cause}"):
        align(photo, image)


@given(st.floats(-180, 180), st.floats(0.5, 2), st.floats(-60, 60), st.floats(-60, 60))
def test_the_shared_grid_lies_inside_both_photos(degrees, zoom, x, y):
    grid = shared_grid(similarity(degrees, zoom, x, y), (400, 380), (390, 420))
    for matrix, size in [(grid.to_before, (380, 400)), (grid.to_after, (420, 390))]:
        points = move(corners(grid.shape), matrix)
        assert (points > -1).all()
        assert (points < size).all()
    assert grid.area > 100**2


@given(st.floats(-180, 180), st.floats(0.5, 2), st.integers(0, 100))
def test_the_fit_ignores_an_edited_half(degrees, zoom, seed):
    rng, truth = np.random.default_rng(seed), similarity(degrees, zoom, 7.3, -4.6)
    after = rng.uniform(0, 400, (200, 2))
    before = move(after, truth) + rng.normal(0, 0.03, after.shape)
    before[:100] += rng.normal(2, 5, (100, 2))
    assert abs(move(after, fit_similarity(after, before, pixel=1, unmoved=None)) - move(after, truth)).max() < 0.15


@pytest.mark.parametrize("parameters", [(0, 1, 0.3, 0.6), (0, 4.7, 900, 900), (10, 4.7, 900, 900), (180, 1.5, 0, 0)])
def test_resampling_puts_a_pattern_where_the_matrix_says(parameters):
    def waves(points):
        return 128 + 60 * np.sin(points[..., 0] / 20) + 60 * np.cos(points[..., 1] / 25)

    matrix = similarity(*parameters) @ similarity(0, 1, 150, 150)
    image = edits.to_uint8(waves(edits.offsets((1501, 1503), (0, 0))))
    expected = waves(move(edits.offsets((90, 100), (0, 0)), matrix))
    assert abs(resample(image, matrix, (90, 100)) - expected)[4:-4, 4:-4].max() < 2
