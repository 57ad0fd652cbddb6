"""Scores and intervals, against R, closed forms and simulated truth."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import norm

import retouchlab
from retouchlab_analysis.choices import Choices, analyze_choices, scale_choices, simulate_choices, thurstone
from retouchlab_inputs.errors import InputError


def table(*rows):
    """From texts such as "a>b", each chosen by another observer."""
    pairs = [row.split(">") for row in rows]
    cells = [(f"o{at}", *pair[:: 1 if at % 2 else -1], pair[0]) for at, pair in enumerate(pairs)]
    return pd.DataFrame(cells, columns=["observer", "first", "second", "chosen"])


def test_real_choices_give_rs_scores_and_errors(shared):
    folder = shared / "comparisons" / "tone_mapping_pairs"
    found = retouchlab.analyze(folder / "choices.csv", content="source").to_dict()
    scales = json.loads((folder / "reference.json").read_text())["scales"]
    scales = [scale for scale in scales if scale["model"] == "thurstone" and scale["bias_reduced"]]
    assert len(scales) == 6
    for scale in scales:
        ours = found["contents"][scale["source"]] if scale["source"] else found["scores"]
        for item in scale["scores"]:
            expected = [item["jod"], 1.4826 * item["se_clustered"], 1.4826 * item["se"]]
            assert [ours[item["level"]][name] for name in ("score", "se", "se_plain")] == pytest.approx(
                expected, abs=1e-4
            )


def test_a_preference_of_three_in_four_is_one_jod():
    scores = scale_choices(table(*["a>b"] * 3000, *["b>a"] * 1000))["score"]
    assert scores.to_dict() == pytest.approx({"a": 0.5, "b": -0.5}, abs=1e-3)


@pytest.mark.parametrize("wins", [1, 5, 200])
def test_a_unanimous_pair_is_finite_and_uncertain(wins):
    lead = brentq(lambda eta: wins * norm.pdf(eta) / norm.cdf(eta) - eta / 2, 0, 9)  # One pair has a leverage of 1.
    best = scale_choices(table(*["a>b"] * wins)).loc["a"]
    assert best["score"] == pytest.approx(1.4826 * lead / 2)
    assert best["high"] - best["low"] > 0.8


@given(st.lists(st.permutations("abcdefgh").map(lambda items: ">".join(items[:2])), min_size=1, max_size=40))
def test_any_choices_are_scaled_whatever_their_order_and_sides(rows):
    choices = table(*rows)
    scores = scale_choices(choices).sort_index()
    turned = scale_choices(choices[::-1].rename(columns={"first": "second", "second": "first"})).sort_index()
    assert turned[["score", "low", "high"]].to_numpy() == pytest.approx(
        scores[["score", "low", "high"]].to_numpy(), abs=1e-5
    )
    assert scores.groupby("scale")["score"].mean().to_numpy() == pytest.approx(0, abs=1e-9)
    assert scores["wins"].sum() == len(rows) and (scores["low"] < scores["high"]).all()
    assert "nan" not in analyze_choices(Choices(choices)).paragraph


def test_intervals_cover_the_truth_where_observers_differ():
    covered = []
    for seed in range(200):
        choices, truth = simulate_choices(seed=seed, taste=0.5)
        scores = scale_choices(choices)
        covered.append(truth.between(scores["low"], scores["high"]).mean())
    assert 0.93 <= np.mean(covered) <= 0.97


def test_items_that_are_not_connected_are_never_on_one_scale():
    found = analyze_choices(Choices(table("a>b", "b>c", "c>a", "x>y", "x>y", "y>x")))
    assert found.to_dict()["scores"] == {}
    assert {name: {*rows.index} for name, rows in found.contents.items()} == {"group 1": {*"abc"}, "group 2": {*"xy"}}
    assert not any(
        {pair.a, pair.b} & {*"abc"} and {pair.a, pair.b} & {*"xy"} for pair in found.differences.itertuples()
    )
    assert "cannot be compared" in found.warnings[0]


def test_only_originals_that_share_conditions_have_an_overall_scale():
    def analysed(*rows):
        return analyze_choices(Choices(table(*rows).assign(content=["p", "p", "q", "q"])))

    assert [*analysed("a>b", "b>c", "a>b", "a>c").scores.index] == ["a", "b", "c"]
    assert analysed("a>plain", "b>plain", "x>plain", "y>plain").scores.empty
    apart = analysed("a>b", "c>d", "a>b", "c>d")
    assert apart.scores.empty and [*apart.contents] == ["p, group 1", "p, group 2", "q, group 1", "q, group 2"]


def test_a_scale_past_the_limit_is_refused():
    chain = table(*(f"{at}>{at + 1}" for at in range(thurstone.MOST_ITEMS)))
    with pytest.raises(InputError, match="at most 5,000"):
        scale_choices(chain)
