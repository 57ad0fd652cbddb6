import cv2
import numpy as np
import pytest

from retouchlab.reports.measurement.texture import draw_texture_change
from retouchlab.reports.style import new_figure
from retouchlab_metric import measure
from retouchlab_metric.patterns.texture import compare_textures, texture_change
from tests.metric.patterns.collages import photograph

GREY = photograph("gravel")[:160, :180] / np.float32(255)
EVERYWHERE = np.ones(GREY.shape, bool)
Y, X = np.indices(GREY.shape)
PHOTO = np.dstack([photograph("gravel")[:200, :200]] * 3)


@pytest.mark.parametrize("image", [GREY, np.zeros_like(GREY), np.full_like(GREY, 0.3)])
def test_identical_images_show_no_change(image):
    change = compare_textures(image, image, EVERYWHERE)
    assert list(change.summary.values()) == [0] * 8
    assert "less than 10%" in change.sentence


def test_halving_the_contrast_halves_every_band_evenly():
    change = compare_textures(GREY, (GREY + 0.5) / 2, EVERYWHERE)
    np.testing.assert_allclose(change.gain, -1, atol=0.05)  # The floor under faint energy takes a little off.
    np.testing.assert_allclose(change.correlation, 1, atol=1e-4)


@pytest.mark.parametrize(("row", "wavelength"), list(enumerate([4, 8, 16, 32])))
def test_removed_lines_show_in_their_own_band(row, wavelength):
    noise = np.random.default_rng(0).normal(0.5, 0.002, GREY.shape)
    change = compare_textures(noise + 0.002 * np.cos(2 * np.pi * Y / wavelength), noise, EVERYWHERE)
    assert np.unravel_index(change.gain.argmin(), change.gain.shape) == (row, change.azimuths.index(90))


def test_a_replaced_texture_keeps_its_amount_but_is_dissimilar():
    change = compare_textures(GREY, GREY[::-1, ::-1], EVERYWHERE)
    assert np.abs(change.gain).max() < 0.05
    assert change.dissimilarity.mean() == pytest.approx(0.0858, abs=0.015)


def test_nothing_outside_the_region_counts():
    disc = np.hypot(Y - 80, X - 90) < 50
    assert not compare_textures(GREY, np.where(disc, GREY, 1), disc).gain.any()


def test_a_region_of_one_pixel_gives_numbers():
    assert np.isfinite(list(compare_textures(GREY, GREY**2, (Y == 8) & (X == 8)).summary.values())).all()


def test_blur_removes_fine_texture_first_and_sharpening_adds_it():
    blurred = cv2.GaussianBlur(PHOTO, (0, 0), 1)
    removed = texture_change(measure(PHOTO, blurred, regions="whole"))
    added = texture_change(measure(blurred, PHOTO, regions="whole"))
    assert (np.diff(removed.gain.mean(1)) > 0).all()
    assert removed.sentence.startswith("Texture removed at the scale of pores (-")
    assert added.sentence.startswith("Texture added at the scale of pores (+")


def test_exposure_and_a_shift_are_no_change_of_texture():
    change = texture_change(measure(PHOTO, (0.7 * PHOTO[5:, 9:]).astype(np.uint8), regions="whole"))
    assert np.abs(change.gain).max() < 0.05


def test_the_panel_has_a_bar_for_each_scale():
    _, axes = new_figure()
    draw_texture_change(axes, compare_textures(GREY, (GREY + 0.5) / 2, EVERYWHERE))
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([-0.5] * 4, abs=0.02)
