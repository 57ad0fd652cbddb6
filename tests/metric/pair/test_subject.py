"""Whom `measure` takes in a photo of several people. In `couple`, number 1 has the smaller face."""

import cv2
import numpy as np
import pandas as pd
import pytest

from retouchlab_metric import measure
from retouchlab_metric.batch import measure_pairs
from retouchlab_metric.regions import find_regions
from retouchlab_metric.regions.mesh import LIPS
from tests.metric import edits


@pytest.fixture(scope="module")
def smaller(couple):
    return find_regions(couple, person=1)


def lipstick(photo, regions):
    lips = cv2.fillPoly(np.zeros(regions.shape, np.uint8), [regions.landmarks[LIPS].astype(np.int32)], 1)
    return edits.blend(photo, edits.expose(photo, np.array([0.9, 0.2, 0.4])), lips)


@pytest.mark.parametrize("edit", [edits.narrow_face, edits.slim_body, edits.smooth_face, lipstick])
def test_the_retouched_person_is_measured_though_another_is_more_prominent(couple, smaller, edit):
    after = edits.jpeg(edit(couple, smaller)[6:, :-10])
    assert measure(couple, after).source_regions.chosen == 1


def test_with_nobody_retouched_the_most_prominent_is_measured(couple):
    measurement = measure(couple, edits.jpeg(edits.expose(couple, np.array([1.3, 1.2, 1])), 70))
    assert measurement.source_regions.chosen == 2
    assert "none is clearly retouched" in measurement.notes[0]
    assert not any("was changed" in note for note in measurement.notes)


def test_the_changes_of_those_not_measured_are_reported(couple, smaller):
    after = edits.narrow_face(edits.narrow_face(couple, smaller, 0.08), find_regions(couple, person=2), 0.03)
    default, asked = measure(couple, after), measure(couple, after, person=2)
    assert default.others == {2: asked.statistics}
    assert asked.others == {1: default.statistics}
    assert (
        f"Person 1 was changed, but is not the one measured: face_warp_mean {default.statistics['face_warp_mean']:.3f}"
        in asked.notes[1]
    )


def test_a_batch_says_who_was_measured_also_from_the_cache(couple, smaller, save):
    pairs = pd.DataFrame(
        {"item": ["a"], "before": save("b.png", couple), "after": save("a.png", edits.narrow_face(couple, smaller))}
    )
    fresh, cached = measure_pairs(pairs), measure_pairs(pairs)
    assert fresh.statistics.loc["a", "face_warp_mean"] > 0.5
    assert fresh.others["a"][2]["face_warp_mean"] < 0.05
    assert (cached.n_cached, cached.person, cached.others, cached.notes) == (1, {"a": 1}, fresh.others, fresh.notes)


@pytest.mark.parametrize(
    ("edit", "chosen"), [(edits.narrow_face, 2), (lambda photo, _: cv2.GaussianBlur(photo, (0, 0), 1.5), 1)]
)
def test_a_bystander_is_measured_if_retouched_and_not_if_merely_out_of_focus(couple, astronaut, edit, chosen):
    large, small = edits.resize(couple[:, 400:], 1.5), edits.resize(astronaut, 0.6)
    before, after = (
        np.hstack([large, np.pad(each, ((len(large) - len(each), 0), (0, 0), (0, 0)))])
        for each in (small, edit(small, find_regions(small)))
    )
    assert len(find_regions(before).people) == 1
    assert measure(before, after).source_regions.chosen == chosen
