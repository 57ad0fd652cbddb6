"""Random tables of items, with designs for them."""

from dataclasses import dataclass
from itertools import product

from hypothesis import strategies as st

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
