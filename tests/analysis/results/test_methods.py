"""The methods paragraph accounts for every entry in the data."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retouchlab_analysis import analyze, read_ratings, simulate_ratings
from tests.analysis.helpers import assert_adds_up, long_table


@given(seed=st.integers(0, 10_000), shares=st.tuples(*[st.sampled_from([0, 0.1, 0.4])] * 4), where=st.booleans())
def test_the_numbers_of_a_long_table_add_up(seed, shares, where):
    rng, (unwanted, empty, repeated, hasty) = np.random.default_rng(seed), shares
    table = simulate_ratings(12, 10, 5, seed=seed).ratings
    table = pd.concat([table, table.sample(frac=repeated, random_state=seed)], ignore_index=True)
    observer = pd.factorize(table["observer"])[0]
    table["ok"] = np.where((rng.random(10) < unwanted)[observer] | (rng.random(len(table)) < unwanted), "no", "yes")
    table["response_ms"] = np.where(rng.random(10) < hasty, 200, 3000)[observer]
    table["rating"] = table["rating"].mask(rng.random(len(table)) < empty)
    analysis = analyze(read_ratings(table, where={"ok": "yes"}) if where else table)
    assert_adds_up(analysis.methods, len(table), len(analysis.kept))
    for role in ("observer", "item"):
        lost = map(int, re.findall(rf"removing [^)]*?(\d+) {role}", analysis.methods))
        assert sum(lost) + analysis.kept[role].nunique() == table[role].nunique()


@given(seed=st.integers(0, 10_000), rows=st.sampled_from(["items", "observers"]), ignore=st.booleans())
def test_the_numbers_of_a_matrix_add_up(seed, rows, ignore):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(1, 6, (9, 6))).mask(rng.random((9, 6)) < 0.2).add_prefix("c")
    table = table.assign(ok=["yes", "yes", *rng.choice(["yes", "no"], 7)]).rename(index="r{}".format)
    options = {"rows": rows, "scale": (1, 5), "where": {"ok": "yes"}, "ignore": ["c0"] * ignore}
    analysis = analyze(read_ratings(table.rename_axis("id"), **options))
    assert_adds_up(analysis.methods, 9 * 6, len(analysis.kept))


def test_an_observer_whom_a_filter_drops_is_reported():
    table = simulate_ratings(8, 5, 8).ratings
    table["ok"] = np.where(table["observer"] == "sim0002", "no", "yes")
    methods = analyze(read_ratings(table, where={"ok": "yes"}), screen="none").methods
    assert "Of the 40 entries in the data, we left out 8 where 'ok' was not 'yes' (removing 1 observer)." in methods
    assert "No observers were excluded" not in methods


def test_previews_count_as_left_out_and_qualtrics_headings_do_not(tmp_path):
    (tmp_path / "export.csv").write_text(
        "ResponseId,RecordedDate,DistributionChannel,Consent,Q1,Q2,Q3\n"
        "Response ID,Recorded Date,Distribution Channel,Agree?,Rate Ann,Rate Bo,Rate Cy\n"
        "R_1,2024-01-01,preview,given,1,1,1\nR_2,2024-01-01,anonymous,refused,2,2,4\n"
        "R_3,2024-01-01,anonymous,given,1,3,5\nR_4,2024-01-01,anonymous,given,2,,4\n"
    )
    methods = analyze(read_ratings(tmp_path / "export.csv", where={"Consent": "given"})).methods
    assert_adds_up(methods, 12, 5)
    assert "3 from previews and tests (removing 1 observer)" in methods


def test_each_item_of_a_rejected_assignment_counts(tmp_path):
    (tmp_path / "batch.csv").write_text(
        "HITId,WorkerId,AssignmentStatus,Input.url1,Input.url2,Answer.q1,Answer.q2\n"
        "H,A,Approved,x,y,1,4\nH,B,Approved,x,y,2,5\nH,C,Rejected,x,y,3,3\n"
    )
    methods = analyze(read_ratings(tmp_path / "batch.csv", where={"AssignmentStatus": "Approved"})).methods
    assert_adds_up(methods, 6, 4)
    assert "removing 1 observer" in methods


@pytest.mark.parametrize("status", ["completed", "withdrawn"])
def test_a_session_without_ratings_stays_in_the_count_of_sessions(status):
    ratings = simulate_ratings(8, 4, 8).ratings
    observers = pd.DataFrame({"status": ["completed"] * 4 + [status]}, [*ratings["observer"].unique(), "other"])
    assert re.search(
        r"Of 5 sessions begun, 4 were completed \([a-z ]+: 1\)", analyze(ratings, observers=observers).methods
    )


def test_the_methods_paragraph_describes_the_sample():
    observers = pd.DataFrame({"answer_age": ["18-24", None], "minutes": [10, 20]}, index=["o0", "o1"])
    methods = analyze(long_table([[1, 2], [3, 3], [5, 4]]), observers=observers, seed=7).methods
    for part in ("age (18-24: 1; no answer: 1)", "15.0 minutes", "ICC(2,k) = ", "retouchlab 0.", "seed 7"):
        assert part in methods
