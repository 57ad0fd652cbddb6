"""Comparing ratings by the columns of a table of items."""

import numpy as np
import pandas as pd
import pytest

import retouchlab
from retouchlab_analysis import compare, simulate_ratings

RATINGS = simulate_ratings(12, 10, 12).ratings[["observer", "item", "rating"]]
NAMES = sorted(RATINGS["item"].unique())
ITEMS = pd.DataFrame({"item": NAMES, "waist_width": np.linspace(-9, 2, 12), "Skin": ["less", "more"] * 6})


@pytest.mark.parametrize("by", ["waist_width", "Skin"])
def test_the_result_is_that_of_the_joined_table(by):
    joined = retouchlab.analyze(RATINGS.merge(ITEMS), by=by, screen="none").comparison
    found = retouchlab.analyze(RATINGS, with_table=ITEMS[::-1], by=by, screen="none").comparison
    pd.testing.assert_frame_equal(found.tests, joined.tests)


def test_items_may_be_named_by_their_files_and_gaps_are_left_out(run, tmp_path):
    items = ITEMS.assign(item=range(12), after=[f"after/{name}.jpg" for name in NAMES])
    items.loc[0, "waist_width"] = np.nan
    items[:-1].to_csv(tmp_path / "statistics.csv", index=False, sep=";", decimal=",")
    RATINGS.to_csv(tmp_path / "ratings.csv", index=False)
    options = "--with", tmp_path / "statistics.csv", "--by", "Waist Width", "--screen", "none", "--json"
    printed = run("analyze", tmp_path / "ratings.csv", *options).json
    expected = compare(RATINGS.merge(ITEMS[1:-1]), by="WAIST_WIDTH").tests
    assert printed["comparison"]["tests"][0]["F"] == pytest.approx(expected["F"].iloc[0])
    assert any("lacks 1 item" in note for note in printed["notes"])


@pytest.mark.parametrize(
    ("items", "by", "cause"),
    [
        (ITEMS, None, "no --by"),
        (ITEMS, "height", "no column 'height'"),
        (ITEMS.assign(item=range(12)), "Skin", "none of the rated items"),
        (pd.concat([ITEMS, ITEMS]), "Skin", "already has a row"),
    ],
)
def test_a_table_that_cannot_be_joined_is_refused(items, by, cause):
    with pytest.raises(retouchlab.InputError, match=cause):
        retouchlab.analyze(RATINGS, with_table=items, by=by)
