from dataclasses import replace

import numpy as np
import pytest
import skimage.data

from retouchlab_metric.patterns import RECOMMENDED, FilterBank, partition
from tests.metric.patterns.collages import PAIRS, TEXTURES, collage, judge, photograph, piece


@pytest.mark.parametrize(("layout", "shape"), [("halves", (128, 128)), ("disc", (200, 230)), ("quadrants", (256, 192))])
@pytest.mark.parametrize("names", PAIRS)
def test_a_collage_gives_a_pattern_for_each_texture(names, layout, shape):
    image, truth = collage(names, layout, shape, 500)
    one_each, accuracy = judge(partition(image), truth)
    assert one_each
    assert accuracy > 0.9


def test_three_textures_are_counted():
    truth = np.indices((200, 300))[1] // 100
    result = partition(np.choose(truth, [piece(name, truth.shape, np.random.default_rng(1)) for name in TEXTURES]))
    assert len(result.patterns) == 3
    assert judge(result, truth)[1] > 0.9


@pytest.mark.parametrize("name", ["grass", "gravel"])
def test_one_texture_is_one_pattern(name):
    assert len(partition(photograph(name)[200:456, :256]).patterns) == 1


def test_a_wall_is_taken_apart_into_its_long_and_short_joints():
    result = partition(photograph("brick")[:256, 128:384])
    azimuths = [{band.orientation.azimuth for band in pattern.bands} for pattern in result.patterns]
    assert result.kind == "bands"
    assert [(0 in found, 90 in found) for found in azimuths] == [(True, False), (False, True)]


def test_a_photograph_of_objects_is_partitioned_by_bands():
    assert partition(skimage.data.camera()[::2, ::2]).kind == "bands"


def test_textures_share_out_all_the_energy_and_bands():
    image, _ = collage(("grass", "gravel"), "halves", (128, 128), 500)
    result = partition(image)
    total = FilterBank(image.shape).energy_maps(image, result.bands).sum(0)
    np.testing.assert_allclose(sum(pattern.energy for pattern in result.patterns), total, rtol=1e-3)
    assert sum(len(pattern.bands) for pattern in result.patterns) == len(result.bands)
    np.testing.assert_array_equal(result.strongest(), result.patterns[1].energy > result.patterns[0].energy)


def test_the_user_can_set_the_count_or_ask_for_bands():
    image, _ = collage(("brick", "grass"), "halves", (128, 128), 500)
    assert [len(partition(image, count=count).patterns) for count in (1, 3)] == [1, 3]
    assert partition(image, settings=replace(RECOMMENDED, textures=False)).kind == "bands"
