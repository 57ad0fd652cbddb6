"""Random tables of items, with designs for them."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from retouchlab_server.allocation.catalogue import Catalogue, Item
from retouchlab_server.settings.design import Design

seeds = st.integers(0, 2**32 - 1)


def table(sources, tools=3, strengths=1):
    """Every original, retouched by every tool at every strength."""
    rows = product(range(sources), "ABCDEF"[:tools], range(strengths))
    return [{"source": f"s{source}", "tool": tool, "strength": str(strength)} for source, tool, strength in rows]


def catalogue_of(rows, calibration=(), named=None, **design):
    items = [
        Item(number, f"item{number}", row | {"answer": "3"}, change=number, calibrates=number in calibration)
        for number, row in enumerate(rows)
    ]
    named = {kind: [items[number] for number in numbers] for kind, numbers in (named or {}).items()}
    return Catalogue(items, Design(**design), named)


@dataclass
class Case:
    rows: list
    design: dict
    most: int
    quota: int


@st.composite
def cases(draw, gaps=True, most_sources=14):
    """A design, and a table that may have `gaps`. Sessions have up to `most` trials."""
    compared = draw(st.booleans())
    rows = table(draw(st.integers(4, most_sources)), draw(st.integers(1 + compared, 3)), draw(st.integers(1, 2)))
    if gaps:
        dropped = draw(st.sets(st.integers(0, len(rows) - 1), max_size=3))
        rows = [row for number, row in enumerate(rows) if number not in dropped]
    subsets = [{"name": row, "where": {"strength": row}} for row in sorted({row["strength"] for row in rows})]
    design = {
        "once_per": draw(st.sampled_from(["", "source"])),
        "balance": draw(st.sampled_from([[], ["tool"], ["tool", "strength"]])),
        "compare_within": "source" if compared else "",
        "arms": draw(st.sampled_from([[], [{"name": "a"}, {"name": "b"}], [*subsets, {"name": "all"}]])),
    }
    return Case(rows, design, draw(st.integers(3, 18)), draw(st.integers(1, 6)))


def incidence(n_items, places):
    matrix = np.zeros((len(places), n_items), int)
    for row, place in zip(matrix, places, strict=True):
        np.add.at(row, np.ravel(place).astype(int), 1)
    return matrix


def n_parts(matrix):
    used = matrix[:, matrix.any(axis=0)]
    return connected_components(used.T @ used)[0]


def wanted_trials(case, arm):
    where = next((each.get("where", {}) for each in case.design["arms"] if each["name"] == arm), {})
    items = [number for number, row in enumerate(case.rows) if where.items() <= row.items()]
    if not case.design["compare_within"]:
        return {(item,) for item in items}
    return {(a, b) for a, b in combinations(items, 2) if case.rows[a]["source"] == case.rows[b]["source"]}


def cell(case, trial):
    return tuple(sorted(tuple(case.rows[item][column] for column in case.design["balance"]) for item in trial))
