"""Working out the model from the table, and saying what is amiss with it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.comparisons_parts.designs import AB, ABC, NULL_DESIGNS, OTHER_DESIGNS, crossed, dealt
from retouchlab_analysis import CompareOptions, analyze, compare, simulate_conditions
from retouchlab_inputs.errors import InputError

START = "(1|observer) + (1|item)"


def rated(design, **more):
    return simulate_conditions(design, {"observer": 0.4, "item": 0.4}, **more)


@pytest.fixture(scope="module")
def tools():
    return rated(crossed(12, 6, tool=ABC))


@pytest.mark.parametrize(
    ("design", "by", "content", "terms"),
    [
        (crossed(8, 6, tool=AB), "tool", "source", " + (1|observer:tool) + (1|source)"),
        (crossed(8, 6, tool=AB, take=AB), "tool", "source", " + (1|observer:tool) + (1|source) + (1|source:tool)"),
        (dealt(crossed(8, 6, take=AB), "sex", "source", AB), "sex", "source", " + (1|observer:sex) + (1|source)"),
        (dealt(crossed(8, 6), "arm", "observer", AB), "arm", None, " + (1|item:arm)"),
        (dealt(crossed(8, 6), "tool", "observer + item", AB), "tool", None, " + (1|observer:tool) + (1|item:tool)"),
        (dealt(crossed(8, 6), "age", "observer", [20, 30, 50]), "age", None, " + (0+age|item)"),
        (crossed(8, 6, dose=[1, 2, 4]), "dose", "source", " + (0+dose|observer) + (1|source) + (0+dose|source)"),
        (crossed(8, 6, dose=[0, 1]), "dose", None, " + (1|observer:dose)"),
        (crossed(8, 6, a=AB, b=AB), "a,b", None, " + (1|observer:a) + (1|observer:b) + (1|observer:a:b)"),
        (dealt(crossed(8, 6), "tool", "item", AB), "tool", "source", " + (1|observer:tool)"),
    ],
)
def test_the_terms_follow_from_how_the_factors_vary(design, by, content, terms):
    assert compare(rated(design), by, content).formula == f"rating ~ {by.replace(',', ' * ')} + {START}{terms}"


@given(st.integers(0, 1000), st.floats(1e-3, 1e3), st.floats(-1e4, 1e4))
def test_neither_the_order_of_rows_nor_the_units_matter(seed, unit, origin):
    ratings = NULL_DESIGNS["trend"].ratings(seed)
    moved = ratings.sample(frac=1, random_state=seed)
    moved[["rating", "amount"]] = moved[["rating", "amount"]] * unit + origin
    before, after = (compare(table, "amount", "source").trends.iloc[0] for table in (ratings, moved))
    figures = ["estimate", "df", "p", "d"]
    assert list(after[figures]) == pytest.approx(list(before[figures]), rel=1e-3)


@given(st.integers(0, 10_000), st.integers(3, 60), st.sampled_from(["a", "a,b", "x", "a,x"]), st.booleans())
def test_any_small_table_gives_finite_figures_or_a_message(seed, size, by, with_content):
    rng = np.random.default_rng(seed)
    ratings = pd.DataFrame(
        {name: rng.integers(rng.integers(1, 9), size=size) for name in ("observer", "item", "rating")}
    )
    for name, values in (("a", ABC), ("b", AB), ("x", [1, 2, 3, 5])):
        ratings = dealt(ratings, name, rng.choice(["item", "observer", "item + observer", "item // 2"]), values)
    try:
        found = compare(ratings.assign(source=ratings["item"] // 2), by, "source" if with_content else None, 0.5)
    except InputError:
        return
    assert all(np.isfinite(table.select_dtypes("number")).all(axis=None) for table in found.tables.values())
    assert "nan" not in f"{found.answer} {found.paragraph}"


def test_a_few_ratings_that_agree_by_chance_do_not_pass_for_all_the_noise():
    ratings = OTHER_DESIGNS["one rating an observer"].ratings(0)
    assert compare(pd.concat([ratings, ratings.head(2)]), "tool").formula == "rating ~ tool + (1|item)"


def test_numbers_can_name_conditions_and_keep_their_order():
    ratings = rated(crossed(8, 6, dose=[5, 10, 100]))
    assert list(compare(ratings, "dose", categorical="dose").means["level"]) == ["5", "10", "100"]
    as_text = compare(ratings.astype({"dose": str}), "dose")
    assert as_text.is_trend("dose")
    assert "--categorical dose" in as_text.notes[0]


def test_ordered_categories_keep_their_order(tools):
    ordered = tools.assign(tool=pd.Categorical(tools["tool"], ["c", "unused", "a", "b"], ordered=True))
    assert list(compare(ordered, "tool").means["level"]) == ["c", "a", "b"]


def test_spacing_is_forgiven_and_letter_case_is_asked_about(tools):
    clean, odd = compare(tools, "tool").tests, tools["observer"] == 3
    assert compare(tools.assign(tool=tools["tool"].mask(odd, tools["tool"] + " ")), "tool").tests.equals(clean)
    shouted = tools.assign(tool=tools["tool"].mask(odd, tools["tool"].str.upper()))
    with pytest.raises(InputError, match=r"both 'a' and 'A'.*--ignore-case"):
        compare(shouted, "tool")
    assert compare(shouted, "tool", match_case=False).tests.equals(clean)


def test_rows_without_a_condition_are_counted(tools):
    found = compare(tools.assign(tool=tools["tool"].mask(tools["item"] == 0).mask(tools["item"] == 4, "NA")), "tool")
    assert found.warnings == ("The comparison leaves out 24 ratings with no tool.",)
    assert len(found.ratings) == len(tools) - 24


@pytest.mark.parametrize(
    ("name", "warning"),
    [("an empty cell", "No ratings have tool:size = a:large"), ("one item a condition", "these particular items only")],
)
def test_a_design_that_cannot_answer_everything_says_so(name, warning):
    assert warning in OTHER_DESIGNS[name].compared(0).warnings[0]


def test_few_items_a_stray_label_and_a_singular_fit_are_pointed_out():
    assert "few items (3 in a, 3 in b)" in compare(rated(crossed(12, 3, tool=AB)), "tool").warnings[0]
    arms = rated(dealt(crossed(30, 6), "arm", "observer", AB))
    arms.loc[0, "arm"] = "b"
    assert "arm varies within only 1 of the 30 observers" in compare(arms, "arm").warnings[0]
    singular = OTHER_DESIGNS["a singular fit"].compared(0)
    assert singular.singular
    assert "came out as zero for item" in " ".join(singular.notes)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (
            {"maker": lambda t: t["tool"] == "a"},
            {"by": "maker,tool"},
            "confounded: each tool comes with only one maker",
        ),
        ({"x": lambda t: t["item"] * (t["tool"] != "a")}, {"by": "tool,x"}, "x has only one value where tool is a"),
        ({"x": lambda t: t["item"], "y": lambda t: 2 * t["item"]}, {"by": "x,y"}, "one gives the other"),
        ({"tool": "a"}, {"by": "tool"}, "nothing to compare"),
        ({"tool": None}, {"by": "tool"}, "No ratings with a value for tool"),
        ({"rating": 3}, {"by": "tool"}, "no noise"),
        ({"rating": lambda t: t["item"] % 5}, {"by": "tool"}, "no noise"),
        ({"age": lambda t: (t["observer"] + 20).astype(str).replace("20", "old")}, {"by": "age"}, "but also 'old'"),
        ({"site": lambda t: t["observer"] % 2}, {"by": "tool", "content": "site"}, "has several values of site"),
        ({}, {"by": "tol"}, "no column 'tol'"),
        ({}, {"by": "item"}, "in every model already"),
        ({}, {"by": "a,b,c"}, "one column, or two"),
        ({}, {"by": "tool", "content": "tool"}, "one column twice"),
        ({}, {"by": "tool", "smallest_effect": 0}, "must be above 0"),
        ({}, {"by": "tool", "categorical": "source"}, "not among --by"),
    ],
)
def test_what_cannot_be_compared_is_refused_with_its_cause(tools, change, options, message):
    with pytest.raises(InputError, match=message):
        compare(tools.assign(**change), **options)


def test_an_analysis_compares_the_kept_observers_first_ratings(tools):
    constant = tools.query("observer == 0").assign(observer=99, rating=3)
    everything = pd.concat([tools, tools.head(5).assign(rating=1), constant])
    found = analyze(everything, comparing=CompareOptions.of("tool")).comparison
    pd.testing.assert_frame_equal(found.means, compare(tools, "tool").means)


def test_an_item_rated_under_each_condition_is_no_repeat(tools):
    analysis = analyze(tools.assign(item=tools["source"]), comparing=CompareOptions.of("tool"))
    assert len(analysis.comparison.ratings) == len(analysis.kept) == len(tools)
    assert "(1|item:tool)" in analysis.comparison.formula
    assert "0 / a" in analysis.scores.index


def test_observers_answers_can_be_compared_by(tools):
    observers = pd.DataFrame({"answer_hand": ["left", "right"] * 6})
    found = analyze(tools, observers=observers, comparing=CompareOptions.of("hand")).comparison
    assert list(found.means["observers"]) == [6, 6]
