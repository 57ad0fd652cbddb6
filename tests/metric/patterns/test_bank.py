import numpy as np
import pytest

from retouchlab_metric.patterns import LITERAL, RECOMMENDED, Band, FilterBank, Orientation
from retouchlab_metric.patterns.partitioning import standardise
from retouchlab_metric.patterns.selection import active_bands, amplitude_spectrum
from tests.metric.patterns import collages, oracle

Y, X = np.indices((128, 128))


def active(image, settings=RECOMMENDED):
    amplitude = amplitude_spectrum(standardise(image)[0], window=settings.window)
    return active_bands(amplitude, FilterBank(image.shape), settings)


def test_a_volume_has_the_papers_23_orientations_and_92_filters():
    bank = FilterBank((64, 64, 64))
    axes = np.array([orientation.vector(3) for orientation in bank.orientations])
    nearest = np.degrees(np.arccos(np.abs(axes @ axes.T - np.eye(23)).max(1)))
    assert len(bank.bands) == 92
    assert 28.9 < nearest.min() <= nearest.max() < 31.1


@pytest.mark.parametrize(("shape", "longest"), [((8, 500), 4), ((63, 64), 16), ((64, 64), 32), ((40, 99, 99), 16)])
def test_filters_longer_than_half_the_shortest_side_are_dropped(shape, longest):
    assert max(FilterBank(shape).wavelengths) == longest


def test_a_filter_is_one_sided_and_two_octaves_wide():
    (gain,) = FilterBank((64, 64)).gains([Band(8, Orientation(0))])
    assert gain[0, [0, 4, 8, 16, -8]] == pytest.approx([0, 0.5, 1, 0.5, 0], abs=1e-6)
    assert gain[8, 0] == pytest.approx(1.5e-3, rel=0.03)


@pytest.mark.parametrize("shape", [(65, 80), (16, 19, 24)])
def test_responses_agree_with_the_oracle(shape):
    image = np.random.default_rng(0).normal(128, 30, shape)
    bank = FilterBank(shape)
    np.testing.assert_allclose(list(bank.responses(image, bank.bands)), list(oracle.responses(image)), atol=1e-3)


@pytest.mark.parametrize("noise", [0, 5])
def test_two_gratings_activate_exactly_their_own_bands(noise):
    image = 30 * np.cos(2 * np.pi * X / 8) + 30 * np.cos(2 * np.pi * Y / 15)
    image += np.random.default_rng(0).normal(0, noise, X.shape)
    assert active(image) == [Band(8, Orientation(0)), Band(16, Orientation(90))]


def test_the_literal_median_erases_a_grating_of_whole_cycles():
    image = 30 * np.cos(2 * np.pi * X / 8) + np.random.default_rng(0).normal(0, 5, X.shape)
    assert active(image, LITERAL) == []


def test_a_literal_band_reaches_to_its_contour():
    image = 30 * np.cos(2 * np.pi * X / 11.3) + np.random.default_rng(0).normal(0, 5, X.shape)
    assert {Band(8, Orientation(0)), Band(16, Orientation(0))} <= set(active(image, LITERAL))


def test_strong_shading_does_not_hide_a_faint_grating():
    image = 100 * np.cos(2 * np.pi * Y / 256) + 0.3 * np.cos(2 * np.pi * X / 8)
    assert Band(8, Orientation(0)) in active(image)


def test_a_tiled_texture_is_not_taken_for_noise():
    assert len(active(np.tile(collages.photograph("gravel")[:64, :64], (4, 4)))) > 18
