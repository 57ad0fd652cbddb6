import numpy as np
import pandas as pd
import pytest

from retouchlab_analysis import analyze, simulate_ratings


def test_drift_and_toggling_are_recovered():
    rng = np.random.default_rng(0)
    ratings = simulate_ratings(100, 150, 40).ratings.sample(frac=1, random_state=0)
    ratings = ratings.assign(
        trial=ratings.groupby("observer").cumcount(), toggles=2 ** rng.integers(0, 4, len(ratings))
    )
    effects = analyze(ratings.eval("rating = rating + 0.5 * trial / 39 - 0.1 * log(toggles) / log(2)")).effects
    for name, true in {"drift": 0.5, "toggling": -0.1, "drift_in_error": 0}.items():
        assert effects.loc[name, "value"] == pytest.approx(
            true, abs=effects.loc[name, "high"] - effects.loc[name, "low"]
        )
    assert effects.loc["drift", "high"] - effects.loc["drift", "low"] < 0.15


def test_drift_cannot_be_told_from_a_fixed_order():
    ratings = simulate_ratings(20, 8, 20).ratings
    analysis = analyze(ratings.assign(trial=pd.factorize(ratings["item"])[0]))
    assert analysis.effects.empty
    assert "no effect of its own" in analysis.unavailable["drift"]
