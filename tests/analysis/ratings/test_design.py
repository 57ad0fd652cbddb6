import numpy as np
import pytest

from retouchlab_analysis import simulate_ratings
from retouchlab_analysis.ratings.design import Design


def test_least_squares_residuals_match_a_dense_fit():
    design = Design.of(simulate_ratings(20, 15, 5).ratings)
    effects = np.hstack([np.eye(len(factor))[factor.codes] for factor in (design.items, design.observers)])
    fitted = effects @ np.linalg.lstsq(effects, design.values)[0]
    assert design.residuals(design.values) == pytest.approx(design.values - fitted, abs=1e-7)
