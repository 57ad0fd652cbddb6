"""The answer, the paragraph and the lines of R say what the tables say."""

import re

import pytest

from benchmarks.comparisons_parts.designs import AB, AMOUNTS, crossed
from retouchlab_analysis import compare, simulate_conditions
from retouchlab_analysis.comparisons.phrases import number, p_is
from retouchlab_analysis.comparisons.reproduction import r_table


def rated(design, effect, item=0.1):
    return simulate_conditions(design, {"observer": 0.3, "item": item}, effect=design.eval(effect), answers=None)


@pytest.mark.parametrize(
    ("effect", "higher", "lower"), [("0.6 * (tool == 'a')", *AB), ("0.6 * (tool == 'b')", "b", "a")]
)
def test_the_higher_condition_is_named_first_with_a_positive_interval(effect, higher, lower):
    found = compare(rated(crossed(20, 12, tool=AB), effect), "tool")
    pair = found.contrasts.iloc[0]
    low, high = sorted(abs(pair[["low", "high"]]))
    size = f"{abs(pair['estimate']):.2f}"
    assert f"{higher} was rated {size} points higher than {lower} (95% CI [{low:.2f}, {high:.2f}]" in found.answer
    assert f"The difference was {size}, 95% CI [{low:.2f}, {high:.2f}], d = {abs(pair['d']):.2f}" in found.paragraph
    assert re.search(r"was significant, F\(1, [\d.]+\) = [\d.]+, p < \.001\.", found.paragraph)


@pytest.mark.parametrize(
    ("effect", "bound", "verdict"),
    [(0, 0.5, "is smaller than the 0.5"), (0, 0.02, "cannot tell whether"), (1, 0.3, "is larger than the 0.3")],
)
def test_no_effect_is_claimed_only_by_an_equivalence_test(effect, bound, verdict):
    ratings = rated(crossed(20, 12, tool=AB), f"{effect} * (tool == 'a')")
    assert verdict in compare(ratings, "tool", smallest_effect=bound).answer
    assert ("did not clearly differ" in compare(ratings, "tool").answer) == (effect == 0)


def test_a_trends_smallest_effect_is_its_change_over_the_whole_range():
    ratings = rated(crossed(30, 12, amount=AMOUNTS), "-0.02 * amount")
    assert re.match(r"Ratings fell with amount: the slope was −0\.0[12]", compare(ratings, "amount").answer)
    assert "is larger than" in compare(ratings, "amount", smallest_effect=0.4).answer
    assert "is smaller than" in compare(ratings, "amount", smallest_effect=1.2).answer


def test_an_interaction_leads_the_answer_with_its_simple_effects():
    found = compare(rated(crossed(30, 12, tool=AB, size=list("xyz")), "(tool == 'a') * (size == 'y') * 1"), "tool,size")
    said = re.match(
        r"The effect of tool depended on size .*?: a minus b was (\S+) for x, (\S+) for y and (\S+) for z", found.answer
    )
    assert [float(size.replace("−", "-")) for size in said.groups()] == pytest.approx([0, 1, 0], abs=0.2)
    assert "The difference a:y − b:y was" in found.paragraph


def test_p_values_never_round_across_the_threshold():
    assert [p_is(p) for p in (0.0004, 0.04996, 0.05, 1)] == ["p < .001", "p = .049", "p = .050", "p > .999"]
    assert [number(-0.001), number(-0.0012, 0.0004)] == ["0.00", "−0.0012"]


def test_neither_a_columns_name_nor_a_label_becomes_r_code():
    name = 'tool"); quit("no'
    ratings = rated(crossed(8, 6, tool=['b"); quit()', "a"]), "0 * item").rename(
        columns={"tool": name, "source": "for"}
    )
    found = compare(ratings, [name], "for")
    assert "quit(" not in found.r_code
    assert list(r_table(found).columns) == ["observer", "item", "rating", "tool_quit_no", "x_for"]
    assert list(r_table(found)["tool_quit_no"].unique()) == list(found.means["level"])
