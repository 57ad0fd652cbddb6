"""Partitioning an image or volume into visual patterns."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from retouchlab_inputs.errors import InputError
from retouchlab_metric.patterns import clustering
from retouchlab_metric.patterns.bank import Band, FilterBank
from retouchlab_metric.patterns.checks import checked_array
from retouchlab_metric.patterns.comparison import compare_bands, interior
from retouchlab_metric.patterns.correlation import correlation_distance
from retouchlab_metric.patterns.results import Partition, Pattern
from retouchlab_metric.patterns.selection import active_bands, amplitude_spectrum
from retouchlab_metric.patterns.settings import RECOMMENDED, Settings
from retouchlab_metric.patterns.shared_bands import Textures, find_textures, is_textured
from retouchlab_metric.patterns.spillover import find_echoes

MOST_PATTERNS = 24  # That can be asked for.


def partition(image: ArrayLike, *, count: int | None = None, settings: Settings = RECOMMENDED) -> Partition:
    """Split a grey image or volume into visual patterns (Dosil, Fdez-Vidal and Pardo, 2005).

    Args:
        image: Real numbers in any unit, with axes (y, x) or (z, y, x).
        count: The number of patterns, if it is known.
        settings: To follow the paper to the letter, pass `LITERAL`.

    Raises:
        InputError: The array has the wrong number of axes, is too small or too large, or has missing values.
    """
    if count is not None and not 1 <= count <= MOST_PATTERNS:
        raise InputError(f"The number of patterns must be from 1 to {MOST_PATTERNS}, not {count}.")
    scaled, unit = standardise(checked_array(image))
    result = _partition(scaled, count, settings)
    for pattern in result.patterns:
        for values in (pattern.energy, pattern.appearance):
            values *= unit
    patterns = sorted(result.patterns, key=lambda pattern: -pattern.energy.sum(dtype=float))
    return replace(result, patterns=patterns, notes=_notes(scaled, len(patterns), count))


def standardise(image: np.ndarray) -> tuple[np.ndarray, float]:
    """The image with a mean of 0 and a range of 255, as float32, and the factor that restores its unit."""
    values = image.astype(float)
    unit = float(np.ptp(values)) / 255
    values -= values.mean()
    return (values / (unit or np.inf)).astype(np.float32), unit


def _partition(image: np.ndarray, count: int | None, settings: Settings) -> Partition:
    bank = FilterBank(image.shape)
    amplitude = amplitude_spectrum(image, window=settings.window)
    bands = active_bands(amplitude, bank, settings)
    if not bands:
        return Partition([], "bands", [], np.empty((0, 0)), np.empty((0, 4)), settings)
    maps = bank.energy_maps(image, bands)
    textured = settings.textures and settings.measure == "correlation" and is_textured(amplitude, bank, maps)
    if textured and (textures := find_textures(image, bank, bands, count)):
        patterns = _share_out(_reconstruct(fft.fftn(image), bank, bands, maps.sum(0)), textures)
        tree = clustering.complete_link(textures.distances)
        return Partition(patterns, "textures", bands, textures.distances, tree, settings)
    distances = compare_bands(image, amplitude, bank, bands, maps, settings)
    tree = clustering.complete_link(distances)
    clusters = _clusters(maps[:, *interior(image.shape, settings.crop)], bands, distances, tree, count, settings)
    spectrum = fft.fftn(image)
    patterns = [
        _reconstruct(spectrum, bank, [bands[index] for index in members], energy)
        for members, energy in zip(clusters, _sum_in_place(maps, clusters), strict=True)
    ]
    return Partition(patterns, "bands", bands, distances, tree, settings)


def _clusters(
    maps: np.ndarray, bands: list[Band], distances: np.ndarray, tree: np.ndarray, count: int | None, settings: Settings
) -> list[np.ndarray]:
    """For each pattern, the indices of its bands."""
    if settings.measure == "correlation" and settings.min_correlation is not None:
        found = 1 + int((tree[:, 2] > correlation_distance(settings.min_correlation)).sum())
    else:
        found = clustering.count_by_index(tree, distances, repaired=settings.repair_index)
    labels = clustering.cut(tree, found)
    kept = np.flatnonzero(~find_echoes(maps, bands, labels)) if settings.drop_echoes else np.arange(len(bands))
    labels = labels[kept]
    if count is not None:
        if count > len(np.unique(labels)):  # What the user sees and we do not may be among the echoes.
            kept = np.arange(len(bands))
        labels = clustering.cut(clustering.complete_link(distances[np.ix_(kept, kept)]), count)
    return [kept[labels == label] for label in np.unique(labels)]


def _sum_in_place(maps: np.ndarray, clusters: list[np.ndarray]) -> list[np.ndarray]:
    """Each cluster's summed energy, made within `maps`: the literal cut can give nearly a cluster for each band."""
    for first, *others in clusters:
        for index in others:
            maps[first] += maps[index]
    few = len(clusters) < len(maps) / 4  # Then copies let the stack be freed.
    return [np.array(maps[members[0]], copy=few) for members in clusters]


def _reconstruct(spectrum: np.ndarray, bank: FilterBank, bands: list[Band], energy: np.ndarray) -> Pattern:
    return Pattern(bands, energy, fft.ifftn(spectrum * sum(bank.gains(bands)), overwrite_x=True).real.copy())


def _share_out(whole: Pattern, textures: Textures) -> list[Pattern]:
    return [
        Pattern(bands, whole.energy * membership, whole.appearance * membership)
        for bands, membership in zip(textures.bands, textures.memberships, strict=True)
    ]


def _notes(image: np.ndarray, found: int, count: int | None) -> tuple[str, ...]:
    if not image.any():
        return ("All values are the same, so there is no pattern.",)
    if not found:
        return ("No frequency band stands out from the noise, so there is no pattern.",)
    if count is not None and found < count:
        return (f"{count} patterns were asked for, but there is only enough structure for {found}.",)
    return ()
