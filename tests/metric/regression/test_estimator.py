import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from retouchlab_metric.regression.estimator import RetouchRegressor
from retouchlab_metric.regression.scoring import predict
from tests.metric.regression.oracle import refit
from tests.metric.regression.synthetic import simulated_arrays


def test_it_passes_scikit_learns_checks():
    results = check_estimator(RetouchRegressor(costs=(1, 4), gammas=(0.1,)), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_is_the_model_that_train_saves_and_that_nu_svr_fits(training):
    statistics = training.pairs.statistics
    regressor = RetouchRegressor().fit(statistics, training.pairs.ratings)
    saved = predict(training.model, statistics)["rating"].to_numpy()
    assert np.clip(regressor.predict(statistics), 1, 5) == pytest.approx(saved)
    fresh, _ = simulated_arrays(20, seed=1)
    joined, ratings = np.vstack([statistics, fresh]), np.r_[training.pairs.ratings, np.zeros(20)]
    plain = refit(joined, ratings, np.arange(100) >= 80, regressor.C_, regressor.gamma_)
    assert regressor.svr_.predict(fresh) == pytest.approx(plain, abs=0.002)
