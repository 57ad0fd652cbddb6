"""What the two models of observers share."""

from dataclasses import dataclass

import numpy as np

from retouchlab_analysis.ratings.design import Design, Factor

OUTLYING_ITEMS, OUTLYING_SPREAD = 0.005, 4.0
"""The prior lets this share of items spread this many times wider, so that a lone extreme one is not shrunk away."""


@dataclass(frozen=True)
class ModelFit:
    """Per item, the expected rating over observers, its variance, and how much observers' own expectations vary."""

    score: np.ndarray
    variance: np.ndarray
    between_observers: np.ndarray
    fitted: np.ndarray
    """Per rating, what the model expects of that observer on that item."""
    careful: np.ndarray
    """Per observer, the probability that their answers depend on the item."""


def rough_variances(design: Design, values: np.ndarray) -> tuple[float, float, np.ndarray]:
    """Quick moment estimates of the variance between items and between observers, and each item's level."""
    items, observers = design.items, design.observers
    offsets = values - items.mean(values)[items.codes]
    observer = _between(observers, offsets)
    biases = observers.mean(offsets)
    unbiased = values - (biases * min(observer / (biases.var() + 1e-12), 1))[observers.codes]
    return _between(items, unbiased), observer, items.mean(unbiased)


def _between(factor: Factor, values: np.ndarray) -> float:
    """Never below its own standard error: a variance that chance put at zero would flatten every score."""
    within = np.sum(factor.centre(values) ** 2) / max(len(values) - len(factor), 1)
    noise = within / factor.harmonic_count
    return float(max(factor.mean(values).var(ddof=1) - noise, noise * np.sqrt(2 / len(factor))))
