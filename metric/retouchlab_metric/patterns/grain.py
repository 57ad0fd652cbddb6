"""What a texture is like from place to place: the bank's responses, summed up in small square cells."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft

from retouchlab_metric.patterns.bank import WAVELENGTHS, FilterBank

SMALLEST_CELL = WAVELENGTHS[0]
MOST_CELLS = 96**2  # Cells grow with the image, as its textures usually do.
PADDING = WAVELENGTHS[-1] // 2
FINEST_WAVELENGTHS = (2, math.sqrt(2))  # Beyond the bank: the edges and the corners of the spectrum.
FINEST_SIGMA = 0.25
FAINT = 0.05  # Grey levels. Less energy than this is rounding, and should not be magnified by a logarithm.


@dataclass(frozen=True)
class Grain:
    """Maps with one value for each cell, stacked along the first axis.

    Attributes:
        energies: The mean energy of each of the bank's bands.
        traits: How strong each scale is, which way it is oriented, and whether it is bright on dark or dark on bright.
    """

    energies: np.ndarray
    traits: np.ndarray


def describe_grain(image: np.ndarray) -> Grain:
    """The grain of a 2D image on a scale of 0 to 255, large enough for all wavelengths."""
    cell = max(SMALLEST_CELL, math.sqrt(image.size / MOST_CELLS))
    grid = [max(1, round(side / cell)) for side in image.shape]
    inner = tuple(slice(PADDING, PADDING + side) for side in image.shape)

    def in_cells(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values[inner], grid[::-1], interpolation=cv2.INTER_AREA)

    # Mirrored, so that the texture at one border does not wrap round into the opposite one.
    padding = [(PADDING, fft.next_fast_len(side + 2 * PADDING) - side - PADDING) for side in image.shape]
    padded = np.pad(image, padding, "reflect")
    bank = FilterBank(padded.shape)
    cells = []
    for response in bank.responses(padded, bank.bands):
        energy = np.abs(response)
        cells.append((in_cells(energy), in_cells(response.real / (energy + FAINT))))
    energies, polarities = np.stack(cells, axis=1)
    finest = [np.log(in_cells(np.abs(detail)) + FAINT) for detail in _finest_detail(padded, bank)]
    return Grain(energies, np.concatenate([_traits(energies, polarities, bank), finest]))


def _traits(energies: np.ndarray, polarities: np.ndarray, bank: FilterBank) -> np.ndarray:
    layout = (len(bank.orientations), len(bank.wavelengths), *energies.shape[1:])
    strength = np.log(energies + FAINT).reshape(layout)
    doubled = np.exp(2j * np.radians([orientation.azimuth for orientation in bank.orientations]))
    # A small region holds few cycles of the long wavelengths, so their traits would mostly fit chance.
    orientation = np.tensordot(doubled, strength[:, :1], 1)
    polarity = polarities.reshape(layout)[:, :2].mean(0)
    return np.concatenate([strength[:, :3].mean(0), orientation.real, orientation.imag, polarity])


def _finest_detail(image: np.ndarray, bank: FilterBank) -> list[np.ndarray]:
    spectrum = fft.fftn(image)
    return [fft.ifftn(spectrum * bank.ring(length, FINEST_SIGMA)).real for length in FINEST_WAVELENGTHS]
