"""Local 9 × 9 filters that turn the aligned before image into the after image, and how much each one blurs.

In each window, the filter is the identity plus the h that minimises

    Σ (after − before − h ∗ before)² + ridge · |h|² + symmetry · |h − h turned by 180°|² / 2.

Let F(ω) be the window's amplitude spectrum summed over rings of radius ω, with noise discounted, and H(ω) the filter's
mean response on each ring. The drop in mean frequency is

    D = Σ ω · F / Σ F − Σ ω · H · F / Σ H · F.

Reference: Kee and Farid, PNAS 108(50), 2011. They scale H to unit sum; scaling H · F gives the identity D = 0.
"""

import cv2
import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

SIZE = 9
STRIDE = 8  # One filter is fitted for each square of this side, on that square and its eight neighbours.
_TAPS = SIZE * SIZE
_IDENTITY = np.pad(np.ones((1, 1), np.float32), SIZE // 2)
_WINDOW = 3 * STRIDE
_RIDGE = 0.0015**2  # Keeps a filter at the identity where the image has no detail to say otherwise.
_NOISE = 0.005  # Frequencies fainter than white noise of this deviation count for little in D.
_SYMMETRY = 0.1  # The cost of asymmetry, relative to the variance of the window.


def filter_map(before: np.ndarray, after: np.ndarray, region: np.ndarray) -> np.ndarray:
    """D at each pixel of `region`, in cycles per pixel: positive for blurring and negative for sharpening."""
    height, width = before.shape
    padding = (0, -height % STRIDE), (0, -width % STRIDE)
    before, after = (np.pad(image, padding, mode="reflect") for image in (before, after))
    filters = fit_filters(before, after, np.pad(region, padding))
    windows = sliding_window_view(np.pad(before, STRIDE, mode="reflect"), (_WINDOW, _WINDOW))[::STRIDE, ::STRIDE]
    drops = frequency_drop(filters.reshape(-1, SIZE, SIZE), windows.reshape(-1, _WINDOW, _WINDOW))
    drops = drops.reshape(filters.shape[:2])
    return cv2.resize(drops, before.shape[::-1], interpolation=cv2.INTER_LINEAR)[:height, :width]


def fit_filters(before: np.ndarray, after: np.ndarray, region: np.ndarray) -> np.ndarray:
    """(rows, columns, 9, 9) filters, fitted to the pixels of `region`. The images' sides are multiples of `STRIDE`."""
    rows, columns = before.shape[0] // STRIDE, before.shape[1] // STRIDE
    inside = _squares(region)
    used = inside.any(axis=(2, 3))
    inside = inside[used].reshape(-1, STRIDE**2, 1).astype(np.float32)
    neighbourhoods = _squares(sliding_window_view(np.pad(before, SIZE // 2, mode="reflect"), (SIZE, SIZE)))[used]
    changes = _squares(after - before)[used].reshape(inside.shape)
    samples = np.concatenate([neighbourhoods.reshape(-1, STRIDE**2, _TAPS), changes], axis=2)
    counts = inside.sum(axis=1, keepdims=True)
    samples -= inside.swapaxes(1, 2) @ samples / counts  # Brightness is not the filter's business.
    samples *= inside
    squares = np.full((rows + 2, columns + 2), -1)
    squares[1:-1, 1:-1][used] = np.arange(len(samples))
    solutions = np.zeros((rows, columns, _TAPS), np.float32)
    _solve_windows(squares, samples.swapaxes(1, 2) @ samples[..., :_TAPS], counts.ravel(), solutions)
    return _IDENTITY + solutions.reshape(rows, columns, SIZE, SIZE)


def _squares(values: np.ndarray) -> np.ndarray:
    """(H, W, ...) as (rows, columns, STRIDE, STRIDE, ...)."""
    return values.reshape(len(values) // STRIDE, STRIDE, -1, STRIDE, *values.shape[2:]).swapaxes(1, 2)


def frequency_drop(filters: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """By how much each of (N, 9, 9) filters lowers the mean frequency of its (N, S, S) window."""
    side = windows.shape[-1]
    radii = np.arange(1, side // 2 + 1)
    across, down = np.meshgrid(fft.rfftfreq(side), fft.fftfreq(side))
    repeats = np.where(across % 0.5 > 0, 2, 1)  # A real transform holds each of these for its mirror image too.
    rings = (repeats[..., None] * (np.rint(side * np.hypot(across, down))[..., None] == radii)).astype(np.float32)
    ring_sizes = rings.sum(axis=(0, 1))

    taper = np.outer(*[np.hanning(side + 2)[1:-1]] * 2).astype(np.float32)
    tapered = taper * (windows - np.tensordot(windows, taper / taper.sum())[:, None, None])
    spectrum = np.tensordot(abs(fft.rfft2(tapered)), rings).astype(np.float64)
    spectrum = spectrum**3 / (spectrum**2 + (_NOISE * np.linalg.norm(taper) * ring_sizes) ** 2) + 1e-12

    about_centre = np.exp(2j * np.pi * (SIZE // 2) * (across + down))
    response = 1 + np.tensordot((fft.rfft2(filters - _IDENTITY, (side, side)) * about_centre).real, rings) / ring_sizes
    # Nine taps can imitate a wider blur only by ringing, so what lies beyond the first zero counts as removed.
    response = np.maximum(response * np.minimum.accumulate(response > 0, axis=1), 1e-6)

    original, filtered = (each @ radii / each.sum(axis=1) / side for each in (spectrum, spectrum * response))
    return (original - filtered).astype(np.float32)


# No fastmath: it rounds differently when compiled and when cached, and conjugate gradients amplify that.
@numba.njit(cache=True, nogil=True, error_model="numpy")
def _solve_windows(squares: np.ndarray, moments: np.ndarray, counts: np.ndarray, solutions: np.ndarray) -> None:
    """Each filter less the identity, from the moments of the squares in its window. A square that has none is -1."""
    work = np.empty((_TAPS + 3, _TAPS), np.float32)
    for row in range(solutions.shape[0]):
        for column in range(solutions.shape[1]):
            work.fill(0)
            count = 0.0
            for down in range(3):
                for across in range(3):
                    square, weight = squares[row + down, column + across], np.float32((1 + down % 2) * (1 + across % 2))
                    if square >= 0:
                        count += weight * counts[square]
                        for i in range(_TAPS + 1):
                            for j in range(_TAPS):
                                work[i, j] += weight * moments[square, i, j]
            _conjugate_gradients(work, _RIDGE * count, _SYMMETRY * work[_TAPS // 2, _TAPS // 2], solutions[row, column])


@numba.njit(nogil=True, error_model="numpy")
def _conjugate_gradients(work: np.ndarray, ridge: float, symmetry: float, solution: np.ndarray) -> None:
    """Minimise the squared error + ridge · |h|² + symmetry · |h − h turned by 180°|² / 2, into `solution`.

    `work` holds the system's matrix, then its right side, then two rows to spare.
    """
    residual, direction, product = work[_TAPS], work[_TAPS + 1], work[_TAPS + 2]
    size = np.float32(0)
    for i in range(_TAPS):
        direction[i] = residual[i]
        size += residual[i] * residual[i]
    tolerance = 1e-8 * size + 1e-24
    for _ in range(_TAPS):
        if size <= tolerance:
            break
        curvature = 0.0
        for j in range(_TAPS):
            product[j] = 0
        for i in range(0, _TAPS, 3):  # The system is symmetric, and adding up its rows vectorises.
            first, second, third = direction[i], direction[i + 1], direction[i + 2]
            for j in range(_TAPS):
                product[j] = product[j] + work[i, j] * first + work[i + 1, j] * second + work[i + 2, j] * third
        for i in range(_TAPS):
            product[i] += ridge * direction[i] + symmetry * (direction[i] - direction[_TAPS - 1 - i])
            curvature += direction[i] * product[i]
        step, previous, size = size / curvature, size, np.float32(0)
        for i in range(_TAPS):
            solution[i] += step * direction[i]
            residual[i] -= step * product[i]
            size += residual[i] * residual[i]
        for i in range(_TAPS):
            direction[i] = residual[i] + size / previous * direction[i]
