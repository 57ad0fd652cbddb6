"""Splitting part of an image in two, from a rough guess and the colours that the guess is surest of."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import factorized
from scipy.spatial.distance import cdist
from scipy.special import expit

_BANDWIDTHS = np.array([9, 3.5, 4, 0.5], np.float32)  # Differences in L*, a*, b* and log roughness that matter alike.
_N_EXAMPLES = 400
_MAX_EVIDENCE = 3.5  # The most that colour can move the log odds.
_SMOOTHING = 8.0
_ROUNDS = 2


def cut_by_colour(pixels: np.ndarray, guess: np.ndarray, domain: np.ndarray) -> np.ndarray:
    """Log odds that each pixel is of the kind that `guess`, also in log odds, describes.

    The two kinds' colours are learnt from this image alone, so no skin tone or hair colour is assumed. Where they look
    alike, the guess stands. Every step is continuous, so a small change in the image moves the cut only a little.
    """
    if not domain.any():
        return guess
    features = _features(pixels)[domain]
    examples = slice(None, None, len(features) // _N_EXAMPLES + 1)
    likeness = np.exp(-0.5 * cdist(features, features[examples], "sqeuclidean").astype(np.float32))
    smooth = factorized(_smoothing_system(features[:, :3], domain))
    odds = prior = guess[domain]
    for _ in range(_ROUNDS):
        sureness = expit(2 * (np.stack([odds[examples], -odds[examples]], axis=1) - 1.5))
        inside, outside = (likeness @ (sureness / (sureness.sum(axis=0) + 1e-3)).astype(np.float32) + 2e-3).T
        odds = smooth(prior + np.clip(np.log(inside / outside), -_MAX_EVIDENCE, _MAX_EVIDENCE))
    result = guess.copy()
    result[domain] = odds
    return result


def _features(pixels: np.ndarray) -> np.ndarray:
    colour = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    roughness = cv2.medianBlur(abs(cv2.Laplacian(np.ascontiguousarray(colour[..., 0]), -1)), 5)
    return np.dstack([colour, np.log(roughness + 2)]) / _BANDWIDTHS


def _smoothing_system(colours: np.ndarray, domain: np.ndarray) -> sparse.csc_array:
    """I + λL, where the graph Laplacian L ties neighbours of like colour."""
    index = np.where(domain, np.cumsum(domain).reshape(domain.shape) - 1, -1)
    pairs = np.hstack([[index[:, :-1].ravel(), index[:, 1:].ravel()], [index[:-1].ravel(), index[1:].ravel()]])
    first, second = pairs[:, (pairs >= 0).all(axis=0)]
    weights = _SMOOTHING / (1 + 4 * ((colours[first] - colours[second]) ** 2).sum(axis=1))
    ties = sparse.coo_array((weights.astype(float), (first, second)), shape=(len(colours),) * 2)
    return (sparse.eye_array(len(colours)) + laplacian(ties + ties.T)).tocsc()
