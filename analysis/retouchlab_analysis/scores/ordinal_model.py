"""Scores on a scale of a few answers, by an ordinal probit model with a class for careless observers.

An observer perceives bias + gain × item + noise, and answers by where that falls among shared cut points c. For an
item at level θ and an observer of type t = (bias b, gain g, noise s), answer a has the chance

    P(a | θ, t) = (1 − λ) [Φ((cₐ − b − gθ) / s) − Φ((cₐ₋₁ − b − gθ) / s)] + λ · share of a among all answers

where λ allows for slips. The cut points are the normal quantiles of the answers' shares. Further types ignore the
item: they click at random, or always give one answer.

Levels and types each lie on a grid, so P is one table. Mean-field variational Bayes alternates between beliefs qᵢ
about each item's level and rⱼ about each observer's type, and each round is a few matrix products:

    log rⱼ(t) = log prior(t) + Σᵢ Σ_θ qᵢ(θ) log P(yᵢⱼ | θ, t) + constant
    log qᵢ(θ) = log prior(θ) + Σⱼ Σₜ rⱼ(t) log P(yᵢⱼ | θ, t) + constant

The prior of types is refitted to the panel in each round. An item's score is the expected answer, averaged over qᵢ
and over the careful types.

For the model: McCullagh (1980), Journal of the Royal Statistical Society B 42, 109–142. For the method: Blei,
Kucukelbir and McAuliffe (2017), Journal of the American Statistical Association 112, 859–877.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri, softmax

from retouchlab_analysis.ratings.design import Design
from retouchlab_analysis.scores.model_fit import OUTLYING_ITEMS, OUTLYING_SPREAD, ModelFit, rough_variances

MAX_LEVELS = 11
MAX_OBSERVERS = 20_000

_TYPES = np.array(list(product(np.linspace(-3, 3, 19), np.linspace(-2, 2, 5), np.linspace(-2, 2, 5))))
"""Bias, gain and log noise, each in deviations of its prior."""
_GAIN_SPREAD, _NOISE_SPREAD = 0.3, 0.28
_LAPSES = 0.002  # Anyone may slip, so no single answer can weigh without limit.
_RANDOM, _CONSTANT = 0.03, 0.002  # Prior shares of those who click at random, and who always give one answer.
_PRIOR_OBSERVERS = 40
_PANEL_WEIGHT = 0.75  # Scores average over the panel's own types with this weight, and over the smooth prior's.
_ROUNDS = 10
_AT_ONCE = 1000  # Ratings, to keep memory small.


@dataclass(frozen=True)
class _Grid:
    """The items' log prior and first beliefs (item × level), and the chance of each answer (answer × level × type)."""

    log_prior: np.ndarray
    beliefs: np.ndarray
    chances: np.ndarray


def fit_ordinal(design: Design) -> ModelFit:
    """Alternate between beliefs about items and about observers, learning how types are spread."""
    answers, answer = np.unique(design.values, return_inverse=True)
    item, observer = design.items.codes, design.observers.codes
    grid = _grid(design, answer)
    log_chances = _with_careless(grid.chances)
    shape = (len(design.observers) * len(answers), len(design.items))
    given = sparse.csr_array((np.ones(len(answer)), (observer * len(answers) + answer, item)), shape=shape)

    levels, usual = grid.beliefs, np.append(_RANDOM, np.full(len(answers), _CONSTANT))
    prior, careless = _type_prior(np.zeros(len(_TYPES))), usual
    types = np.empty((len(design.observers), log_chances.shape[1]))  # Filled in place: this is the peak of memory.
    for _ in range(_ROUNDS):
        np.matmul((given @ levels).reshape(len(types), -1), log_chances, out=types)
        types += np.log(np.append(prior * (1 - careless.sum()), careless))
        types = _normalised(types)
        panel = types[:, : len(_TYPES)].sum(axis=0)
        prior, careless = _type_prior(panel), (types[:, len(_TYPES) :].sum(axis=0) + 5 * usual) / (len(types) + 5)
        levels = _normalised(given.T @ (types @ log_chances.T).reshape(shape[0], -1) + grid.log_prior)

    expected = np.tensordot(answers, grid.chances, axes=1)
    population = _PANEL_WEIGHT * panel / panel.sum() + (1 - _PANEL_WEIGHT) * prior
    curve = expected @ population
    score = levels @ curve
    careful = types[:, : len(_TYPES)].sum(axis=1)
    own_curves = types[:, : len(_TYPES)] @ expected.T / careful[:, None]
    noise = np.tensordot(answers**2, grid.chances, axes=1) - expected**2
    between = ((expected - curve[:, None]) ** 2 + noise / design.observers.harmonic_count) @ population
    parts = (slice(start, start + _AT_ONCE) for start in range(0, len(answer), _AT_ONCE))
    fitted = np.concatenate([np.vecdot(levels[item[part]], own_curves[observer[part]]) for part in parts])
    return ModelFit(score, np.maximum(levels @ curve**2 - score**2, 0), levels @ between, fitted, careful)


