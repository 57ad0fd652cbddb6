"""Dividing pairs among places, so that each pair gets its quota and all can be compared on one scale."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from retouchlab_inputs.errors import InputError

Counts = NDArray[np.int64]
LINKING_SHARE = 0.1
TRIES_PER_SIZE = 3
MAX_PLACES = 100_000


def design_places(
    n_pairs: int, size: int, quota: int, taken: Sequence[Sequence[int]], rng: np.random.Generator
) -> list[list[int]]:
    """Places of `size` distinct pairs that bring every pair to its quota, given the places already `taken`.

    Pairs are numbered from 0. No pair exceeds its quota unless the last place needs filling up, or the design would
    otherwise fall into parts that share no observer. Any first part of the list is nearly balanced too.
    """
    have = np.bincount([pair for place in taken for pair in place], minlength=n_pairs)
    need = np.maximum(quota - have, 0)
    if not need.any():
        return []
    # Once a study is under way, a share of every new place goes to pairs already rated, to tie the new ones to them.
    slots = max(need.sum(), need[have == 0].sum() / (1 - LINKING_SHARE) if have.any() else 0)
    n_places = max(math.ceil(slots / size), int(need.max()))
    if n_places > MAX_PLACES:
        raise InputError(
            f"{quota:,} ratings of each of {n_pairs:,} pairs, {size:,} to a session, would take {n_places:,} "
            f"observers; the limit is {MAX_PLACES:,}. Lower ratings_per_pair, or raise trials."
        )
    while True:
        for _ in range(TRIES_PER_SIZE):
            places = _deal(_padded(need, have, n_places, size, rng), n_places, size, rng)
            if size == 1 or is_connected(n_pairs, [*taken, *places]):
                return places
        n_places += max(1, n_places // 20)


def is_connected(n_pairs: int, places: Sequence[Sequence[int]]) -> bool:
    """Whether a chain of shared places leads from every pair to every other."""
    links = np.array([(place[0], pair) for place in places for pair in place], int).reshape(-1, 2)
    graph = sparse.coo_array((np.ones(len(links)), links.T), shape=(n_pairs, n_pairs))
    return bool(connected_components(graph, directed=False)[0] == 1)


def _padded(need: Counts, have: Counts, n_places: int, size: int, rng: np.random.Generator) -> Counts:
    """Counts that fill the places exactly. Spare slots go first to pairs that link new places to earlier ones."""
    counts = need.copy()
    while spare := n_places * size - int(counts.sum()):
        has_room = counts < n_places
        linking = has_room & (have > 0)
        candidates = np.flatnonzero(linking if linking.any() else has_room)
        least_rated_first = np.argsort((have + counts)[candidates] + rng.random(len(candidates)))
        counts[candidates[least_rated_first[:spare]]] += 1
    return counts


def _deal(counts: Counts, n_places: int, size: int, rng: np.random.Generator) -> list[list[int]]:
    """Deal each pair's showings out evenly, at random within each of its turns."""
    dealt = np.zeros_like(counts)
    places = []
    for places_left in range(n_places, 0, -1):
        due = (dealt + rng.random(len(counts))) / np.maximum(counts, 1)
        due[dealt == counts] = np.inf
        # A pair with as many showings left as there are places must be in all of them.
        due[counts - dealt == places_left] = -np.inf
        chosen = np.argpartition(due, size - 1)[:size]
        dealt[chosen] += 1
        places.append(sorted(chosen.tolist()))
    return places
