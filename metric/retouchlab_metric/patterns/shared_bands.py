"""Patterns for natural textures, which have energy in every band, so that no grouping of bands can part them.

Here each pixel's energy is shared out among the textures, where the paper gives each band whole to one pattern.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import softmax

from retouchlab_metric.patterns.bank import WAVELENGTHS, Band, FilterBank
from retouchlab_metric.patterns.correlation import correlation_distance, correlation_matrix
from retouchlab_metric.patterns.grain import describe_grain
from retouchlab_metric.patterns.segmentation import count_textures, pool, segment

MIN_ACTIVE = 2 / 3  # Of the bank.
# Evenness is median power over mean power: 1 if it is constant, and near 0 if it is gathered in a small part.
MIN_SPECTRAL_EVENNESS = 0.08
MIN_SPATIAL_EVENNESS = 0.45
UNIFORM_EVENNESS = 0.8
PROMINENCE = 1.5  # A band with this many times the usual energy of its scale is a feature within a texture.


@dataclass(frozen=True, eq=False)
class Textures:
    """The textures of an image.

    Attributes:
        memberships: For each texture, its share of each pixel.
        bands: For each texture, the bands that take more of the energy in it than in the others.
        distances: D_ρ between the bands' local shares of the energy.
    """

    memberships: np.ndarray
    bands: list[list[Band]]
    distances: np.ndarray


def is_textured(amplitude: np.ndarray, bank: FilterBank, maps: np.ndarray) -> bool:
    """Whether texture fills an image: gratings leave most frequencies empty, and lines and edges most places."""
    if len(bank.shape) != 2 or len(bank.wavelengths) < len(WAVELENGTHS) or len(maps) < MIN_ACTIVE * len(bank.bands):
        return False
    middle = (bank.radius > 1 / WAVELENGTHS[2]) & (bank.radius < 1 / WAVELENGTHS[0])
    by_frequency = (amplitude[middle] * bank.radius[middle]) ** 2  # Natural spectra fall as 1 / frequency.
    by_place = maps.sum(0) ** 2
    return _evenness(by_frequency) > MIN_SPECTRAL_EVENNESS and _evenness(by_place) > MIN_SPATIAL_EVENNESS


def find_textures(image: np.ndarray, bank: FilterBank, bands: list[Band], count: int | None) -> Textures | None:
    """The textures of a textured image; None for a single one with features, which grouping bands takes apart."""
    grain = describe_grain(image)
    found = count_textures(grain.traits)
    if found == 1 and not _is_featureless(grain.energies, bank):
        return None
    scores = segment(grain.traits, count or found).scores
    shares = pool(grain.energies[[bank.bands.index(band) for band in bands]])
    shares /= np.maximum(shares.sum(0), np.finfo(np.float32).tiny)
    weights = softmax(scores, axis=0)
    profiles = np.tensordot(weights, shares, ((1, 2), (1, 2))) / weights.sum((1, 2))[:, None]
    return Textures(
        memberships=softmax([cv2.resize(score.astype(np.float32), image.shape[::-1]) for score in scores], axis=0),
        bands=[[bands[index] for index in np.flatnonzero(above)] for above in profiles >= profiles.mean(0)],
        distances=correlation_distance(correlation_matrix(shares)) * (1 - np.eye(len(bands))),
    )


def _evenness(power: np.ndarray) -> float:
    return float(np.median(power) / max(power.mean(), np.finfo(np.float32).tiny))


def _is_featureless(energies: np.ndarray, bank: FilterBank) -> bool:
    """Whether no place and no orientation stands out."""
    strength = np.sqrt((energies**2).mean((1, 2))).reshape(len(bank.orientations), -1)
    isotropic = bool((strength < PROMINENCE * np.median(strength, axis=0)).all())
    return isotropic and _evenness(energies.sum(0) ** 2) > UNIFORM_EVENNESS