def _normalised(weights: np.ndarray) -> np.ndarray:
    """Turn rows of log weights into probabilities, none so small as to be subnormal, which would slow every product."""
    weights -= weights.max(axis=1, keepdims=True)
    np.exp(np.maximum(weights, -100, out=weights), out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _grid(design: Design, answer: np.ndarray) -> _Grid:
    """Scale both grids to the ratings, on a latent scale whose total variance is 1."""
    shares = np.bincount(answer) / len(answer)
    cuts = ndtri(np.cumsum(shares)[:-1])
    latent = (-np.diff(np.exp(-(cuts**2) / 2) / np.sqrt(2 * np.pi), prepend=0, append=0) / shares)[answer]
    item, observer, means = rough_variances(
        design, latent / latent.var()
    )  # Coarse answers attenuate by their variance.
    item, observer = np.clip(item, 0.005, 0.95), np.clip(observer, 0.01, 0.95)
    noise = max(1 - item - observer, 0.04)

    # Steps about as fine as an item can be known, widening into tails that reach past the outermost cut point.
    reach = 4 * np.arcsinh(max(4, (np.abs(cuts).max() + 1.5) / np.sqrt(item)) / 4)
    information = design.items.counts * item / noise
    steps = np.linspace(-reach, reach, int(np.clip(1.5 * reach * np.sqrt(information.max()), 41, 121)))
    level = 4 * np.sinh(steps / 4)
    outlying = np.log(OUTLYING_ITEMS / OUTLYING_SPREAD) - (level / OUTLYING_SPREAD) ** 2 / 2
    log_prior = np.logaddexp(-(level**2) / 2, outlying) + np.log(np.cosh(steps / 4))
    observed = (means - means.mean()) / np.sqrt(item)
    beliefs = _normalised(log_prior - information[:, None] * (level - observed[:, None]) ** 2 / 2)

    bias, gain = np.sqrt(observer) * _TYPES[:, 0], np.sqrt(item) * (1 + _GAIN_SPREAD * _TYPES[:, 1])
    spread = np.sqrt(noise) * np.exp(_NOISE_SPREAD * _TYPES[:, 2] - _NOISE_SPREAD**2)
    below = ndtr((cuts[:, None, None] - bias - gain * level[:, None]) / spread)
    return _Grid(
        log_prior,
        beliefs,
        np.diff(below, axis=0, prepend=0, append=1) * (1 - _LAPSES) + _LAPSES * shares[:, None, None],
    )


def _with_careless(chances: np.ndarray) -> np.ndarray:
    """Log chances as (answer and level) × type, with more types that ignore the item: random, and each constant."""
    answers, levels, _ = chances.shape
    careless = np.column_stack([np.full(answers, 1 / answers), 0.98 * np.eye(answers) + 0.02 / answers])
    every = np.concatenate([chances, np.repeat(careless[:, None], levels, axis=1)], axis=2)
    return np.log(every).reshape(answers * levels, -1)


def _type_prior(panel: np.ndarray) -> np.ndarray:
    """A normal distribution over types, fitted to the panel and to imagined standard observers."""
    total = panel.sum() + _PRIOR_OBSERVERS
    offsets = _TYPES - panel @ _TYPES / total
    covariance = ((offsets.T * panel) @ offsets + _PRIOR_OBSERVERS * np.eye(3)) / total
    return softmax(np.maximum(-np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1) / 2, -100))
