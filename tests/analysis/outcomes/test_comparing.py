import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retouchlab_analysis import Question, compare_outcomes

BODY = Question("body", (1, 5), tuple("abcde"), reversed=("b", "e"))


def simulated(count=150, seed=0, gaps=0.12):
    """Three unequal arms answer a grid twice, and skip some of its rows."""
    rng = np.random.default_rng(seed)
    arm, trait = rng.choice(3, count, p=[0.4, 0.35, 0.25]), rng.normal(3, 0.7, count)
    table = pd.DataFrame({"arm": np.take(["control", "label", "warning"], arm)})
    for prefix, effect in {"before_": 0, "answer_": 0.25 * arm}.items():
        state = trait + effect + rng.normal(0, 0.4, count)
        for row in BODY.rows:
            answer = pd.Series(np.clip(np.round(state + rng.normal(0, 0.8, count)), 1, 5))
            table[f"{prefix}body_{row}"] = (6 - answer if row in BODY.reversed else answer)[rng.random(count) > gaps]
    return table


def body(table, **options):
    return compare_outcomes(table, [BODY], [BODY], **options)["body"]


def test_the_scale_is_that_of_psych_and_the_comparison_that_of_emmeans():
    """From R 4.5.3 with psych 2.6.1, after `simulated().to_csv("answers.csv", index=False)`:

    library(psych); library(emmeans); d <- read.csv("answers.csv")
    rows <- function(prefix) setNames(d[startsWith(names(d), prefix)], letters[1:5])
    keys <- list(s = c("a", "-b", "c", "d", "-e"))
    score <- function(x) ifelse(rowSums(!is.na(x)) < 3, NA, scoreItems(keys, x, impute="none", min=1, max=5)$scores)
    d$y <- score(rows("answer_")); d$x <- score(rows("before_"))
    alpha(rows("answer_")[!is.na(d$y + d$x), ], keys = c("b", "e"))
    m <- lm(y ~ arm + x, d); drop1(m, test = "F"); (e <- emmeans(m, ~arm)); pairs(e, adjust = "holm")
    test(pairs(e), delta = 0.4, side = "equivalence", adjust = "none")
    eff_size(e, sigma(lm(y ~ arm, d[!is.na(d$x), ])), df.residual(m))
    """
    found = body(simulated(), smallest_effect=0.4)
    scale, means, contrasts = found.scale, found.means, found.contrasts
    for ours, theirs in [
        ([scale.alpha, scale.low, scale.high], [0.8039411, 0.7491584, 0.8497864]),
        (scale.rows["r_with_rest"], [0.6143265, 0.5963669, 0.6443955, 0.517112, 0.5764547]),
        (scale.rows["alpha_without"], [0.7579101, 0.7657236, 0.7479638, 0.7886552, 0.7698271]),
        (found.tests.loc[0, ["F", "df1", "df2", "p"]], [10.70918, 2, 144, 4.613941e-05]),
        (means["estimate"], [2.751578, 3.086106, 3.335006]),
        (means["se"], [0.08780546, 0.08610266, 0.09154825]),
        (contrasts["estimate"], [-0.3345276, -0.5834276, -0.2488999]),
        (contrasts["se"], [0.1229765, 0.1268513, 0.1256822]),
        (contrasts["p_holm"], [0.01465375, 2.761929e-05, 0.04956507]),
        (contrasts["p_equivalence"], [0.2976356, 0.9248256, 0.115622]),
        (contrasts["d"], [-0.4145992, -0.7230752, -0.3084759]),
    ]:
        assert list(ours) == pytest.approx(theirs, rel=1e-6)
    assert list(contrasts["d_low"]) == pytest.approx([-0.7196982, -1.04503, -0.6184466], abs=1e-3)
    assert "α = .80, 95% CI [.75, .85]" in found.paragraph and "F(2, 144) = 10.71" in found.paragraph


def test_everyone_who_started_is_counted_in_their_arm():
    table = simulated(60, gaps=0).assign(arm=["a", "b"] * 30, status="completed")
    table.loc[[0, 2, 4, 6, 1], "status"] = ["dropped out", "quit", "withdrawn", "in progress", "dropped out"]
    table.loc[3, ["answer_body_a", "answer_body_b", "answer_body_c"]] = np.nan
    table.loc[5, ["answer_body_a", "answer_body_b"]] = np.nan
    table.loc[8, BODY.columns("before_")] = np.nan
    table.loc[9, "arm"] = None
    found = compare_outcomes(table, [BODY], [BODY], excluded=[0, 7])
    assert found["body"].flow.to_dict("list") == {
        "started": [30, 29],
        "in progress": [1, 0],
        "withdrew": [1, 0],
        "dropped out": [2, 1],
        "excluded": [0, 1],
        "no answer": [0, 1],
        "no answer beforehand": [1, 0],
        "analysed": [25, 26],
    }
    assert found.unassigned == 1 and not found.warnings
    assert "3 dropped out (2 in a, 1 in b)" in found["body"].paragraph


def test_an_arm_that_loses_more_and_a_row_that_is_not_reversed_are_warned_of():
    table = simulated().assign(status="completed")
    table.loc[table.query("arm == 'label'").index[:20], "status"] = "dropped out"
    assert "lost different shares" in body(table).warnings[0]
    unturned = Question("body", (1, 5), BODY.rows, reversed=("b",))
    assert "row e run against" in compare_outcomes(simulated(), [unturned]).warnings[0]


def test_what_cannot_be_compared_is_explained_and_spares_the_rest():
    table = simulated().assign(answer_same=3, answer_age=range(150), before_age=40)
    table["answer_rare"] = table["answer_age"].where(table["arm"] != "label")
    found = compare_outcomes(table, [*map(Question, ("same", "rare", "unasked", "age")), BODY], [Question("age")])
    assert list(found.compared) == ["age", "body"] and found["age"].formula == "score ~ arm"
    assert "do not vary" in found.unavailable["same"] and "0 in label" in found.unavailable["rare"]
    assert found.p_holm["body"] == pytest.approx(2 * found["body"].tests["p"][0])


@pytest.mark.parametrize("wrong", [9, "often"])
def test_an_answer_off_the_scale_is_named_and_never_scored(wrong):
    table = simulated().astype(object)
    table.loc[4, "answer_body_c"] = wrong
    found = compare_outcomes(table, [BODY])
    assert not found.compared and "answer_body_c of the observer 4" in found.warnings[0]


def test_a_test_that_fails_is_not_said_to_show_that_there_is_no_effect():
    table = simulated(40).assign(arm=["a", "b"] * 20)
    assert "did not clearly differ" in body(table).answer
    assert "cannot tell whether" in body(table, smallest_effect=0.05).answer
    assert "is smaller than the 1 points" in body(table, smallest_effect=1).answer


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_neither_order_nor_the_direction_of_the_scale_matters(seed):
    table = simulated(60, seed)
    turned = Question("body", (1, 5), BODY.rows, reversed=("a", "c", "d"))
    one, other = body(table), compare_outcomes(table.sample(frac=1, random_state=seed), [turned], [BODY])["body"]
    assert list(other.contrasts["estimate"]) == pytest.approx(list(-one.contrasts["estimate"]))
    assert (other.scale.alpha, other.tests["F"][0]) == pytest.approx((one.scale.alpha, one.tests["F"][0]))
