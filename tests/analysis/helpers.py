"""Small tables of ratings."""

import re

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from retouchlab_analysis.ratings.design import Design


def long_table(matrix):
    """Items in rows and observers in columns, with NaN for no rating."""
    wide = pd.DataFrame(np.array(matrix, dtype=float)).rename(index="i{}".format, columns="o{}".format)
    return wide.stack().dropna().rename_axis(["item", "observer"]).reset_index(name="rating")


def design_of(matrix):
    return Design.of(long_table(matrix))


def cells(table):
    return sorted(zip(table["observer"], table["item"], table["rating"], strict=True))


@st.composite
def sparse_matrices(draw, least=1, most=14):
    """Ratings of any size, density and scale, with or without differences between items, observers or repeats."""
    shape = draw(st.integers(least, most)), draw(st.integers(least, most))
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    item, observer, noise = (draw(st.sampled_from([1, 0, 0.2, 3])) for _ in range(3))
    values = rng.normal(0, item, (shape[0], 1)) + rng.normal(0, observer, shape[1]) + rng.normal(0, noise, shape)
    values = values.round().clip(-2, 2) if draw(st.booleans()) else values
    missing = rng.random(shape) < draw(st.sampled_from([0, 0.2, 0.5, 0.8]))
    missing[0, 0] = False
    return np.where(missing, np.nan, values)


def assert_adds_up(methods, entries, analysed):
    """Follow a methods paragraph's own numbers, as a reader would, from all entries to those that were analysed."""
    remaining = entries
    for sentence in methods.replace(",", "").split(". "):
        if match := re.fullmatch(r"Of the (\d+) [a-z ]+ we left out (.*)", re.sub(r" \(.*?\)", "", sentence)):
            assert int(match[1]) == remaining
            remaining -= sum(map(int, re.findall(r"\b\d+\b", match[2])))
        elif match := re.search(r"(?:gave|analysed the other) (\d+)", sentence):
            assert int(match[1]) == remaining
    assert remaining == analysed
