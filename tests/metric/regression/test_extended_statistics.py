import cv2
import numpy as np
import pytest
from skimage import data

from retouchlab_metric import measure
from retouchlab_metric.pair.extended import baseline_statistics, extended_statistics
from retouchlab_metric.regions import find_regions, models_available
from retouchlab_metric.regions.mesh import LEFT_EYE, LIPS, RIGHT_EYE
from retouchlab_metric.regression.features import BASELINES, FEATURE_SETS, unedited
from tests.metric import edits

pytestmark = pytest.mark.skipif(not models_available(), reason="the region models have not been fetched")

PORTRAIT = np.ascontiguousarray(data.astronaut()[:300, 80:380])


@pytest.fixture(scope="module")
def regions():
    return find_regions(PORTRAIT)


@pytest.fixture(scope="module")
def statistics_of(regions):
    def statistics_of(after):
        measurement = measure(PORTRAIT, after, regions=regions)
        return measurement.statistics | baseline_statistics(measurement) | extended_statistics(measurement)

    return statistics_of


def painted(centre, radius, colour):
    spot = cv2.circle(np.zeros(PORTRAIT.shape[:2], np.uint8), np.int32(centre).tolist(), round(radius), 1, -1)
    return edits.blend(PORTRAIT, PORTRAIT + np.float32(colour), spot, 1)


def test_identical_photos_give_the_unedited_value_of_every_statistic(statistics_of):
    names = [*FEATURE_SETS["extended"], *(name for baseline in BASELINES.values() for name in baseline)]
    assert statistics_of(PORTRAIT) == pytest.approx(dict(zip(names, unedited(names), strict=True)), abs=0.02)


def test_the_mean_squared_error_of_a_known_brightening(statistics_of):
    brighter = edits.to_uint8(PORTRAIT + 5.0)
    assert statistics_of(brighter)["mean_squared_error"] == pytest.approx((5 / 255) ** 2, rel=0.05)


def test_make_up_counts_by_where_it_is_and_more_than_white_balance(statistics_of, regions):
    lips, radius, red = regions.landmarks[LIPS].mean(axis=0), 0.15 * regions.scale, (40, -25, 0)
    lipstick = statistics_of(painted(lips, radius, red))
    on_the_suit = statistics_of(painted(lips + np.array([-50, 110]), radius, red))
    warmer = statistics_of(edits.expose(PORTRAIT, np.array([1.1, 1, 0.9])))
    assert lipstick["colour_change"] > max(warmer["colour_change"], on_the_suit["colour_change"])
    assert lipstick["eyes_mouth_change"] > 5 * on_the_suit["eyes_mouth_change"]


def test_added_content_counts_more_than_smoothing_or_compression(statistics_of, regions):
    patched = PORTRAIT.copy()
    patched[125:165, 120:170] = data.brick()[:40, :50, None] * 1.2
    harmless = edits.jpeg(edits.smooth(PORTRAIT, regions.face, 1))
    assert statistics_of(patched)["content_change"] > 2 * statistics_of(harmless)["content_change"]


def test_moving_the_eyes_unevenly_changes_symmetry_and_setting_them_wider_does_not(statistics_of, regions):
    left, right = (
        edits.bump(PORTRAIT.shape, regions.landmarks[eye].mean(axis=0), 0.13 * regions.scale)
        for eye in (LEFT_EYE, RIGHT_EYE)
    )
    lopsided = statistics_of(edits.warp(PORTRAIT, (left - right) * [0, 2.5]))
    wide_set = statistics_of(edits.warp(PORTRAIT, (left - right) * [2.5, 0]))
    assert lopsided["symmetry_change"] > 3 * wide_set["symmetry_change"]
    assert wide_set["eyes_mouth_warp"] == pytest.approx(100 * 2.5 / regions.scale * 32 / 52 * 0.75, rel=0.3)
