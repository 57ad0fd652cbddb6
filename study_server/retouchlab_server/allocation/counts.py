"""How many places there are to be, and how often each trial is shown in them.

Every trial has a *key* and a *cell*. A place holds k trials of each cell, and no two of one key. Showing trial t
c[t] times in n places is possible exactly when

    c, summed over any cell, is n k,   and   c, summed over any key, is at most n

(see `dealing`). The quota asks for c >= need. The spare showings, c - need, are thus a flow through the network

    source --(n k - the cell's need)--> cell --> trial --> key --(n - the key's need)--> sink

and n places are enough if the greatest flow fills every cell. If n are enough, so are n + 1.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import maximum_flow

Counts = NDArray[np.int64]
SOURCE, SINK = 0, 1


@dataclass(frozen=True)
class Layout:
    """Each trial's key and cell, both numbered from 0, and the number of trials in a place."""

    keys: Counts
    cells: Counts
    size: int

    @cached_property
    def n_cells(self) -> int:
        return int(self.cells.max()) + 1

    @property
    def per_cell(self) -> int:
        return self.size // self.n_cells


def can_show_all(layout: Layout) -> bool:
    """Whether every trial fits into some place. If so, a place for each trial is certainly enough."""
    return _are_enough(layout, np.ones_like(layout.keys), len(layout.keys))


def fewest_places(layout: Layout, need: Counts, least: int, most: int) -> int:
    """The smallest number of places from `least` that meets the need, or a number above `most`."""
    least = max(least, totals(layout.keys, need).max(), -(-totals(layout.cells, need).max() // layout.per_cell))
    if least > most or _are_enough(layout, need, least):
        return int(least)
    return bisect_left(range(most + 1), True, lo=least, key=lambda n_places: _are_enough(layout, need, n_places))


def padded(
    layout: Layout, need: Counts, have: Counts, n_places: int, preferred: NDArray[np.bool_], rng: np.random.Generator
) -> Counts:
    """Counts that fill the places exactly. Spare showings go to the `preferred` trials first, and to the least rated.

    The trials' capacities rise one rating at a time, and each rise is filled before the next.
    """
    network = _Network(layout, need, n_places, rng.permutation(len(need)))
    ratings, room = have + need, np.zeros_like(need)
    flow = network.capacities(room) * 0
    for is_open in (preferred, np.ones_like(preferred)):
        reachable = maximum_flow(network.capacities(is_open * n_places), SOURCE, SINK).flow_value
        ceiling = ratings.min()
        while flow[[SOURCE]].sum() < reachable:
            ceiling += 1
            room = np.maximum(room, is_open * (ceiling - ratings))
            flow += maximum_flow(network.capacities(room) - flow, SOURCE, SINK).flow
    return need + flow[network.cells, network.trials]


def totals(groups: Counts, counts: Counts) -> Counts:
    """The sum of the counts in each group."""
    return np.bincount(groups, counts).astype(np.int64)


def graph(*arcs: tuple[Counts | int, Counts | int, Counts | int]) -> sparse.csr_array:
    """A network of capacities, from arcs given as their tails, heads and capacities."""
    tails, heads, capacities = np.hstack([np.broadcast_arrays(*arc) for arc in arcs]).astype(np.int32)
    n_nodes = max(tails.max(), heads.max()) + 1
    return sparse.csr_array((capacities, (tails, heads)), shape=(n_nodes, n_nodes))


class _Network:
    """The network of spare showings. Ties go to the trials that come first in `order`."""

    def __init__(self, layout: Layout, need: Counts, n_places: int, order: Counts) -> None:
        self.spare = n_places * layout.per_cell - totals(layout.cells, need)
        self.key_room = n_places - totals(layout.keys, need)
        self._cell_nodes = 2 + np.arange(len(self.spare))
        self._key_nodes = 2 + len(self.spare) + np.arange(len(self.key_room))
        self.cells, self.keys = self._cell_nodes[layout.cells], self._key_nodes[layout.keys]
        self.trials = self._key_nodes[-1] + 1 + order

    def capacities(self, room: Counts | int) -> sparse.csr_array:
        return graph(
            (SOURCE, self._cell_nodes, self.spare),
            (self.cells, self.trials, room),
            (self.trials, self.keys, room),
            (self._key_nodes, SINK, self.key_room),
        )


def _are_enough(layout: Layout, need: Counts, n_places: int) -> bool:
    network = _Network(layout, need, n_places, np.arange(len(need)))
    if min(network.spare.min(), network.key_room.min()) < 0:
        return False
    return bool(maximum_flow(network.capacities(n_places), SOURCE, SINK).flow_value == network.spare.sum())
