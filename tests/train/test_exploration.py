from dataclasses import replace

import numpy as np
import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regression import train
from retouchlab_metric.regression.learning_curve import learning_curve
from retouchlab_metric.regression.subsets import search_subsets
from retouchlab_metric.regression.svr import Setting
from tests.train.oracle import nu_svr, scaled


def test_subsets_find_the_statistics_that_matter_with_the_r_of_plain_loops():
    statistics = np.random.default_rng(0).uniform(size=(30, 4))
    ratings = 3 * statistics[:, 2] + 1.5 * statistics[:, 0]
    table = search_subsets(statistics, "abcd", ratings, np.arange(30))
    best = table.drop_duplicates("size")
    assert (len(table), best["statistics"].tolist()[:2]) == (15, ["c", "a c"])
    points, svr = scaled(statistics[:, [2]]), nu_svr(best["cost"].iloc[0], best["gamma"].iloc[0], 1e-6)
    plain = [svr.fit(points[~row], ratings[~row]).predict(points[row])[0] for row in np.eye(30, dtype=bool)]
    assert best["pearson"].iloc[0] == pytest.approx(np.corrcoef(plain, ratings)[0, 1], abs=1e-3)


@pytest.mark.parametrize(("waves", "verdict"), [(0.3, "would add little"), (3, "would probably help")])
def test_the_learning_curve_tells_an_easy_task_from_a_hard_one(waves, verdict):
    statistics = np.random.default_rng(0).uniform(-1, 1, (120, 2))
    ratings = np.sin(waves * (statistics + 0.3)).sum(axis=1) ** (1 if waves < 1 else 2)
    curve = learning_curve(statistics, ratings, np.arange(120), Setting(4, 0.1 if waves < 1 else 4))
    assert curve.sizes == (12, 24, 48, 96)
    assert verdict in curve.verdict
    assert "would probably help" not in replace(curve, has_skill=False).verdict


@pytest.mark.parametrize(
    ("features", "cause"), [("bogus", "must be"), ([], "must be"), ([*"abcdefghijk"], "at most 10")]
)
def test_an_impossible_choice_of_statistics_is_refused_before_any_work(features, cause):
    with pytest.raises(InputError, match=cause):
        train(None, features, subsets=True)
