import numpy as np
import pytest

from retouchlab_metric.patterns.clustering import complete_link, count_by_index, cut, davies_bouldin


def on_a_line(*places):
    return np.abs(np.subtract.outer(places, places)).astype(float)


def test_the_index_matches_a_sum_by_hand():
    # The longest edges are 2 and 1, and the mean distance between members is 10.5 - 4 / 3.
    assert davies_bouldin(on_a_line(0, 1, 3, 10, 11), np.array([0, 0, 0, 1, 1])) == pytest.approx(3 / (10.5 - 4 / 3))


def test_the_repair_gives_a_lone_band_the_largest_spread():
    distances, labels = on_a_line(0, 0, 2, 10), np.array([0, 0, 0, 1])
    assert davies_bouldin(distances, labels) == pytest.approx(2 / (28 / 3))
    assert davies_bouldin(distances, labels, repaired=True) == pytest.approx(4 / (28 / 3))


def test_the_repaired_index_finds_groups_that_the_literal_one_splits():
    distances = on_a_line(0, 0.01, 1, 2.1, 20, 21, 22.2, 40, 41.3)
    tree = complete_link(distances)
    assert cut(tree, count_by_index(tree, distances, repaired=True)).tolist() == [0, 0, 0, 0, 1, 1, 1, 2, 2]
    assert count_by_index(tree, distances, repaired=False) == 8


def test_clusters_are_as_far_apart_as_their_most_distant_members():
    assert cut(complete_link(on_a_line(0, 2, 4.1, 6.5)), 2).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("places", [(0,), (0, 1)])
def test_too_few_bands_for_the_index_stay_apart(places):
    distances = on_a_line(*places)
    assert count_by_index(complete_link(distances), distances, repaired=True) == len(places)
