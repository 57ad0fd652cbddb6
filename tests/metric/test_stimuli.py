import io

import numpy as np
import pytest
from PIL import Image
from skimage import data
from skimage.registration import phase_cross_correlation

from retouchlab_metric.stimuli import prepare_stimuli
from tests.metric import edits


def decoded(stimuli):
    images = [Image.open(io.BytesIO(content)) for content in (stimuli.before, stimuli.after)]
    for image in images:
        assert image.size == (stimuli.width, stimuli.height)
        assert Image.MIME[image.format] == stimuli.media_type
        assert not {"exif", "icc_profile", "comment", "xmp"} & set(image.info)
    return [np.array(image.convert("L"), float) for image in images]


def test_a_crop_gives_two_identical_files(photo):
    stimuli = prepare_stimuli(photo, photo[30:-11, 7:-50], max_side=300)
    assert stimuli.before == stimuli.after
    assert (stimuli.height, stimuli.change, stimuli.aligned) == (300, 0, True)


@pytest.mark.parametrize("swap", [False, True])
def test_toggling_a_smaller_copy_shows_no_jump_and_no_change_of_sharpness(photo, swap):
    pair = photo, edits.resize(photo[20:-30, 15:-40], 0.6)
    before, after = decoded(prepare_stimuli(*(pair[::-1] if swap else pair), max_side=1000))
    assert abs(before.shape[0] - 240) <= 1
    assert abs(phase_cross_correlation(before, after, upsample_factor=50, normalization=None)[0]).max() <= 0.1
    assert np.diff(before).std() / np.diff(after).std() == pytest.approx(1, abs=0.02)


def test_a_turned_copy_shows_no_empty_corner(photo):
    before, after = decoded(prepare_stimuli(photo, edits.move(photo, degrees=4), max_side=200))
    assert abs(before - after).mean() < 2
    assert abs(before - after)[:: len(before) - 1, :: before.shape[1] - 1].max() < 30


def test_change_rises_with_the_edit(photo, regions):
    edited = [edits.narrow_face(photo, regions, share) for share in (0.01, 0.04, 0.1)]
    slight, medium, strong = (prepare_stimuli(photo, after, max_side=300).change for after in edited)
    assert 0 < slight < medium < strong


@pytest.mark.parametrize("other", [data.chelsea(), np.zeros((1, 1, 3), np.uint8), np.zeros((10, 500, 3), np.uint8)])
def test_a_pair_that_cannot_be_aligned_is_flagged_and_given_one_shape(photo, other):
    for pair in [(photo, other), (other, photo)]:
        stimuli = prepare_stimuli(*pair, max_side=300)
        decoded(stimuli)
        assert not stimuli.aligned
