"""Making two registered luminance images comparable, so that only retouching of their texture sets them apart."""

import math

import cv2
import numpy as np

_BAND_LIMIT = 1.1  # The σ of a blur, in pixels of the close-up. It leaves JPEG's artefacts behind.
_STANDARD_CONTRAST = 0.014  # About that of an average studio portrait, in the band that smoothing removes.
_MAX_GAIN = 4.0
_MAX_RESAMPLING_BLUR = 0.3  # A variance, in the photo's pixels. Bilinear interpolation adds up to 0.25.


def standardise(
    before: np.ndarray, after: np.ndarray, region: np.ndarray, *, resampled_pixel: float
) -> tuple[np.ndarray, np.ndarray]:
    """Band-limit both images alike, and scale them so that `region` has a standard contrast in `before`.

    SSIM's constant is fixed, so without the scaling an edit would count for less on dark skin or in dim light.
    `resampled_pixel` is the size here of the coarser photo's pixels if one photo was resized or tilted, else 0.
    """
    limit = _MAX_RESAMPLING_BLUR * resampled_pixel**2
    softer = float(np.clip(_blur_of_surroundings(before, after, region), -limit, limit)) if limit else 0.0
    contrast = (_blur(before, 0.5) - _blur(before, 1.5))[region].std()
    gain = _STANDARD_CONTRAST / max(float(contrast), _STANDARD_CONTRAST / _MAX_GAIN)
    return (
        gain * _blur(before, math.sqrt(_BAND_LIMIT**2 + max(softer, 0))),
        gain * _blur(after, math.sqrt(_BAND_LIMIT**2 + max(-softer, 0))),
    )


def _blur_of_surroundings(before: np.ndarray, after: np.ndarray, region: np.ndarray) -> float:
    """The variance of the blur that `after` has over `before` outside `region`: resampling spares nothing.

    A small blur of variance v adds v / 2 times the Laplacian.
    """
    outside = cv2.dilate(region.astype(np.uint8), np.ones((9, 9))) == 0
    places = outside if outside.mean() > 0.1 else region
    old, new = (cv2.Laplacian(_blur(image, 1.5), -1) for image in (before, after))
    curvature, change = cv2.Laplacian(old + new, -1)[places] / 4, (new - old)[places]
    weights, variance = np.ones_like(change), 0.0
    for _ in range(4):
        variance = float(weights * curvature @ change / (weights * curvature @ curvature + 1e-12))
        errors = abs(change - variance * curvature)
        weights = 1 / (1 + (errors / (5 * np.median(errors) + 1e-5)) ** 2)
    return variance


def _blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)
