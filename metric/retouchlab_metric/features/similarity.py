"""Structural similarity, with and without its brightness term."""

import cv2
import numpy as np

_C1, _C2 = 0.01**2, 0.03**2


def similarity_map(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """SSIM's contrast term times its structure term, at each pixel of two luminance images from 0 to 1.

    With C₃ = C₂ / 2 the product is (2σₐᵦ + C₂) / (σₐ² + σᵦ² + C₂), which is 1 − var(a − b) / (σₐ² + σᵦ² + C₂).
    """
    return 1 - _variance(after - before) / (_variance(before) + _variance(after) + _C2)


def plain_similarity_map(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The standard SSIM of Wang, Bovik, Sheikh and Simoncelli (2004), with its edges mirrored as scikit-image's are."""
    old, new, squares, changes = (
        _local_mean(values, cv2.BORDER_REFLECT)
        for values in (before, after, before**2 + after**2, (after - before) ** 2)
    )
    brightness, brightening = old**2 + new**2, (new - old) ** 2
    return (1 - brightening / (brightness + _C1)) * (1 - (changes - brightening) / (squares - brightness + _C2))


def _variance(image: np.ndarray) -> np.ndarray:
    return np.maximum(_local_mean(image * image) - _local_mean(image) ** 2, 0)


def _local_mean(values: np.ndarray, border: int = cv2.BORDER_DEFAULT) -> np.ndarray:
    return cv2.GaussianBlur(values, (11, 11), 1.5, borderType=border)
