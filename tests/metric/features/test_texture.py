import numpy as np
import pytest
from scipy import ndimage
from skimage.metrics import structural_similarity

from retouchlab_metric.alignment.grids import luminance
from retouchlab_metric.features.filters import filter_map, fit_filters, frequency_drop
from retouchlab_metric.features.similarity import plain_similarity_map, similarity_map
from retouchlab_metric.features.statistics import projected_warp

NOISE = np.random.default_rng(0).random((64, 64), np.float32)
EVERYWHERE = np.ones(NOISE.shape, bool)


def gaussian(sigma):
    return ndimage.gaussian_filter(np.pad([[1.0]], 4), sigma, mode="constant")


def test_similarity_is_scikit_images_once_brightness_is_left_out(photo):
    before = luminance(photo)
    after = 0.1 + 0.8 * ndimage.gaussian_filter(before, 1)
    # A huge K1 makes the brightness term 1.
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 1, "K1": 1e4, "full": True}
    expected = structural_similarity(before.astype(float), after.astype(float), **options)[1]
    assert abs(similarity_map(before, after) - expected)[5:-5, 5:-5].max() < 2e-3


@pytest.mark.parametrize("kernel", [gaussian(1), 2 * gaussian(0) - gaussian(0.8)])
def test_a_known_filter_is_recovered(kernel):
    filters = fit_filters(NOISE, ndimage.convolve(NOISE, kernel, mode="mirror") + 0.2, EVERYWHERE)
    assert abs(filters - kernel).max() < 0.005


def test_a_shift_pulls_the_filter_towards_symmetry():
    fitted = fit_filters(NOISE, np.roll(NOISE, 1, axis=1), EVERYWHERE)[4, 4]
    assert 0.05 < fitted[4, 5] < fitted[4, 3] < 0.95


def test_the_drop_in_frequency_follows_theory_for_white_noise():
    windows = np.random.default_rng(1).random((300, 24, 24), np.float32)
    frequencies = np.arange(1, 13) / 24
    response = np.exp(-2 * (np.pi * frequencies) ** 2)  # Of a Gaussian with σ = 1. Rings grow with their radius.
    expected = np.average(frequencies, weights=frequencies) - np.average(frequencies, weights=frequencies * response)
    assert frequency_drop(np.tile(gaussian(1), (300, 1, 1)), windows).mean() == pytest.approx(expected, rel=0.08)


def test_the_filter_map_shows_where_blurring_and_sharpening_were_done():
    blurred = ndimage.gaussian_filter(NOISE, 1)
    before = np.tile(blurred, 3)
    softer = ndimage.gaussian_filter(blurred, 1)
    drop = filter_map(before, np.hstack([softer, blurred, 2 * blurred - softer]), np.tile(EVERYWHERE, 3))
    assert drop[:, :48].min() > 0.005
    assert abs(drop[:, 80:112]).max() < 1e-6
    assert drop[:, 144:].max() < -0.002


def test_only_motion_across_features_counts_whatever_their_contrast():
    stripes = np.tile(np.sin(np.arange(64, dtype=np.float32) / 3), (64, 1))
    across, along = (np.broadcast_to(np.float32(motion), (64, 64, 2)) for motion in ([2, 0], [0, 2]))
    for contrast in (0.05, 0.5):
        assert projected_warp([across], contrast * stripes, EVERYWHERE, 50).mean() == pytest.approx(4, rel=0.001)
        assert projected_warp([along], contrast * stripes, EVERYWHERE, 50).max() < 1e-4


def test_the_plain_similarity_is_scikit_images():
    before = NOISE
    after = 0.8 * ndimage.gaussian_filter(before, 1)
    options = {"data_range": 1, "gaussian_weights": True, "use_sample_covariance": False, "full": True}
    assert np.allclose(
        plain_similarity_map(before, after), structural_similarity(before, after, **options)[1], atol=1e-3
    )
