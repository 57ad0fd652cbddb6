from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from retouchlab_inputs.errors import InputError
from retouchlab_metric.patterns import LITERAL, MEASURES, RECOMMENDED, FilterBank, partition
from tests.metric.patterns import oracle, scenes

IMAGE, VOLUME = (128, 128), (64, 64, 64)
Y, X = np.indices(IMAGE)
GRATING, LINE = 30 * np.cos(2 * np.pi * X / 7.7), 90 * np.exp(-0.5 * (Y - 50) ** 2)


@pytest.mark.parametrize("seed", [500, 501])
@pytest.mark.parametrize("design", scenes.IN_BOTH)
def test_designed_images_are_solved(design, seed):
    canvas = scenes.draw(design, IMAGE, seed)
    assert scenes.is_solved(canvas, partition(canvas.image))


@pytest.mark.parametrize("design", [scenes.phase_change_and_ridge, scenes.three_gratings, scenes.noise_within_noise])
def test_designed_volumes_are_solved(design):
    canvas = scenes.draw(design, VOLUME, 501)
    assert scenes.is_solved(canvas, partition(canvas.image))


def test_the_verdict_refuses_merged_and_split_patterns():
    canvas = scenes.draw(scenes.two_ridges, IMAGE, 500)
    assert [scenes.is_solved(canvas, partition(canvas.image, count=n)) for n in (1, 2, 3)] == [False, True, False]


def test_echoes_are_left_out_of_the_patterns():
    canvas = scenes.draw(scenes.grating_and_ridge, VOLUME, 0)
    kept = partition(canvas.image, settings=replace(RECOMMENDED, drop_echoes=False))
    assert len(kept.patterns) > 2
    assert scenes.is_solved(canvas, partition(canvas.image))


def test_a_grating_is_no_echo_of_a_plane_that_is_stronger_where_they_cross():
    canvas = scenes.draw(scenes.tilted_grating_and_ridge, VOLUME, 101)
    assert scenes.is_solved(canvas, partition(canvas.image))


def test_patterns_look_like_what_was_drawn():
    patterns = partition(128 + GRATING + LINE).patterns
    likeness = np.corrcoef([image.ravel() for image in (GRATING, LINE, *(found.appearance for found in patterns))])
    assert likeness[0, 2] > 0.98
    assert likeness[1, 3] > 0.9


@pytest.mark.parametrize("settings", [RECOMMENDED, LITERAL])
def test_a_pattern_is_the_sum_of_its_bands_in_the_units_of_the_input(settings):
    image = (GRATING + LINE) / 1000
    responses = dict(zip(FilterBank(IMAGE).bands, oracle.responses(image), strict=True))
    patterns = partition(image, settings=settings).patterns
    assert len(patterns) >= 2
    for pattern in patterns:
        own = np.array([responses[band] for band in pattern.bands])
        np.testing.assert_allclose(pattern.energy, np.abs(own).sum(0), atol=1e-6)
        np.testing.assert_allclose(pattern.appearance, own.real.sum(0), atol=1e-6)


@pytest.mark.parametrize(("gain", "offset"), [(1 / 255, 0), (257, 0), (1e-9, 0), (1, 1e9), (-1, 0)])
def test_the_unit_of_intensity_does_not_matter(gain, offset):
    image = scenes.draw(scenes.patch_and_ridge, IMAGE, 501).image
    original, changed = partition(image), partition(gain * image + offset)
    assert [found.bands for found in changed.patterns] == [found.bands for found in original.patterns]


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_parts_two_patches_when_told_their_number(measure):
    canvas = scenes.draw(scenes.two_patches, IMAGE, 501)
    result = partition(canvas.image, count=2, settings=replace(RECOMMENDED, measure=measure))
    assert scenes.is_solved(canvas, result)


def test_asking_for_more_patterns_than_bands_says_so():
    result = partition(GRATING, count=3)
    assert len(result.patterns) == 1
    assert "only enough structure for 1" in result.notes[0]


@pytest.mark.parametrize("settings", [RECOMMENDED, LITERAL])
@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (np.full((50, 50), 0.1), "are the same"),
        (np.zeros((9, 9, 9), bool), "are the same"),
        (np.random.default_rng(0).normal(size=(200, 200)), "noise"),
    ],
)
def test_flat_images_and_noise_have_no_pattern(image, reason, settings):
    result = partition(image, settings=settings)
    assert result.patterns == []
    assert reason in result.notes[0]


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros(100), "2 axes"),
        (np.zeros((8, 8, 8, 8)), "2 axes"),
        (np.zeros((7, 100)), "at least 8"),
        (np.zeros((100, 100, 3)), "convert to grey"),
        (np.broadcast_to(0.0, (4000, 4000, 4000)), "over the limit"),
        (np.where((Y == 3) & (X == 5), np.nan, GRATING), r"first at \(3, 5\)"),
        (np.ma.masked_less(GRATING, 0), "missing"),
        (GRATING * 1j, "real numbers"),
    ],
)
def test_bad_arrays_name_their_cause(image, cause):
    with pytest.raises(InputError, match=cause):
        partition(image)


@pytest.mark.filterwarnings("error")
@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=3, min_side=8, max_side=17)), st.booleans())
def test_any_small_array_gives_finite_patterns_with_bands_of_their_own(image, literal):
    result = partition(image, settings=LITERAL if literal else RECOMMENDED)
    bands = [band for pattern in result.patterns for band in pattern.bands]
    assert len(bands) == len(set(bands))
    assert bool(bands) == bool(result.bands)
    assert all(np.isfinite(pattern.energy).all() for pattern in result.patterns)
