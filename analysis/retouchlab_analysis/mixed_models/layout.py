"""Arranging the mixed-model equations so that little of them is dense.

Some terms' effects fall into *blocks* that share no rating: each observer's intercept and slopes, or each condition's
items and observer-by-condition effects. With those first, and the other terms and the fixed effects as the *border*,
the cross-products are [[A, B], [B', D]] with A block-diagonal.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy import sparse

from retouchlab_analysis.estimate import NotEstimable
from retouchlab_analysis.mixed_models.model import Model

MAX_LEVELS = 10_000
"""The most effects in the border, which is a dense matrix: 800 MB at this limit."""

_LARGE_BLOCK = 64  # From this size a block is worth a turn of a Python loop to itself.
_DENSE = 0.1  # Above this share of entries, dense products are the faster.


@dataclass(frozen=True)
class Batch:
    """Blocks of about one size, padded to the same shape so that NumPy can work on them all at once."""

    columns: np.ndarray
    """The column of the design in each slot of each block. Padding is one past the last column."""
    slots: dict[int, slice]
    """Where each term lies in a block. The term with the most slots is first."""
    within: np.ndarray
    """A, as a stack of blocks."""
    coupling: np.ndarray | sparse.csr_array
    """B, with a row for each slot and a column for each of `touched`."""
    touched: np.ndarray
    """The places in the border that these blocks share a rating with."""


@dataclass(frozen=True)
class Layout:
    """The `batches` of blocks, the columns in the `border`, and their cross-products D."""

    batches: list[Batch]
    border: np.ndarray
    corner: sparse.coo_array

    @classmethod
    def of(cls, model: Model) -> "Layout":
        """The cheapest of the likely arrangements."""
        term_of = np.repeat(np.arange(len(model.terms)), model.sizes)
        options = [_blocks(model, np.flatnonzero(np.isin(term_of, terms))) for terms in _likely_terms(model)]
        inner, labels = min(options, key=lambda option: _cost(model, option[1]))
        sizes = np.bincount(labels)
        if max(model.n_random - len(inner), sizes.max()) > MAX_LEVELS:
            raise NotEstimable(
                f"Crossed REML is limited to {MAX_LEVELS:,} effects of items or of observers, whichever are fewer."
            )
        total = model.design.shape[1]
        border = np.setdiff1d(np.arange(total), inner, assume_unique=True)
        place = np.full(total, -1)
        place[border] = np.arange(len(border))
        kinds = np.where(sizes < _LARGE_BLOCK, -np.ceil(np.log2(sizes)) - 1, np.arange(len(sizes)))[labels]
        members = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
        batches = [_batch(model, inner[each], labels[each], term_of[inner[each]], place) for each in members]
        return cls(batches, border, model.cross[border][:, border].tocoo())


def _likely_terms(model: Model) -> list[tuple[int, ...]]:
    """Sets of terms that may form blocks: the largest few, or all that are nested in one."""
    order = np.argsort(-model.sizes, kind="stable").tolist()
    nested = [[k for k in order if model.terms[k].is_nested_in(outer)] for outer in model.terms]
    largest = [order[:count] for count in range(1, len(order))] if model.n_random > 4 * _LARGE_BLOCK else []
    return sorted({tuple(terms) for terms in [*nested, *largest]})


def _blocks(model: Model, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    links = model.cross[columns][:, columns]
    return columns, scipy.sparse.csgraph.connected_components(links, connection="strong")[1]


def _cost(model: Model, labels: np.ndarray) -> float:
    sizes, border = np.bincount(labels).astype(float), float(model.design.shape[1] - len(labels))
    return border**3 + np.sum(3 * sizes**3 + 2 * sizes**2 * border)


def _batch(model: Model, columns: np.ndarray, labels: np.ndarray, terms: np.ndarray, place: np.ndarray) -> Batch:
    block = np.unique(labels, return_inverse=True)[1]
    slot, slots, width = np.empty(len(columns), int), {}, 0
    for term in sorted(np.unique(terms), key=lambda term: -np.sum(terms == term)):
        own = np.flatnonzero(terms == term)
        own = own[np.argsort(block[own], kind="stable")]
        slot[own] = width + np.arange(len(own)) - np.searchsorted(block[own], block[own])
        slots[int(term)] = slice(width, width := int(slot[own].max()) + 1)
    table = np.full((block.max() + 1, width), len(place))
    table[block, slot] = columns

    entries = model.cross[columns].tocoo()
    inside = place[entries.col] < 0
    rows, partners = entries.row[inside], np.searchsorted(columns, entries.col[inside])
    within = np.zeros((len(table), width, width))
    within[block[rows], slot[rows], slot[partners]] = entries.data[inside]

    rows, places = entries.row[~inside], place[entries.col[~inside]]
    is_touched = np.bincount(places, minlength=1) > 0
    touched, cells = np.flatnonzero(is_touched), ((block * width + slot)[rows], (np.cumsum(is_touched) - 1)[places])
    coupling = sparse.coo_array((entries.data[~inside], cells), shape=(table.size, len(touched)))
    is_dense = coupling.nnz > _DENSE * table.size * len(touched)
    return Batch(table, slots, within, coupling.toarray() if is_dense else coupling.tocsr(), touched)
