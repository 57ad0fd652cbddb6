"""The inner loops of the joint histograms and of RGFF, compiled by Numba."""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True)
def count_pairs(codes: np.ndarray, bins: int) -> np.ndarray:
    """Joint counts for the pairs i <= j, from one pass over the samples for every three pairs.

    A histogram of three maps holds those of its three pairs, and the triples whose indices add up to a multiple of
    the number of maps contain every pair.
    """
    count = len(codes)
    joint = np.zeros((count, count, bins, bins), np.uint32)
    for i in range(count):
        for j in range(i, count):
            k = -(i + j) % count
            if k >= j:
                triple = _count_triple(codes[i], codes[j], codes[k], bins)
                joint[i, j], joint[i, k], joint[j, k] = _margins(triple)
    return joint


@numba.njit(cache=True, nogil=True)
def _count_triple(first: np.ndarray, second: np.ndarray, third: np.ndarray, bins: int) -> np.ndarray:
    counts = np.zeros(bins**3, np.uint32)
    width = np.uint32(bins)
    cells = np.empty(2048, np.uint32)
    for start in range(0, len(first), len(cells)):
        a, b, c = first[start:], second[start:], third[start:]
        size = min(len(cells), len(a))
        for sample in range(size):  # Apart from the counting, this loop compiles to vector instructions.
            cells[sample] = (a[sample] * width + b[sample]) * width + c[sample]
        for sample in range(size):
            counts[cells[sample]] += 1
    return counts.reshape(bins, bins, bins)


@numba.njit(cache=True, nogil=True)
def _margins(triple: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sums along each axis, in one pass; Numba's own `sum(axis)` would take longer than the counting."""
    bins = len(triple)
    ab, ac, bc = np.zeros((3, bins, bins), np.uint32)
    for a in range(bins):
        for b in range(bins):
            row = triple[a, b]
            ab[a, b] = row.sum()
            for c in range(bins):
                ac[a, c] += row[c]
                bc[b, c] += row[c]
    return ab, ac, bc


@numba.njit(cache=True, nogil=True)
def sum_over_balls(running: np.ndarray, centres: np.ndarray, squared_radii: np.ndarray) -> np.ndarray:
    """The sum of each channel of a volume (z, y, x, channel) in each ball, from its running sums along x."""
    depth, height, width, channels = running.shape
    sums = np.zeros((len(centres), channels))
    for ball in range(len(centres)):
        z0, y0, x0 = centres[ball]
        reach = int(np.sqrt(squared_radii[ball]))
        for z in range(max(0, z0 - reach), min(depth, z0 + reach + 1)):
            for y in range(max(0, y0 - reach), min(height, y0 + reach + 1)):
                left = squared_radii[ball] - (z - z0) ** 2 - (y - y0) ** 2
                if left < 0:
                    continue
                half = int(np.sqrt(left))
                before, last = x0 - half - 1, min(width - 1, x0 + half)
                for channel in range(channels):
                    outside = running[z, y, before, channel] if before >= 0 else 0.0
                    sums[ball, channel] += running[z, y, last, channel] - outside
    return sums
