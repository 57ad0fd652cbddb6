"""Side bias, split-half reliability and the observers' verdicts."""

import numpy as np
import pandas as pd
import pytest

from retouchlab_analysis.choices import Choices, analyze_choices, scale_choices, simulate_choices
from retouchlab_analysis.choices.contests import Contests
from retouchlab_analysis.choices.side import side_bias
from retouchlab_analysis.choices.thurstone import fit_scales
from retouchlab_analysis.screening.thresholds import Thresholds
from retouchlab_inputs.errors import InputError


def bias_of(choices):
    contests = Contests.of(choices)
    return side_bias(contests, fit_scales(contests))


def with_sides(choices, swap):
    return choices.assign(
        first=choices["first"].mask(swap, choices["second"]), second=choices["second"].mask(swap, choices["first"])
    )


def test_a_side_bias_is_measured():
    bias = bias_of(simulate_choices(observers=100, spread=0, side_bias=1).choices)
    assert bias.low < 0.25 < bias.high and bias.p < 1e-6


def test_a_better_item_that_is_often_first_is_no_side_bias():
    fired = []
    for seed in range(200):
        choices = simulate_choices(seed=seed).choices
        swap = (choices["first"] < choices["second"]) & (np.random.default_rng(seed).random(len(choices)) < 0.5)
        fired.append(bias_of(with_sides(choices, swap)).p < 0.05)
    assert 0.02 <= np.mean(fired) <= 0.09


def test_a_table_that_does_not_tell_sides_has_no_side_bias():
    choices = simulate_choices().choices
    for swap in (choices["chosen"] != choices["first"], choices["first"] > choices["second"]):
        found = analyze_choices(Choices(with_sides(choices, swap)))
        assert found.side_bias is None and "side" in found.unavailable["side_bias"]
        assert not found.excluded


def test_split_half_reliability_is_the_agreement_of_two_whole_studies():
    studies = [simulate_choices(60, 30, 40, spread=0.6, seed=seed).choices for seed in range(6)]
    scores = pd.concat([scale_choices(each)["score"] for each in studies], axis=1)
    between = scores.corr().to_numpy()[np.triu_indices(6, 1)].mean()
    split = np.mean([analyze_choices(Choices(each)).reliability["overall"].value for each in studies[:3]])
    assert split == pytest.approx(between, abs=0.06)


@pytest.fixture(scope="module")
def crowd():
    honest = simulate_choices(8, 20, 80, spread=1.3, taste=0.1).choices.assign(response_ms=1500)
    one = honest[honest["observer"] == "observer0"]
    other = one["first"].mask(one["chosen"] == one["first"], one["second"])
    odd = {
        "random": {"chosen": one["first"].mask(np.random.default_rng(0).random(80) < 0.5, one["second"])},
        "left": {"chosen": one["first"]},
        "contrary": {"chosen": other},
        "hasty": {"response_ms": 200},
    }
    return Choices(
        pd.concat([honest, *(one.assign(observer=name, **how) for name, how in odd.items())], ignore_index=True)
    )


def test_disagreement_is_flagged_but_only_behaviour_excludes(crowd):
    found = analyze_choices(crowd, observers=pd.DataFrame({"failed_checks": [1]}, ["observer3"]))
    assert set(found.excluded) == {"hasty", "observer3"}
    assert {who: why[0].partition(":")[0] for who, why in found.flagged.items()} == {
        "random": "chose as if at random",
        "left": "chose the same side on 100% of trials",
        "contrary": "chose against the others",
    }
    assert [(each.entries, each.observers) for each in found.left_out] == [(160, 2)]


def test_strict_screening_scales_without_those_who_were_flagged(crowd):
    strict = analyze_choices(crowd, screen="strict")
    honest = crowd.table[crowd.table["observer"].str.startswith("observer")]
    assert strict.scores["score"].to_dict() == pytest.approx(scale_choices(honest)["score"].to_dict())
    assert len(analyze_choices(crowd, screen="none").flagged) == 4
    with pytest.raises(InputError, match="judges ratings"):
        analyze_choices(crowd, screen="speed,bt500")


def test_where_items_do_not_differ_nobody_is_flagged_and_no_winner_is_named():
    found = analyze_choices(Choices(simulate_choices(5, 20, 30, spread=0).choices))
    assert not found.flagged and found.headline.startswith("No two of the 5 items differ clearly")


def test_the_paragraph_gives_the_rule_that_excluded_and_any_change_to_it(crowd):
    paragraph = analyze_choices(crowd, launch_thresholds=Thresholds(min_response_ms=100)).paragraph
    assert "We excluded observers who had a median response time under 600 ms." in paragraph
    assert "min_response_ms was changed after launch, from 100 to 600" in paragraph
