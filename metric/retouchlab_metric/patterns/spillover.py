"""Clusters that are no pattern of their own.

Neighbouring filters overlap, so a strong pattern spills into the bands around it. A band that holds the spill of two
patterns correlates with neither, and ends up in a cluster apart. Such an echo is outdone by a neighbouring filter on
average, and even where it is at its strongest.
"""

import math
from functools import reduce
from itertools import compress

import numpy as np

from retouchlab_metric.patterns.bank import Band

CREST = 0.75  # A cluster is at its strongest where its energy is above this share of its peak.
SAMPLES = 5000  # Places that are enough for a median.
UNEVEN = 0.6  # Deviation over mean. The energy of mere noise has 0.52.
NEIGHBOUR_ANGLE = math.radians(45)  # Takes in the next axis, but not the one after.


def find_echoes(maps: np.ndarray, bands: list[Band], labels: np.ndarray) -> np.ndarray:
    """For each band, whether its cluster is an echo. The strongest band's never is."""
    neighbours = _neighbours(bands, maps.ndim - 1)
    samples = np.array([energy.ravel()[:: energy.size // SAMPLES | 1].copy() for energy in maps])
    usual, power = np.median(samples, axis=1), np.mean(samples**2, axis=1)
    leading = labels[power >= (neighbours * power).max(1)]
    echoes = [
        label
        for label in np.setdiff1d(labels, leading)
        if _is_outdone_at_crest(maps, labels == label, neighbours, usual)
    ]
    return np.isin(labels, echoes)


def _is_outdone_at_crest(maps: np.ndarray, own: np.ndarray, neighbours: np.ndarray, usual: np.ndarray) -> bool:
    total = reduce(np.add, compress(maps, own))
    crest = np.argwhere(total >= CREST * total.max())
    energies = maps[:, *crest[:: max(1, len(crest) // SAMPLES)].T]
    if total.std() > UNEVEN * total.mean():  # A local event, such as a phase change, is no echo of what is steady.
        energies = energies - usual[:, None]
    leaders = np.flatnonzero(own)[energies[own].argmax(0)]
    rivals = energies.max(0, where=neighbours[:, leaders] & ~own[:, None], initial=0)
    return bool(np.mean(rivals > energies[own].max(0)) > 0.5)


def _neighbours(bands: list[Band], ndim: int) -> np.ndarray:
    axes = np.array([band.orientation.vector(ndim) for band in bands])
    octaves = np.log2([band.wavelength for band in bands])
    return (np.abs(axes @ axes.T) > math.cos(NEIGHBOUR_ANGLE)) & (np.abs(octaves[:, None] - octaves) <= 1)
