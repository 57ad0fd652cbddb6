"""Simulated ratings with a known truth, for trying out a design or checking a method."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

_CENTRE, _BIAS, _NOISE = 3.0, 0.3, (0.5, 0.9)


@dataclass(frozen=True, repr=False)
class Simulation:
    """Simulated ``ratings``, each item's ``true_means`` over all honest observers, and each observer's ``kinds``."""

    ratings: pd.DataFrame
    true_means: pd.Series
    kinds: pd.Series

    def __repr__(self) -> str:
        ratings, items, observers = map(len, (self.ratings, self.true_means, self.kinds))
        return f"<Simulation: {ratings:,} ratings of {items:,} items by {observers:,} observers>"


def simulate_ratings(
    items: int = 468, observers: int = 390, per_observer: int = 60, *, careless: int = 0, seed: int = 0
) -> Simulation:
    """The paper's design on a 1 to 5 scale: items deviate by 0.7, biases by 0.3, and noise by 0.5 to 0.9.

    The first ``careless`` observers answer, in turn, at random, with one value, and with the scale reversed.
    """
    rng = np.random.default_rng(seed)
    level = rng.normal(_CENTRE, 0.7, items)
    item = _assign(rng, items, observers, per_observer)
    bias, noise = rng.normal(0, _BIAS, (observers, 1)), rng.uniform(*_NOISE, (observers, 1))
    rating = np.clip(np.rint(level[item] + bias + noise * rng.normal(size=item.shape)), 1, 5)
    kinds = np.full(observers, "honest", dtype=object)
    kinds[:careless] = np.resize(["random", "constant", "reversed"], careless)
    rating[kinds == "random"] = rng.integers(1, 6, item.shape)[kinds == "random"]
    rating[kinds == "constant"] = rng.integers(1, 6, (observers, 1))[kinds == "constant"]
    rating[kinds == "reversed"] = 6 - rating[kinds == "reversed"]
    item_names = pd.Index([f"pair{number:04d}" for number in range(items)], name="item")
    names = pd.Index([f"sim{number:04d}" for number in range(observers)], name="observer")
    ratings = {"observer": names.repeat(per_observer), "item": item_names[item.ravel()], "rating": rating.ravel()}
    table = pd.DataFrame(ratings).assign(simulated=True)
    return Simulation(table, pd.Series(_true_means(level), item_names), pd.Series(kinds, names))


def _assign(rng: np.random.Generator, items: int, observers: int, per_observer: int) -> np.ndarray:
    """Give each observer the least-rated items, breaking ties at random."""
    counts = np.zeros(items)
    assigned = np.empty((observers, per_observer), dtype=int)
    for row in assigned:
        row[:] = np.argpartition(counts + rng.random(items), per_observer - 1)[:per_observer]
        counts[row] += 1
    return assigned


def _true_means(level: np.ndarray) -> np.ndarray:
    spreads = np.hypot(_BIAS, _NOISE[0] + (np.arange(20) + 0.5) / 20 * np.ptp(_NOISE))
    above = ndtr((level[:, None, None] - np.arange(1.5, 5)[:, None]) / spreads)
    return 1 + above.mean(axis=2).sum(axis=1)
