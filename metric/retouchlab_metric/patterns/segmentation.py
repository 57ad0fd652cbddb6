"""Dividing an image among its textures, from their traits alone.

The traits that change little between neighbouring cells, but much over the image, are the ones that tell textures
apart (slow feature analysis). Clustering on them gives a first division, which Fisher's discriminant sharpens.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import linalg, ndimage
from scipy.cluster import vq

POOLING = 2  # The deviation, in cells, of the Gaussian over which evidence is gathered.
MOST_TEXTURES = 5  # That are found without being told their number.
# Halving a bell curve separates its parts by 2.7 deviations, and halving an even slope by 3.5. Textures do better.
MIN_SEPARATION = 4
MIN_THICKNESS = POOLING  # A thinner region is a line within a texture.
BLUR_THICKNESS = 2.5 * POOLING  # Of three or more regions, a thinner one may be the blur between two others.

_ROUNDS = 10
_RIDGE = 1e-6  # Keeps covariances invertible when a trait is constant.


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Textures, in cells.

    Attributes:
        scores: For each texture, a map of its log-likelihood, up to a term that all share.
        separation: The distance between the two most alike textures, in deviations within them.
        thickness: The least ratio of a texture's area to the length of its border.
    """

    scores: np.ndarray
    separation: float
    thickness: float


def count_textures(traits: np.ndarray) -> int:
    """The largest number of textures for which each is distinct from the others, and fills a region."""
    for count in range(MOST_TEXTURES, 1, -1):
        found = segment(traits, count)
        if found.separation > MIN_SEPARATION and found.thickness > (MIN_THICKNESS if count == 2 else BLUR_THICKNESS):
            return count
    return 1


def segment(traits: np.ndarray, count: int) -> Segmentation:
    """Divide a stack of trait maps among `count` textures; fewer if the traits do not take that many values."""
    grid = traits.shape[1:]
    traits = traits - traits.mean((1, 2), keepdims=True, dtype=float)
    local = pool(traits, POOLING / 2)
    pooled = pool(traits, POOLING).reshape(len(traits), -1)
    labels = _first_division(local, pooled, count)
    for _ in range(_ROUNDS):
        scores = _discriminants(local.reshape(pooled.shape), pooled, labels)
        refined = scores.argmax(0)
        if (refined == labels).all() or len(np.unique(refined)) < len(scores):
            break
        labels = refined
    return Segmentation(scores.reshape(-1, *grid), _separation(scores, labels), _thickness(labels.reshape(grid)))


def pool(maps: np.ndarray, sigma: float = POOLING) -> np.ndarray:
    """Smooth each of a stack of maps."""
    return ndimage.gaussian_filter(maps, sigma, axes=(1, 2))


def _first_division(local: np.ndarray, pooled: np.ndarray, count: int) -> np.ndarray:
    steps = [local[:, POOLING:] - local[:, :-POOLING], local[:, :, POOLING:] - local[:, :, :-POOLING]]
    nearby = _covariance(np.hstack([step.reshape(len(local), -1) for step in steps]))
    _, directions = linalg.eigh(_covariance(pooled), nearby)
    slowest = pooled.T @ directions[:, ::-1][:, : max(1, count - 1)]
    sample = slowest[:: max(1, len(slowest) // 1000)]
    centres, _ = vq.kmeans(sample, min(count, len(sample)), iter=5, thresh=1e-3, rng=0)
    return np.unique(vq.vq(slowest, centres)[0], return_inverse=True)[1]


def _discriminants(local: np.ndarray, pooled: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Fitted to nearly raw cells, which are many and do not straddle borders, and applied to pooled ones."""
    members = np.unique(labels)[:, None] == labels
    means = members @ local.T / members.sum(1, keepdims=True)
    weights = np.linalg.solve(_covariance(local - means[labels].T), means.T).T
    return weights @ pooled - (weights * means).sum(1, keepdims=True) / 2


def _covariance(values: np.ndarray) -> np.ndarray:
    return np.cov(values) + _RIDGE * np.eye(len(values))


def _separation(scores: np.ndarray, labels: np.ndarray) -> float:
    def between(first: int, second: int) -> float:
        ours, theirs = ((scores[first] - scores[second])[labels == label] for label in (first, second))
        return (ours.mean() - theirs.mean()) / np.sqrt((ours.var() + theirs.var()) / 2 + _RIDGE)

    return min((between(*pair) for pair in combinations(range(len(scores)), 2)), default=0)


def _thickness(labels: np.ndarray) -> float:
    regions = pool((np.unique(labels)[:, None, None] == labels).astype(float), 1)
    borders = np.hypot(*np.gradient(regions, axis=(1, 2))).sum((1, 2))
    return float(np.min(regions.sum((1, 2)) / np.maximum(borders, 1)))
