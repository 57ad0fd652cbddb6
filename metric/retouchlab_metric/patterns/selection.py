"""Which bands carry signal."""

import math

import numpy as np
from scipy import fft

from retouchlab_metric.patterns.bank import WAVELENGTHS, Band, FilterBank
from retouchlab_metric.patterns.settings import Settings

NOISE_DEVIATIONS = 3


def amplitude_spectrum(image: np.ndarray, *, window: bool) -> np.ndarray:
    """|F| of a zero-mean image, tapered by a periodic Hann window if asked."""
    if window:
        for taper in np.ix_(*(np.hanning(side + 1)[:-1].astype(np.float32) for side in image.shape)):
            image = image * taper
    return np.abs(fft.fftn(image))


def active_bands(amplitude: np.ndarray, bank: FilterBank, settings: Settings) -> list[Band]:
    """The bands, in the bank's order, that hold a frequency above the noise. Intensities are on a scale of 0 to 255."""
    marked = _radial_median(amplitude > _threshold(amplitude, bank, settings.floor), bank)
    if settings.band_region == "contour":
        gains = zip(bank.bands, bank.gains(bank.bands), strict=True)
        return [band for band, gain in gains if (gain[marked] >= math.exp(-0.5)).any()]
    return [bank.bands[index] for index in np.unique(_nearest_bands(marked, bank))]


def _threshold(amplitude: np.ndarray, bank: FilterBank, floor: float) -> float:
    corners = amplitude[bank.radius > 2 / WAVELENGTHS[0]]
    logs = np.log1p(corners)
    # The empty bins of a tiled image inflate the deviation, and would put the estimate far above any real noise.
    noise = min(np.expm1(logs.mean() + NOISE_DEVIATIONS * logs.std()), 2 * corners.max() + 1)
    # Slow shading is in no band, so it must not raise the floor.
    peak = amplitude.max(where=_within_bank(bank.radius, bank), initial=0)
    return max(noise, floor * peak)


def _within_bank(radius: np.ndarray, bank: FilterBank) -> np.ndarray:
    return (radius > 1 / (bank.wavelengths[-1] * math.sqrt(2))) & (radius < math.sqrt(2) / bank.wavelengths[0])


def _radial_median(marked: np.ndarray, bank: FilterBank) -> np.ndarray:
    """The median of each bin and its two neighbours along the radius."""
    radius = np.maximum(bank.radius, np.finfo(np.float32).tiny)
    steps = [np.rint(frequency / radius).astype(np.int8) for frequency in bank.frequencies]
    places: tuple[np.ndarray, ...] = np.indices(marked.shape, np.int32, sparse=True)
    outer, inner = (
        marked[*((at + sign * step) % side for at, step, side in zip(places, steps, marked.shape, strict=True))]
        for sign in (1, -1)
    )
    return (outer & inner) | (marked & (outer | inner))


def _nearest_bands(marked: np.ndarray, bank: FilterBank) -> np.ndarray:
    """For each marked bin within the bank's range, the position in `bank.bands` of the nearest filter."""
    marked = marked & _within_bank(bank.radius, bank)
    frequencies = np.array([np.broadcast_to(frequency, bank.shape)[marked] for frequency in bank.frequencies])
    axes = np.array([orientation.vector(marked.ndim) for orientation in bank.orientations], np.float32)
    scales = np.rint(-np.log2(WAVELENGTHS[0] * bank.radius[marked])).astype(int).clip(0, len(bank.wavelengths) - 1)
    return np.abs(frequencies.T @ axes.T).argmax(1) * len(bank.wavelengths) + scales
