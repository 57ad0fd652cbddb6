"""The eleven dissimilarities between energy maps.

Pearson's ρ gives D = (1 − √((1 + ρ) / 2))². A similarity S from the joint histogram gives D = (1 − √S)², but the
correlation ratio gives 1 − S. Each of these five is also taken on the maps' ridges alone, and RGFF is the eleventh.

Reference: Dosil, Fdez-Vidal and Pardo (2005).
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from retouchlab_inputs.errors import InputError
from retouchlab_metric.patterns import histograms
from retouchlab_metric.patterns.correlation import correlation_distance, correlation_matrix
from retouchlab_metric.patterns.rgff import rgff_matrix

ON_MAXIMA = "-maxima"
GLOBAL_MEASURES = ("correlation", *histograms.SIMILARITIES)
MEASURES = (*GLOBAL_MEASURES, *(measure + ON_MAXIMA for measure in GLOBAL_MEASURES), "rgff")


def dissimilarity(
    first: ArrayLike,
    second: ArrayLike,
    measure: str = "correlation",
    *,
    directions: Sequence[ArrayLike] | None = None,
    bins: int = 32,
) -> float:
    """The dissimilarity of two maps of one shape, by any of `MEASURES`.

    A complex map is a filter's response: its amplitude is compared, and "rgff" uses its phase too. The measures on
    maxima need `directions`, the two filters' axes, each a vector in the order of the array's axes. `bins` is the side
    of the joint histogram.

    Results lie between 0 and 1, but for "rgff", which has no upper bound. "toussaint" and "lin-k" reach 0 for
    identical maps only if their values fill the bins evenly.
    """
    if np.shape(first) != np.shape(second) or np.ndim(first) == 0 or np.size(first) == 0:
        raise InputError(f"The maps must be arrays of one shape, not {np.shape(first)} and {np.shape(second)}.")
    pair = np.array([first, second])
    if not np.isfinite(pair).all():
        raise InputError("A map has missing or infinite values (NaN or inf). Fill them in, or crop them away.")
    maps, phases = (np.abs(pair), np.angle(pair)) if np.iscomplexobj(pair) else (pair.astype(float), None)
    matrices = dissimilarity_matrices(maps, [measure], directions=directions, phases=phases, bins=bins)
    return float(matrices[measure][0, 1])


def dissimilarity_matrices(
    maps: np.ndarray,
    measures: Sequence[str],
    *,
    directions: Sequence[ArrayLike] | None = None,
    phases: np.ndarray | None = None,
    bins: int = 32,
) -> dict[str, np.ndarray]:
    """For each measure, the dissimilarity of every pair in a stack of real maps, with zeros on the diagonal.

    Measures that are asked for together share their histograms. See `dissimilarity` for the other arguments.
    """
    for measure in measures:
        check_measure(measure)
    if not 2 <= bins <= histograms.MAX_BINS:
        raise InputError(f"The number of bins must be from 2 to {histograms.MAX_BINS}, not {bins}.")
    matrices = _global_matrices(maps, set(measures), bins)
    if starred := {measure.removesuffix(ON_MAXIMA) for measure in measures if measure.endswith(ON_MAXIMA)}:
        ridges = _global_matrices(_stack_maxima(maps, directions), starred, bins)
        matrices |= {measure + ON_MAXIMA: matrix for measure, matrix in ridges.items()}
    if "rgff" in measures:
        matrices["rgff"] = rgff_matrix(maps, phases)
    return {measure: matrices[measure] * (1 - np.eye(len(maps))) for measure in measures}


def check_measure(measure: str) -> None:
    """Refuse a name that is not in `MEASURES`."""
    if measure not in MEASURES:
        raise InputError(f"There is no measure called {measure!r}. Choose one of: {', '.join(MEASURES)}.")


def suppress_non_maxima(energy: np.ndarray, direction: ArrayLike) -> np.ndarray:
    """The map with zeros wherever it does not peak along `direction`. Like the filters, this wraps round."""
    vector = np.asarray(direction, float)
    if vector.shape != (energy.ndim,) or not vector.any():
        raise InputError(f"A direction is a vector of {energy.ndim} numbers, not all zero, but one is {vector}.")
    step = np.rint(vector / np.abs(vector).max()).astype(int)
    behind, ahead = (np.roll(energy, tuple(sign * step), range(energy.ndim)) for sign in (1, -1))
    return energy * ((energy >= np.maximum(behind, ahead)) & (energy > np.minimum(behind, ahead)))


def _stack_maxima(maps: np.ndarray, directions: Sequence[ArrayLike] | None) -> np.ndarray:
    if directions is None or len(directions) != len(maps):
        raise InputError("A measure on maxima needs `directions`: for each map, the axis along which it peaks.")
    maxima = np.empty(maps.shape, maps.dtype)
    for index, direction in enumerate(directions):
        maxima[index] = suppress_non_maxima(maps[index], direction)
    return maxima


def _global_matrices(maps: np.ndarray, measures: Iterable[str], bins: int) -> dict[str, np.ndarray]:
    matrices = {}
    if "correlation" in measures:
        matrices["correlation"] = correlation_distance(correlation_matrix(maps))
    if wanted := histograms.SIMILARITIES.keys() & measures:
        for measure, similarity in histograms.similarity_matrices(maps, wanted, bins).items():
            matrices[measure] = 1 - similarity if measure == "correlation-ratio" else (1 - np.sqrt(similarity)) ** 2
    return matrices
