"""Structural similarity without its brightness term."""

import cv2
import numpy as np

_C2 = 0.03**2


def similarity_map(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """SSIM's contrast term times its structure term, at each pixel of two luminance images from 0 to 1.

    With C₃ = C₂ / 2 the product is (2σₐᵦ + C₂) / (σₐ² + σᵦ² + C₂), which is 1 − var(a − b) / (σₐ² + σᵦ² + C₂).
    """
    return 1 - _variance(after - before) / (_variance(before) + _variance(after) + _C2)


def _variance(image: np.ndarray) -> np.ndarray:
    mean, mean_square = (cv2.GaussianBlur(values, (11, 11), 1.5) for values in (image, image * image))
    return np.maximum(mean_square - mean * mean, 0)
