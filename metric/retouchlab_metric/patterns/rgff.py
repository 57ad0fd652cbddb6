"""The RGFF dissimilarity, which compares local statistics around each map's energy maxima."""

import numpy as np
from scipy import ndimage
from scipy.special import entr

BETA = 3  # The exponent that pools over maxima.
STRONGEST_MAXIMA = 40  # Of each map. With all of them, the cost grows with the square of the number of samples.


def rgff_matrix(maps: np.ndarray, phases: np.ndarray | None) -> np.ndarray:
    """The RGFF dissimilarity of every pair of maps. Without `phases`, the other four statistics decide."""
    peaks = np.array([np.abs(energy).max() or 1 for energy in maps])
    # For each map, an array (its maxima, five statistics, all maps).
    statistics = [
        np.array([_local_statistics(maps, phases, peaks, *place) for place in _neighbourhoods(energy)])
        for energy in maps
    ]
    largest = np.max([np.abs(values[:, :, own]).max(0) for own, values in enumerate(statistics)], axis=0)
    weights = 1 / np.where(largest > 0, largest, 1)
    one_way = np.array([_pooled_difference(values, own, weights) for own, values in enumerate(statistics)])
    return one_way**2 + one_way.T**2


def _neighbourhoods(energy: np.ndarray) -> list[tuple[np.ndarray, float]]:
    """The strongest maxima, each with its distance to the nearest minimum."""
    is_maximum = energy == ndimage.maximum_filter(energy, 3)
    strongest = np.argsort(-energy[is_maximum], kind="stable")[:STRONGEST_MAXIMA]
    minima = np.argwhere(energy == ndimage.minimum_filter(energy, 3))
    return [
        (centre, max(1.0, np.linalg.norm(minima - centre, axis=1).min()))
        for centre in np.argwhere(is_maximum)[strongest]
    ]


def _local_statistics(
    maps: np.ndarray, phases: np.ndarray | None, peaks: np.ndarray, centre: np.ndarray, radius: float
) -> np.ndarray:
    """Each map's phase and energy at `centre`, and its entropy, contrast and deviation within `radius` of it."""
    reach = int(radius)
    box = [
        slice(max(0, at - reach), min(side, at + reach + 1)) for at, side in zip(centre, maps.shape[1:], strict=True)
    ]
    inside = np.sqrt(sum((grid - at) ** 2 for grid, at in zip(np.ogrid[*box], centre, strict=True))) <= radius
    values = np.abs(maps[:, *box][:, inside]) / peaks[:, None]
    total, deviation = np.maximum(values.sum(1), np.finfo(np.float32).tiny), values.std(1)
    return np.array(
        [
            np.zeros(len(maps)) if phases is None else phases[:, *centre],
            maps[:, *centre] / peaks,
            entr(values / total[:, None]).sum(1),
            deviation / total * values.shape[1],
            deviation,
        ]
    )


def _pooled_difference(statistics: np.ndarray, own: int, weights: np.ndarray) -> np.ndarray:
    difference = np.abs(statistics - statistics[:, :, [own]])
    difference[:, 0] = np.minimum(difference[:, 0], np.abs(2 * np.pi - difference[:, 0]))  # Phase is circular.
    return np.mean(np.einsum("k,pkm->pm", weights, difference) ** BETA, axis=0) ** (1 / BETA)
