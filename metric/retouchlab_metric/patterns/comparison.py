"""The matrix of dissimilarities between an image's bands, as the settings define it."""

import numpy as np

from retouchlab_metric.patterns.bank import Band, FilterBank
from retouchlab_metric.patterns.correlation import correlation_distance, cosines
from retouchlab_metric.patterns.measures import dissimilarity_matrices
from retouchlab_metric.patterns.settings import Settings


def compare_bands(
    image: np.ndarray, amplitude: np.ndarray, bank: FilterBank, bands: list[Band], maps: np.ndarray, settings: Settings
) -> np.ndarray:
    """The dissimilarity of each pair of `bands`, whose energy maps in `image` are `maps`."""
    inner = interior(image.shape, settings.crop)
    maps, phases = maps[:, *inner], None
    if settings.measure == "rgff":
        phases = np.empty(maps.shape, np.float32)
        for index, response in enumerate(bank.responses(image, bands)):
            phases[index] = np.angle(response[inner])
    directions = [band.orientation.vector(image.ndim) for band in bands]
    (distances,) = dissimilarity_matrices(maps, [settings.measure], directions=directions, phases=phases).values()
    if settings.measure == "correlation":
        flat = np.flatnonzero([energy.std() < settings.flat * energy.mean() for energy in maps])
        if len(flat) > 1:
            overlap = _spectral_overlap(amplitude, bank, [bands[index] for index in flat])
            distances[np.ix_(flat, flat)] = correlation_distance(overlap)
            np.fill_diagonal(distances, 0)
    return distances


def interior(shape: tuple[int, ...], crop: float) -> tuple[slice, ...]:
    """All but a margin of `crop` times the shortest side."""
    margin = int(min(shape) * crop)
    return tuple(slice(margin, side - margin) for side in shape)


def _spectral_overlap(amplitude: np.ndarray, bank: FilterBank, bands: list[Band]) -> np.ndarray:
    """Whether bands see the same frequencies, which is all there is to compare when their energy is constant."""
    axes = tuple(range(amplitude.ndim))
    spectra = np.empty((len(bands), amplitude.size), np.float32)
    for index, gain in enumerate(bank.gains(bands)):
        opposite = np.roll(np.flip(gain), 1, axes)
        spectra[index] = (amplitude * (gain + opposite)).ravel()
    return cosines(spectra @ spectra.T)
