import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retouchlab_metric.regression.solver import leave_out, solution
from retouchlab_metric.regression.solver.leave_out import predict_without
from retouchlab_metric.regression.solver.svr import fit_nu_svr
from tests.metric.regression.oracle import nu_svr, scaled
from tests.metric.regression.synthetic import awkward_arrays, simulated_arrays

COSTS = (0.25, 2, 16)


@pytest.fixture
def fits(monkeypatch):
    """Every call of `NuSVR` that the update makes."""
    calls = []
    monkeypatch.setattr(leave_out, "fit_nu_svr", lambda *arguments: calls.append(1) or fit_nu_svr(*arguments))
    return calls


def largest_difference(points, ratings, removed, gamma, costs=COSTS, every=1):
    fast = predict_without(points, ratings, removed, points, gamma, costs)[:, ::every]
    plain = [
        [nu_svr(cost, gamma, 1e-6).fit(points[~row], ratings[~row]).predict(points) for row in removed[::every]]
        for cost in costs
    ]
    return np.abs(fast - plain).max()


@pytest.mark.parametrize("gamma", [None, 0.01, 0.3, 4])
@pytest.mark.parametrize("kind", list(awkward_arrays(8)))
def test_the_update_alone_matches_refits(kind, gamma, fits):
    statistics, ratings = awkward_arrays(60)[kind]
    assert largest_difference(scaled(statistics), ratings, np.eye(60, dtype=bool), gamma, every=12) < 0.002
    assert len(fits) == 1


@pytest.mark.parametrize("size", [3, 15, 25])
def test_groups_leave_together(size):
    statistics, ratings = simulated_arrays(75)
    removed = np.arange(75) // size == np.arange(3)[:, None]
    assert largest_difference(scaled(statistics), ratings, removed, 0.3) < 0.002


def test_a_side_with_no_free_vector_takes_libsvms_midpoint():
    statistics, ratings = simulated_arrays(41)
    points = scaled(statistics[:, :1])
    svr = nu_svr(0.125, 0.01, 1e-6).fit(points[1:], ratings[1:])
    assert (np.abs(svr.dual_coef_) == 0.125).all()
    assert largest_difference(points, ratings, np.eye(41, dtype=bool), 0.01, [0.125], every=4) < 1e-5


def test_a_failed_update_is_caught_and_refitted(monkeypatch, fits):
    monkeypatch.setattr(solution, "follow_paths", lambda *arguments: None)
    statistics, ratings = simulated_arrays(20)
    assert largest_difference(scaled(statistics), ratings, np.eye(20, dtype=bool), 0.3, [1]) < 0.002
    assert len(fits) == 21


@given(count=st.integers(4, 30), levels=st.integers(1, 6), gamma=st.sampled_from([0.02, 0.5, 4]), seed=st.integers(0))
def test_coarse_data_match_refits(count, levels, gamma, seed):
    random = np.random.default_rng(seed)
    points, ratings = random.integers(-2, 3, (count, 2)) / 2, random.integers(0, levels, count).astype(float)
    assert largest_difference(points, ratings, np.eye(count, dtype=bool), gamma, every=7) < 0.005
