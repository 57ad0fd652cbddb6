"""Scores on a fine scale, by a linear model with each observer's own bias, gain and noise.

On standardised ratings, observer j gives item i

    yᵢⱼ = bⱼ + gⱼθᵢ + eᵢⱼ,    eᵢⱼ ~ N(0, sⱼ),    bⱼ ~ N(0, B),    gⱼ ~ N(1, G)

The item's level θᵢ has a normal prior, with a small share of much wider spread. Mean-field variational Bayes keeps a
mean and a variance v for each unknown, and updates them in turn. Sums run over the ratings that exist:

    1 / v(bⱼ) = nⱼ / sⱼ + 1 / B                      bⱼ = v(bⱼ) Σᵢ (yᵢⱼ − gⱼθᵢ) / sⱼ
    1 / v(gⱼ) = Σᵢ E[θᵢ²] / sⱼ + 1 / G               gⱼ = v(gⱼ) (Σᵢ (yᵢⱼ − bⱼ) θᵢ / sⱼ + 1 / G)
    1 / v(θᵢ) = Σⱼ E[gⱼ²] / sⱼ + pᵢ                  θᵢ = v(θᵢ) (Σⱼ (yᵢⱼ − bⱼ) gⱼ / sⱼ + pᵢ mean(θ))

Here pᵢ is the prior's precision. Each sⱼ is the observer's expected squared residual, shrunk towards the panel's.
B and G are learnt from the panel. Biases are held to a mean of 0 and gains to a mean of 1, which fixes θ's scale.

For the method: Blei, Kucukelbir and McAuliffe (2017), Journal of the American Statistical Association 112, 859–877.
"""

import numpy as np
from scipy.special import expit

from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.scores.model_fit import OUTLYING_ITEMS, OUTLYING_SPREAD, ModelFit, rough_variances

_PRIOR_RATINGS = 6
_ROUNDS = 40
_FLOOR = 1e-10


def fit_linear(design: Design) -> ModelFit:
    """Variational Bayes, with every prior's variance learnt from the ratings."""
    items, observers = design.items, design.observers
    item, observer = items.codes, observers.codes
    centre, spread = design.values.mean(), design.values.std()
    values = (design.values - centre) / spread
    item_prior, bias_prior, level = rough_variances(design, values)
    level_variance, gain, gain_prior = np.zeros(len(items)), np.ones(len(observers)), 0.05
    noise = np.full(len(observers), items.centre(values).var() + _FLOOR)
    for _ in range(_ROUNDS):
        bias_variance = 1 / (observers.counts / noise + 1 / (bias_prior + _FLOOR))
        bias = observers.sum(values - gain[observer] * level[item]) / noise * bias_variance
        bias -= bias.mean()
        unbiased, centred = values - bias[observer], level - level.mean()
        gain_variance = 1 / (observers.sum((level**2 + level_variance)[item]) / noise + 1 / gain_prior)
        gain = (observers.sum(unbiased * level[item]) / noise + 1 / gain_prior) * gain_variance
        gain += 1 - gain.mean()
        fit_variance = (
            (gain**2)[observer] * level_variance[item]
            + bias_variance[observer]
            + gain_variance[observer] * level[item] ** 2
        )
        squares = observers.sum((unbiased - gain[observer] * level[item]) ** 2 + fit_variance)
        pooled = squares.sum() / len(values)
        noise = (squares + _PRIOR_RATINGS * pooled) / (observers.counts + _PRIOR_RATINGS) + _FLOOR

        prior_precision = _prior_precision(centred, item_prior + _FLOOR)
        level_variance = 1 / (items.sum(((gain**2 + gain_variance) / noise)[observer]) + prior_precision)
        level = (items.sum((gain / noise)[observer] * unbiased) + prior_precision * level.mean()) * level_variance
        bias_prior, gain_prior = np.mean(bias**2 + bias_variance), np.mean((gain - 1) ** 2 + gain_variance)
    return ModelFit(
        score=centre + spread * level,
        variance=spread**2 * level_variance,
        between_observers=spread**2 * (bias_prior + gain_prior * level**2 + pooled / observers.harmonic_count),
        fitted=centre + spread * (bias[observer] + gain[observer] * level[item]),
        careful=np.ones(len(observers)),
    )


def _prior_precision(centred: np.ndarray, variance: float) -> np.ndarray:
    """How hard the prior pulls each item to the middle: less where it is likely to be an outlying one."""
    relief = 1 - OUTLYING_SPREAD**-2
    outlying = expit(np.log(OUTLYING_ITEMS / OUTLYING_SPREAD) + relief * centred**2 / (2 * variance))
    return (1 - relief * outlying) / variance
