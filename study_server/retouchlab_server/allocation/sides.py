"""Which of two compared items goes on the left.

Each showing has a sign: +1 in its trial's own order, and -1 swapped. The signs are to sum to -1, 0 or 1 in each place,
in each cell of a place, and for each trial, its earlier showings included. Alternating them along each place, cell by
cell, settles the first two. Then draw the arcs

    trial --> cell of a place --> place --> sink

forwards where the showing, or the sum, is positive, and backwards where it is negative. Changing the signs along a
path lowers the sum of its first trial by 2, raises that of its last, and unsettles nothing between. A greatest flow
finds such paths from all trials whose sums are too high; the same with all signs reversed mends those too low.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import maximum_flow

from retouchlab_server.allocation.counts import SINK, SOURCE, Counts, Layout, graph, totals


def choose_sides(layout: Layout, places: Sequence[Sequence[int]], lead: Counts, rng: np.random.Generator) -> Counts:
    """The sign of each trial of each place. `lead` is the sum of each trial's signs so far."""
    trials = np.array(places)
    cells = layout.cells[trials]
    turns = np.argsort(np.argsort(cells + rng.random(cells.shape)))
    signs = 1 - 2 * ((turns + rng.integers(2, size=(len(trials), 1))) % 2)
    groups = cells + layout.n_cells * np.arange(len(trials))[:, None]
    for direction in (1, -1):
        lowered = _lowered(direction * signs.ravel(), direction * lead, trials.ravel(), groups.ravel(), layout.n_cells)
        signs = direction * lowered.reshape(trials.shape)
    return signs


def _lowered(signs: Counts, lead: Counts, trials: Counts, groups: Counts, n_cells: int) -> Counts:
    trial_sums = lead + np.bincount(trials, signs, len(lead)).astype(np.int64)
    group_sums, place_sums = totals(groups, signs), totals(groups // n_cells, signs)
    nodes = 2 + np.arange(len(lead) + len(group_sums) + len(place_sums))
    trial_nodes, group_nodes, place_nodes = np.split(nodes, np.cumsum([len(lead), len(group_sums)]))
    showings = trial_nodes[trials], group_nodes[groups]
    network = graph(
        (SOURCE, trial_nodes, np.maximum(trial_sums, 0) // 2),
        (trial_nodes, SINK, np.maximum(1 - trial_sums, 0) // 2),
        _arcs(*showings, signs),
        _arcs(group_nodes, place_nodes.repeat(n_cells), group_sums),
        (place_nodes, SINK, np.maximum(place_sums, 0)),
    )
    return signs - 2 * maximum_flow(network, SOURCE, SINK).flow[showings]


def _arcs(tails: Counts, heads: Counts, signs: Counts) -> tuple[Counts, Counts, Counts]:
    return np.where(signs > 0, tails, heads), np.where(signs > 0, heads, tails), np.abs(signs)
