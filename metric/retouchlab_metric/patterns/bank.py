"""The bank of one-sided log-Gabor filters, for images and volumes.

At a frequency of size f and at an angle α from its axis, the filter of wavelength λ has the gain

    G = exp(−ln²(f · λ) / 2σᵣ²) · exp(−α² / 2σₐ²).

It passes one side of the spectrum only, so its response is complex: the amplitude is the local energy.

Reference: Field, "Relations between the statistics of natural images and the response properties of cortical cells",
JOSA A 4(12), 1987.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

WAVELENGTHS = (4, 8, 16, 32)
OCTAVES = 2  # Radial width at half height.
RADIAL_SIGMA = OCTAVES * math.sqrt(math.log(2) / 8)  # In natural logarithms of frequency.
ANGULAR_SIGMA = math.radians(25)


@dataclass(frozen=True)
class Orientation:
    """A filter's axis, in degrees. Azimuth turns from x (columns) towards y (rows); elevation rises towards z."""

    azimuth: int
    elevation: int = 0

    def vector(self, ndim: int) -> np.ndarray:
        """The unit vector in the order of the array's axes: (y, x) or (z, y, x)."""
        azimuth, elevation = math.radians(self.azimuth), math.radians(self.elevation)
        across = math.cos(elevation)
        return np.array([math.sin(elevation), across * math.sin(azimuth), across * math.cos(azimuth)])[-ndim:]


@dataclass(frozen=True)
class Band:
    """One filter of the bank. It answers to stripes of this wavelength, in samples, that run across its axis."""

    wavelength: int
    orientation: Orientation


def orientations(ndim: int) -> list[Orientation]:
    """Axes about 30° apart: 6 for an image, 23 for a volume."""
    axes = [Orientation(azimuth) for azimuth in range(0, 180, 30)]
    for elevation in (30, 60, 90) if ndim == 3 else ():
        count = max(1, round(12 * math.cos(math.radians(elevation))))
        axes += [Orientation(360 * step // count, elevation) for step in range(count)]
    return axes


class FilterBank:
    """The filters for arrays of one shape, less those longer than half the shortest side.

    Gains are laid out like `scipy.fft.fftn`'s result. Each is the product of a radial and an angular factor, and is
    made when it is needed, since a volume's 92 would fill the memory.
    """

    def __init__(self, shape: Sequence[int]) -> None:
        self.shape = tuple(shape)
        self.wavelengths = [wavelength for wavelength in WAVELENGTHS if wavelength <= min(shape) / 2]
        self.orientations = orientations(len(shape))
        self.bands = [Band(wavelength, axis) for axis in self.orientations for wavelength in self.wavelengths]
        self.frequencies = np.meshgrid(
            *(fft.fftfreq(side).astype(np.float32) for side in shape), indexing="ij", sparse=True
        )

    @cached_property
    def radius(self) -> np.ndarray:
        """Each bin's frequency, in cycles per sample."""
        return np.sqrt(sum(frequency**2 for frequency in self.frequencies))

    def gains(self, bands: Sequence[Band]) -> Iterator[np.ndarray]:
        """Each band's transfer function. Bands in the bank's order share the work on their angular factor."""
        orientation = None
        for band in bands:
            if band.orientation != orientation:
                orientation = band.orientation
                angular = self.angular(orientation)
            yield self.radial[band.wavelength] * angular

    def responses(self, image: np.ndarray, bands: Sequence[Band]) -> Iterator[np.ndarray]:
        """Each band's complex response. Its amplitude is the band's energy map, and its angle the local phase."""
        spectrum = fft.fftn(np.asarray(image, np.float32))
        for gain in self.gains(bands):
            yield fft.ifftn(spectrum * gain, overwrite_x=True)

    def energy_maps(self, image: np.ndarray, bands: Sequence[Band]) -> np.ndarray:
        """The bands' energy maps, stacked along a new first axis."""
        maps = np.empty((len(bands), *self.shape), np.float32)
        for energy, response in zip(maps, self.responses(image, bands), strict=True):
            np.abs(response, out=energy)
        return maps

    @cached_property
    def radial(self) -> dict[int, np.ndarray]:
        """The radial factor of each wavelength."""
        return {wavelength: self.ring(wavelength, RADIAL_SIGMA) for wavelength in self.wavelengths}

    def ring(self, wavelength: float, sigma: float) -> np.ndarray:
        """A gain that is Gaussian in the logarithm of frequency, and alike in all directions."""
        with np.errstate(divide="ignore"):  # The logarithm of zero frequency gives the wanted gain of zero.
            return np.exp(np.log(self.radius * wavelength) ** 2 / (-2 * sigma**2))

    def angular(self, orientation: Orientation) -> np.ndarray:
        """The angular factor of one orientation."""
        vector = orientation.vector(len(self.shape)).astype(np.float32)
        cosine = sum(frequency * part for frequency, part in zip(self.frequencies, vector, strict=True))
        cosine /= np.maximum(self.radius, np.finfo(np.float32).tiny)
        angle = np.arccos(np.clip(cosine, -1, 1, out=cosine), out=cosine)
        return np.exp(angle**2 / (-2 * ANGULAR_SIGMA**2))
