import numpy as np
import pandas as pd
import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regression import RatedPairs, train
from retouchlab_metric.regression import learning_curve as curves
from retouchlab_metric.regression.folds import Folds
from retouchlab_metric.regression.solver.svr import FittedSVR, Grid
from retouchlab_metric.regression.subsets import search_subsets
from tests.metric.regression.oracle import nu_svr, scaled
from tests.metric.regression.synthetic import SMALL_GRID, simulated_arrays


def test_subsets_find_the_statistics_that_matter_with_the_r_of_plain_loops():
    statistics = np.random.default_rng(0).uniform(size=(30, 4))
    ratings = 3 * statistics[:, 2] + 1.5 * statistics[:, 0]
    table = search_subsets(statistics, "abcd", ratings, np.arange(30))
    best = table.drop_duplicates("size")
    assert (len(table), best["statistics"].tolist()[:2]) == (15, ["c", "a c"])
    points, svr = scaled(statistics[:, [2]]), nu_svr(best["cost"].iloc[0], best["gamma"].iloc[0], 1e-6)
    plain = [svr.fit(points[~row], ratings[~row]).predict(points[row])[0] for row in np.eye(30, dtype=bool)]
    assert best["pearson"].iloc[0] == pytest.approx(np.corrcoef(plain, ratings)[0, 1], abs=1e-3)


@pytest.mark.parametrize(("waves", "verdict"), [(0.3, "would add little"), (5, "would probably help")])
def test_the_learning_curve_tells_an_easy_task_from_a_hard_one(waves, verdict):
    statistics = np.random.default_rng(0).uniform(-1, 1, (120, 2))
    ratings = np.sin(waves * (statistics + 0.3)).sum(axis=1) ** (1 if waves < 1 else 2)
    pairs = RatedPairs.of(pd.DataFrame(statistics, columns=["a", "b"]), ratings)
    curve = train(pairs, ["a", "b"], grid=Grid((4,), (0.1 if waves < 1 else 4,))).curve
    assert curve.sizes == (15, 30, 60, 119)
    assert verdict in curve.verdict


def test_no_rating_helps_to_choose_the_setting_that_predicts_it_on_the_curve(monkeypatch):
    statistics, ratings = simulated_arrays(40)
    tuned, overlaps = [], []
    choose, predict = curves.choose_setting, FittedSVR.predict
    monkeypatch.setattr(curves, "choose_setting", lambda rows, *rest: tuned.append(rows) or choose(rows, *rest))
    monkeypatch.setattr(
        FittedSVR, "predict", lambda svr, rows: overlaps.append(np.isin(rows, tuned[-1]).sum()) or predict(svr, rows)
    )
    curves.learning_curve(statistics, ratings, Folds.plan(40), ratings, SMALL_GRID)
    assert overlaps == [0] * 12


@pytest.mark.parametrize(
    ("features", "cause"), [("bogus", "must be"), ([], "must be"), ([*"abcdefghijk"], "at most 10")]
)
def test_an_impossible_choice_of_statistics_is_refused_before_any_work(features, cause):
    with pytest.raises(InputError, match=cause):
        train(None, features, subsets=True)
