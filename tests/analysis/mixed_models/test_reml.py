"""The sparse solver, against the textbook's dense formulas and against closed forms."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import sparse, stats

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.mixed_models import layout
from retouchlab_analysis.mixed_models.inference import Inference
from retouchlab_analysis.mixed_models.model import Model, Term
from retouchlab_analysis.mixed_models.reml import evaluate, fit_reml


def term(*groups, covariate=None):
    return Term(np.unique(np.column_stack(groups), axis=0, return_inverse=True)[1], covariate)


def random_model(seed, observers, items, conditions, size):
    rng = np.random.default_rng(seed)
    observer, item, amount = rng.integers(observers, size=size), rng.integers(items, size=size), rng.normal(size=size)
    condition = term(item % conditions).codes
    terms = [term(observer), term(item), term(observer, condition), term(observer, covariate=amount)]
    values = rng.normal(size=size)
    for each in terms:
        effects = rng.normal(0, rng.choice([0, 0.3, 2]), each.size)[each.codes]
        values += effects if each.covariate is None else effects * amount
    return Model(values, sparse.csr_array(np.column_stack([np.eye(condition.max() + 1)[condition], amount])), terms)


def dense(model, ratios):
    """The REML deviance, the coefficients and their covariance over the residual variance."""
    design, fixed = model.design.toarray(), model.fixed.toarray()
    random = design[:, : model.n_random]
    covariance = np.eye(len(design)) + random * np.repeat(ratios, model.sizes) @ random.T
    whitened = np.linalg.solve(covariance, np.column_stack([fixed, model.values]))
    information = fixed.T @ whitened[:, :-1]
    coefficients = np.linalg.solve(information, fixed.T @ whitened[:, -1])
    squares = model.values @ (whitened[:, -1] - whitened[:, :-1] @ coefficients)
    deviance = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1] + model.df * np.log(squares)
    return deviance, coefficients, np.linalg.inv(information)


@pytest.mark.parametrize(
    ("observers", "items", "conditions"),
    [(6, 9, 3), (150, 12, 2), (5, 200, 2), (40, 240, 6), (130, 130, 1)],
    ids=["small", "many observers", "many items", "a block for each condition", "sparse"],
)
def test_every_arrangement_gives_the_dense_deviance_and_gradient(observers, items, conditions):
    model, ratios = random_model(0, observers, items, conditions, 500), np.array([0.5, 1.5, 0.2, 0.05])
    found = evaluate(model, layout.Layout.of(model), ratios)
    deviance, coefficients, covariance = dense(model, ratios)
    slopes = [(dense(model, ratios + step)[0] - dense(model, ratios - step)[0]) / 2e-5 for step in 1e-5 * np.eye(4)]
    assert found.deviance == pytest.approx(deviance, abs=1e-3)
    assert found.traces - found.explained == pytest.approx(slopes, rel=1e-4, abs=1e-3)
    assert found.coefficients == pytest.approx(coefficients)
    assert found.unscaled_covariance == pytest.approx(covariance)


@given(st.integers(0, 10_000), st.integers(2, 12), st.integers(4, 12), st.integers(40, 90))
def test_no_nearby_variances_fit_better(seed, observers, items, size):
    model = random_model(seed, observers, items, 2, size)
    assume(not model.redundant_terms())
    ratios = fit_reml(model).ratios
    steps = np.diag(0.01 * ratios + 1e-3)
    nearby = [dense(model, np.maximum(ratios + step, 0))[0] for step in [*steps, *-steps]]
    assert dense(model, ratios)[0] <= min(nearby) + 1e-5


def test_balanced_pairs_give_the_paired_t_test():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(15, 2)) + rng.normal(0, 2, (15, 1))
    model = Model(values.ravel(), sparse.csr_array(np.tile(np.eye(2), (15, 1))), [Term(np.arange(30) // 2)])
    inference, paired = Inference.of(fit_reml(model)), stats.ttest_rel(*values.T)
    assert inference.test(np.array([[1, -1]])) == pytest.approx((paired.statistic**2, 1, 14, paired.pvalue), rel=1e-4)
    exact = inference.variances[-1] * 14 / stats.chi2.ppf([0.975, 0.025], 14)
    assert [limits[-1] for limits in inference.variance_intervals()] == pytest.approx(exact, rel=1e-4)


def test_terms_that_repeat_the_residual_another_term_or_the_fixed_effects_are_found():
    rows = np.arange(24)
    terms = [Term(rows // 4), Term(rows), Term(5 - rows // 4), Term(rows % 2), Term(rows % 4)]
    model = Model(np.sin(rows), sparse.csr_array(np.eye(2)[rows % 2]), terms)
    assert model.redundant_terms() == {1: False, 2: False, 3: True}


def test_too_large_a_border_is_refused(monkeypatch):
    monkeypatch.setattr(layout, "MAX_LEVELS", 20)
    with pytest.raises(NotEstimable, match="limited to 20"):
        fit_reml(random_model(0, 40, 40, 2, 500))


@pytest.mark.parametrize("noise", [1, 0.1, 0.02])
def test_degrees_of_freedom_are_those_of_the_mean_squares_however_faint_the_noise(noise):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 1, 2)) + rng.normal(size=(40, 1, 1)) + rng.normal(size=(30, 2))
    values += rng.normal(0, noise, values.shape)
    observer, item, tool = np.indices(values.shape).reshape(3, -1)
    terms = [term(observer), term(item, tool), term(observer, tool)]
    inference = Inference.of(fit_reml(Model(values.ravel(), sparse.csr_array(np.eye(2)[tool]), terms)))
    of_observers, of_items = values.mean(axis=1), values.mean(axis=0)
    left = values - of_observers[:, None] - of_items + of_items.mean(axis=0)
    df = np.array([39, 58, 39 * 58])
    squares = np.array([15 * 40 * np.diff(of_observers).var(), 40 * 30 * of_items.var(axis=0).sum(), -np.sum(left**2)])
    expected = np.sum(squares / df) ** 2 / np.sum((squares / df) ** 2 / df)
    assert inference.test(np.array([[1, -1]]))[2] == pytest.approx(expected, rel=1e-3)
