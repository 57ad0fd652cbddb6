"""What can be partitioned."""

import math

import numpy as np
from numpy.typing import ArrayLike

from retouchlab_inputs.errors import InputError
from retouchlab_metric.patterns.bank import WAVELENGTHS

MIN_SIDE = 2 * WAVELENGTHS[0]
MAX_SAMPLES = {2: 25_000_000, 3: 192**3}  # At either, the energy maps of the whole bank take about 2.5 GB.


def check_shape(shape: tuple[int, ...], name: str = "The array") -> None:
    """Refuse what is neither an image nor a volume, or is too small or too large."""
    size = " × ".join(map(str, shape))
    if len(shape) not in MAX_SAMPLES:
        raise InputError(
            f"{name} has the shape {shape}, but an image has 2 axes (y, x) and a volume 3 (z, y, x). "
            "Choose one channel or time point."
        )
    if min(shape) < MIN_SIDE:
        hint = " If that axis holds colours, convert to grey first." if len(shape) == 3 and min(shape) <= 4 else ""
        raise InputError(f"{name} is {size}, but the finest filter needs at least {MIN_SIDE} along each axis.{hint}")
    if math.prod(shape) > MAX_SAMPLES[len(shape)]:
        raise InputError(
            f"{name} is {size}, over the limit of {MAX_SAMPLES[len(shape)]:,} samples "
            f"(about {round(MAX_SAMPLES[len(shape)] ** (1 / len(shape)))} along each axis). Crop or downsample it."
        )


def checked_array(image: ArrayLike, name: str = "The array") -> np.ndarray:
    """The input as an array of real, finite numbers of a shape that can be partitioned."""
    values = np.asarray(image)
    check_shape(values.shape, name)
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, but it holds {values.dtype.name}.")
    if (missing := ~np.isfinite(values) | np.ma.getmask(image)).any():
        first = tuple(map(int, np.unravel_index(missing.argmax(), values.shape)))
        raise InputError(
            f"{name} has missing or infinite values (NaN or inf) at {missing.sum():,} places, the first at {first}. "
            "Fill them in, or crop them away."
        )
    return values
