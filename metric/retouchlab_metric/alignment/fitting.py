"""A robust similarity transform from matched points.

Points are complex numbers, so that a similarity is z → gain · z + shift.
"""

import numpy as np

_PRECISION = 0.2  # Matches are good to about this share of a thumbnail's pixel.
_NEGLIGIBLE = 0.1  # Of that precision.
_TRIALS = 150


def fit_similarity(after: np.ndarray, before: np.ndarray, *, pixel: float, unmoved: np.ndarray | None) -> np.ndarray:
    """The matrix that carries the unedited (N, 2) points of `after` to `before`.

    It takes the plainest story that fits: the `unmoved` matrix, if there is one; a crop; quarter turns; a resized
    crop; a rotation. Otherwise a slimmed figure would pass, in part, for a smaller photo. `pixel` is the size of the
    pixels on which the points were matched, in pixels of the before photo.
    """
    source, target = after @ [1, 1j], before @ [1, 1j]
    scale = _PRECISION * pixel
    stories = [] if unmoved is None else [(complex(unmoved[0, 0]), complex(*unmoved[:2, 2]))]

    def misfit(gain: complex, shift: complex) -> float:
        """The lower quartile judges a story by the part of the photo that was left alone, even if a minority."""
        return float(np.quantile(abs(gain * source + shift - target), 0.25))

    if unmoved is not None and misfit(*stories[0]) <= _NEGLIGIBLE * scale:  # No other story could displace it.
        return unmoved
    first, second = np.random.default_rng(0).integers(len(source), size=(2, _TRIALS))
    span = source[first] - source[second]
    gains = np.divide(target[first] - target[second], span, out=np.ones(_TRIALS, complex), where=span != 0)

    crop = _fit(source, target, np.ones(_TRIALS), first, scale, free="shift")
    rotation = _fit(source, target, gains, first, scale, free="rotation")
    stories += [(1 + 0j, complex(np.round(crop[1]))), crop]
    if quarters := round(np.angle(rotation[0]) / (np.pi / 2)):
        turn, shift = _fit(source, target, np.full(_TRIALS, 1j**quarters), first, scale, free="shift")
        stories += [(turn, complex(np.round(shift)))]
    stories += [_fit(source, target, gains.real, first, scale, free="size"), rotation]

    misfits = np.array([misfit(*story) for story in stories])
    plainest = int(np.argmax(misfits <= 2 * misfits.min() + _NEGLIGIBLE * scale))
    if unmoved is not None and plainest == 0:
        return unmoved
    gain, shift = stories[plainest]
    return np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag], [0, 0, 1]])


def _fit(
    source: np.ndarray, target: np.ndarray, gains: np.ndarray, anchors: np.ndarray, scale: float, *, free: str
) -> tuple[complex, complex]:
    """Take the trial with the least Cauchy loss, and polish it by reweighted least squares."""
    shifts = target[anchors] - gains * source[anchors]
    errors = abs(gains[:, None] * source + shifts[:, None] - target)
    best = np.log1p((errors / scale) ** 2).sum(axis=1).argmin()
    gain, shift = complex(gains[best]), complex(shifts[best])
    for _ in range(10):
        weights = 1 / (1 + (abs(gain * source + shift - target) / scale) ** 2)
        weights /= weights.sum()
        offsets = source - weights @ source
        if free != "shift" and (spread := weights @ abs(offsets) ** 2) > 0:
            gain = complex((weights * offsets.conj()) @ target / spread)
            gain = gain if free == "rotation" else complex(gain.real)
        shift = complex(weights @ (target - gain * source))
    return gain, shift
