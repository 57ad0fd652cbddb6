"""The RGFF dissimilarity, which compares local statistics around each map's energy maxima.

Five statistics Tₖ are taken in the ball that reaches from a maximum p of map i to the nearest minimum: phase, energy,
entropy, contrast and deviation. With each scaled by its largest value,

    μ(p) = Σₖ |Tₖ of map i at p − Tₖ of map j at p|,   D(i, j) = (mean over p of μ(p)^β)^(1 / β),

and the dissimilarity is D(i, j)² + D(j, i)².

Reference: Rodríguez-Sánchez, García, Fdez-Valdivia and Fdez-Vidal, "The RGFF representational model", IEEE
Transactions on Pattern Analysis and Machine Intelligence 21(10), 1999.
"""

import numpy as np
from scipy import ndimage, spatial

from retouchlab_inputs.errors import InputError

BETA = 3  # The exponent that pools over maxima.
STRONGEST_MAXIMA = 40  # Of each map. With all of them, the cost grows with the square of the number of samples.
_TINY = 1e-300


def rgff_matrix(maps: np.ndarray, phases: np.ndarray | None) -> np.ndarray:
    """The RGFF dissimilarity of every pair of maps. Without `phases`, the other four statistics decide."""
    if maps.ndim > 4:
        raise InputError(f"RGFF compares maps of up to 3 axes, but these have {maps.ndim - 1}.")
    maps = maps.reshape(len(maps), *[1] * (4 - maps.ndim), *maps.shape[1:])
    found = [_neighbourhoods(energy) for energy in maps]
    centres, squared_radii = (np.concatenate(parts) for parts in zip(*found, strict=True))
    owners = np.repeat(np.arange(len(maps)), [len(own) for own, _ in found])
    phase = np.zeros((len(maps), len(centres))) if phases is None else phases.reshape(maps.shape)[:, *centres.T]
    # Both have the axes (statistic, map, maximum); `own` holds only the map to which each maximum belongs.
    statistics = np.stack(
        [phase, *np.stack([_local_statistics(energy, centres, squared_radii) for energy in maps], axis=1)]
    )
    own = np.take_along_axis(statistics, owners[None, None], axis=1)
    difference = np.abs(statistics - own)
    difference[0] = np.minimum(difference[0], np.abs(2 * np.pi - difference[0]))  # Phase is circular.
    largest = np.abs(own).max(2, keepdims=True)
    combined = (difference / np.where(largest > 1e-6, largest, 1)).sum(0) ** BETA
    one_way = np.array([combined[:, owners == index].mean(1) for index in range(len(maps))]) ** (1 / BETA)
    return one_way**2 + one_way.T**2


def _neighbourhoods(energy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The strongest maxima, and the squared distance from each to the nearest minimum."""
    size = np.minimum(energy.shape, 2) * 2 - 1
    is_maximum = energy == ndimage.maximum_filter(energy, size)
    centres = np.argwhere(is_maximum)[np.argsort(-energy[is_maximum], kind="stable")[:STRONGEST_MAXIMA]]
    minima = spatial.KDTree(np.argwhere(energy == ndimage.minimum_filter(energy, size)))
    return centres, np.rint(minima.query(centres)[0] ** 2).astype(int)


def _local_statistics(energy: np.ndarray, centres: np.ndarray, squared_radii: np.ndarray) -> np.ndarray:
    """The normalised energy at each centre, and its entropy, contrast and deviation in the ball around it."""
    from retouchlab_metric.patterns.loops import sum_over_balls  # Numba is slow to import.

    values = np.abs(energy, dtype=float)
    values /= values.max() or 1
    powers = np.stack([np.ones_like(values), values, values**2, values * np.log(values + _TINY)], axis=-1)
    count, total, squares, logs = sum_over_balls(powers.cumsum(-2, out=powers), centres, squared_radii).T
    empty = total < 1e-9
    total[empty] = 1
    deviation = np.sqrt(np.maximum(squares / count - (total / count) ** 2, 0))
    return np.array([values[*centres.T], np.log(total) - logs / total, deviation / total * count, deviation]) * ~empty
