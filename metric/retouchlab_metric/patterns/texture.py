"""At which scales retouching removed or added texture: the before and after energy maps, compared band by band."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft

from retouchlab_metric.alignment.grids import luminance, resample, stretching, window_around
from retouchlab_metric.alignment.tone import fit_tone_curves, toned_luminance
from retouchlab_metric.features.measurement import Measurement
from retouchlab_metric.patterns.bank import WAVELENGTHS, Band, FilterBank
from retouchlab_metric.patterns.correlation import correlation_distance, correlation_matrix

FACE_WIDTH = 200  # In pixels, which makes the wavelengths 2%, 4%, 8% and 16% of it.
SCALE_NAMES = dict(zip(WAVELENGTHS, ("pores", "fine lines", "wrinkles", "contours"), strict=True))
NOTICEABLE = 0.1  # A change of energy that `sentence` mentions; saving a JPEG again makes less.

_MAX_AREA = 280**2
_FEATHER = 3  # Pixels over which the region fades out.
_GAP = 16  # Pixels between the region and its wrapped copy.
_FAINT = 5e-4  # Energy, as a share of the region's brightness, that rounding to 8 bits could produce.


@dataclass(frozen=True, eq=False, repr=False)
class TextureChange:
    """How each band changed. The arrays have a row for each wavelength, and a column for each azimuth.

    Attributes:
        azimuths: The filters' axes in degrees. At 0 they answer to vertical lines, and at 90 to horizontal ones.
        gain: The mean over pixels of log2(energy after / energy before): -1 where texture was halved.
        correlation: ρ between the two energy maps: below 1 where the texture changed unevenly, or was replaced.
    """

    azimuths: tuple[int, ...]
    gain: np.ndarray
    correlation: np.ndarray

    def __repr__(self) -> str:
        return f"<TextureChange: {self.sentence}>"

    @property
    def dissimilarity(self) -> np.ndarray:
        """The paper's D_ρ between the two energy maps."""
        return correlation_distance(self.correlation)

    @property
    def summary(self) -> dict[str, float]:
        """For each wavelength, the mean gain and the mean root of D_ρ, which is about proportional to 1 - ρ."""
        return {
            f"texture_{name}_{wavelength}": float(row.mean())
            for name, values in [("gain", self.gain), ("distance", np.sqrt(self.dissimilarity))]
            for wavelength, row in zip(WAVELENGTHS, values, strict=True)
        }

    @property
    def bands(self) -> list[dict[str, float]]:
        """One record for each band."""
        return [
            {
                "wavelength": WAVELENGTHS[row],
                "azimuth": self.azimuths[column],
                "gain": float(gain),
                "correlation": float(self.correlation[row, column]),
                "dissimilarity": float(self.dissimilarity[row, column]),
            }
            for (row, column), gain in np.ndenumerate(self.gain)
        ]

    @property
    def sentence(self) -> str:
        """The noticeable changes in plain words."""
        changes = dict(zip(SCALE_NAMES.values(), 2 ** self.gain.mean(1) - 1, strict=True))
        sentences = [
            f"Texture {verb} at the scale of {', '.join(scales)}."
            for verb, sign in [("removed", -1), ("added", 1)]
            if (scales := [f"{name} ({change:+.0%})" for name, change in changes.items() if sign * change > NOTICEABLE])
        ]
        return " ".join(sentences) or f"The amount of texture changed by less than {NOTICEABLE:.0%} at every scale."


def texture_change(measurement: Measurement) -> TextureChange:
    """The change of texture on the face, or on the whole person if no face shows, once warp and tone are taken out."""
    regions = measurement.regions
    subject = regions.face if regions.face.any() else regions.person
    window = window_around(subject, 0)
    size = np.array(subject[window].shape)
    zoom = min(FACE_WIDTH / regions.scale, math.sqrt(_MAX_AREA / size.prod()))
    height, width = (max(1, round(side * zoom)) for side in size)
    before, after = (
        resample(image[window], stretching((height, width), tuple(size)), (height, width))
        for image in (measurement.warped_before, measurement.after)
    )
    region = cv2.resize(subject[window].astype(np.float32), (width, height), interpolation=cv2.INTER_AREA) > 0
    return compare_textures(toned_luminance(before, fit_tone_curves(before, after, region)), luminance(after), region)


def compare_textures(before: np.ndarray, after: np.ndarray, region: np.ndarray) -> TextureChange:
    """The change between two aligned grey images, from 0 to 1, within a boolean region. Nothing outside it counts."""
    faint = _FAINT * max(float(np.median(after[region])), 0.1)
    shape = [2 * fft.next_fast_len(max((side + _GAP) // 2, WAVELENGTHS[-1]), real=True) for side in region.shape]
    padding = [(1, padded - side - 1) for padded, side in zip(shape, region.shape, strict=True)]
    fade = np.minimum(cv2.distanceTransform(np.pad(region, padding).astype(np.uint8), cv2.DIST_L2, 3) / _FEATHER, 1)
    spectra = fft.fft2([_detail(np.pad(image, padding), fade) for image in (before, after)])
    places = np.flatnonzero(fade[::2, ::2] == fade[::2, ::2].max())

    bank = FilterBank(shape)
    changes: dict[Band, tuple[float, float]] = {}
    for band, gain in zip(bank.bands, bank.gains(bank.bands), strict=True):
        energies = np.abs(_every_other_pixel(spectra * gain).reshape(2, -1).take(places, axis=1)) + faint
        changes[band] = np.log2(energies[1] / energies[0]).mean(), _correlation(energies)
    table = np.array([[changes[Band(length, axis)] for axis in bank.orientations] for length in WAVELENGTHS])
    return TextureChange(tuple(axis.azimuth for axis in bank.orientations), table[..., 0], table[..., 1])


def _detail(image: np.ndarray, fade: np.ndarray) -> np.ndarray:
    """The image less its local mean within the region, so that the region's outline is no edge."""
    box = (WAVELENGTHS[-1] + 1,) * 2
    image = image.astype(np.float32)
    return fade * (image - cv2.blur(image * fade, box) / np.maximum(cv2.blur(fade, box), 1e-6))


def _every_other_pixel(spectra: np.ndarray) -> np.ndarray:
    """The inverse transform at even rows and columns, which is enough for energy and a quarter of the work."""
    rows = np.add(*np.split(spectra, 2, axis=1))
    return fft.ifft2(np.add(*np.split(rows, 2, axis=2)), overwrite_x=True) / 4


def _correlation(energies: np.ndarray) -> float:
    if np.abs(energies[1] / energies[0] - 1).max() < 1e-3:  # Blank images are unchanged, though they do not vary.
        return 1.0
    return float(correlation_matrix(energies)[0, 1])
