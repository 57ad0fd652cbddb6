"""Dealing trials into places, so that each gets its quota and all can be compared on one scale.

The showings still to be dealt are the edges of a bipartite graph between cells and keys. With n places left, every
cell has n k edges and no key has more than n. By König's edge-colouring theorem, some place then takes k edges from
each cell, at most one from any key, and one from every key that has n. Taking it leaves the same true of n - 1, so
dealing never gets stuck. Of those places we take one whose trials are most due, by the least

    due = (showings dealt + a uniform random number) / showings in all,

so that trials come round in random rounds, and a study that stops early is balanced too.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.counts import Counts, Layout, fewest_places, padded, totals

LINKING_SHARE = 0.1
TRIES_PER_SIZE = 3
SHORTLIST = 3
MAX_PLACES = 100_000


def deal_places(
    layout: Layout,
    quota: int,
    taken: Sequence[Sequence[int]],
    rng: np.random.Generator,
    *,
    linked: bool = True,
    has_grown: bool = False,
) -> list[list[int]]:
    """Places that bring every trial to its quota, given the places already `taken`. Trials are numbered from 0.

    None exceeds its quota unless places need filling up, or `linked` trials would otherwise fall into parts that share
    no observer. If the study `has_grown`, a share of each new place goes to earlier trials, to keep one scale.
    """
    n_trials, size = len(layout.keys), layout.size
    have = np.bincount([trial for place in taken for trial in place], minlength=n_trials)
    need = np.maximum(quota - have, 0)
    if not need.any():
        return []
    is_old = np.ones(n_trials, bool)
    if linked and has_grown and have.any():
        is_old[np.flatnonzero(have)[-1] + 1 :] = False
    n_places = fewest_places(layout, need, math.ceil(need[~is_old].sum() / (1 - LINKING_SHARE) / size), MAX_PLACES)
    if n_places > MAX_PLACES:
        raise InputError(
            f"{quota:,} ratings of each of {n_trials:,} pairs, {size:,} to a session, would take {n_places:,} "
            f"observers; the limit is {MAX_PLACES:,}. Lower ratings_per_pair, or raise trials."
        )
    hopeless = 4 * (n_places + len(taken)) + 20
    while n_places < hopeless:
        for _ in range(TRIES_PER_SIZE):
            places = _deal(layout, padded(layout, need, have, n_places, is_old, rng), n_places, rng)
            if not linked or size == 1 or is_connected(n_trials, [*taken, *places]):
                return places
        n_places += max(1, n_places // 20)
    raise InputError(
        f"With {size} items to a session, design.once_per and design.balance split the items into sets that share no "
        "observer, so their ratings could not be compared. Add items, or drop one of the two settings."
    )


def is_connected(n_trials: int, places: Sequence[Sequence[int]]) -> bool:
    """Whether a chain of shared places leads from every trial to every other."""
    links = np.array([(place[0], trial) for place in places for trial in place], int).reshape(-1, 2)
    graph = sparse.coo_array((np.ones(len(links)), links.T), shape=(n_trials, n_trials))
    return bool(connected_components(graph, directed=False)[0] == 1)


def _deal(layout: Layout, counts: Counts, n_places: int, rng: np.random.Generator) -> list[list[int]]:
    members = [np.flatnonzero(layout.cells == cell) for cell in range(layout.n_cells)]
    dealt, key_left = np.zeros_like(counts), totals(layout.keys, counts)
    places = []
    for places_left in range(n_places, 0, -1):
        due = (dealt + rng.random(len(counts))) / np.maximum(counts, 1)
        due[dealt == counts] = np.inf
        # A key with as many showings left as there are places must be in all of them.
        is_tight = key_left == places_left
        due[is_tight[layout.keys]] -= layout.size + 1
        chosen = _most_due(layout, due, members)
        if len(chosen) < layout.size or is_tight[layout.keys[chosen]].sum() < is_tight.sum():
            chosen = _least_total_due(layout, due)
        dealt[chosen] += 1
        key_left[layout.keys[chosen]] -= 1
        places.append(sorted(chosen.tolist()))
    return places


def _most_due(layout: Layout, due: NDArray[np.float64], members: list[Counts]) -> Counts:
    """The quick way, which may leave the place short: take trials as they fall due, if key and cell have room."""
    count = SHORTLIST * layout.per_cell
    listed = np.concatenate([cell[np.argpartition(due[cell], min(count, len(cell)) - 1)[:count]] for cell in members])
    listed = listed[np.argsort(due[listed])[: np.isfinite(due[listed]).sum()]]
    room, by_key = [layout.per_cell] * layout.n_cells, {}
    for trial, key, cell in zip(*np.array([listed, layout.keys[listed], layout.cells[listed]]).tolist(), strict=True):
        if room[cell] and key not in by_key:
            by_key[key] = trial
            room[cell] -= 1
    return np.array(list(by_key.values()))


def _least_total_due(layout: Layout, due: NDArray[np.float64]) -> Counts:
    """The sure way: assign a key of its own to each slot of each cell."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and few designs come to this.

    trials = np.argsort(due)[: np.isfinite(due).sum()]
    keys, columns = np.unique(layout.keys[trials], return_inverse=True)
    ranks = np.full((layout.n_cells, len(keys)), len(trials))
    np.minimum.at(ranks, (layout.cells[trials], columns), np.arange(len(trials)))
    slots = ranks.repeat(layout.per_cell, axis=0)
    return trials[slots[linear_sum_assignment(np.append(due[trials], np.inf)[slots])]]
