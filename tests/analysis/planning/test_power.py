import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.power import TTestIndPower

from benchmarks.comparisons_parts.planned import PLANNED
from retouchlab_analysis import Variances, plan_power
from retouchlab_analysis.planning.designs import DESIGNS, Basis, stated_design
from retouchlab_analysis.planning.power import OutcomeDesign, RatingDesign


# The standard case of Westfall, Kenny and Judd (2014) with d = 0.5, from their app (jake-westfall/crossedpower) in R.
# A slope on their codes of ±1 has half the variance of our effect, and adds to the mean's where a sample is nested.
@pytest.mark.parametrize(
    ("within", "residual", "share_rated", "theirs"),
    [
        (("observer", "item"), 0.3, 2, (0.60635, 0.95887)),
        (("observer", "item"), 0.4, 1, (0.57051, 0.95526)),
        (("observer",), 0.4, 1, (0.32076, 0.63121)),
        (("item",), 0.4, 1, (0.35916, 0.86892)),
        ((), 0.4, 0.5, (0.24449, 0.56536)),
    ],
)
def test_power_is_that_of_westfall_kenny_and_judd(within, residual, share_rated, theirs):
    effects = {f"{sample}:condition": 0.2 if sample in within else 0.1 for sample in ("observer", "item")}
    design = RatingDesign(2, within, {"observer": 0.2, "item": 0.2, "residual": residual, **effects})
    ours = [design.power(0.5, observers, items, items * share_rated) for observers, items in ((20, 16), (100, 30))]
    assert ours == pytest.approx(theirs, abs=0.006)


@pytest.mark.parametrize(("d", "in_an_arm"), [(0.2, 394), (0.5, 64), (0.8, 26)])
def test_a_questionnaire_takes_the_observers_of_a_t_test(d, in_an_arm):
    size = plan_power(Basis(OutcomeDesign(2, 10), "stated"), 10 * d).suggested
    assert size.analysed == 2 * in_an_arm == 2 * np.ceil(TTestIndPower().solve_power(d, alpha=0.05, power=0.8))
    assert size.power == pytest.approx(TTestIndPower().power(d, in_an_arm, 0.05), abs=1e-6)


def test_asking_beforehand_saves_the_share_that_borm_fransen_and_lemmens_give():
    size = plan_power(Basis(OutcomeDesign(2, 1, 0.6), "stated"), 0.2).suggested
    assert size.analysed / 2 == pytest.approx((394 + 1) * (1 - 0.6**2), abs=1)


@pytest.mark.parametrize("name", PLANNED)
def test_about_the_planned_share_of_simulated_studies_show_the_effect(name):
    plan = PLANNED[name].plan(pilot_size=240)
    assert np.mean(PLANNED[name].shown(plan, range(1, 101))) == pytest.approx(plan.suggested.power, abs=0.12)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.sampled_from(DESIGNS[:3]),
    st.lists(st.sampled_from([0, 0.01, 0.1, 1]), min_size=4, max_size=4),
    st.floats(0.1, 3),
    st.integers(2, 4),
    st.integers(8, 500),
    st.integers(4, 80),
)
def test_a_plan_has_its_power_or_says_how_many_items_would(name, parts, effect, levels, items, per_observer):
    design = stated_design(name, Variances(*parts[:2], 0.5), parts[2:], levels)
    plan = plan_power(Basis(design, "stated"), effect, items=items, per_observer=per_observer)
    assert plan.possible == (plan.items >= plan.fewest_items) == (plan.highest_power >= 0.8)
    assert plan.suggested in plan.alternatives and plan.curves["power"].between(0, 1).all()
    for size in plan.alternatives:
        assert size.power >= 0.8 and size.observers >= size.analysed and size.per_observer <= per_observer
        assert size.analysed % design.groups == 0
        assert design.ratings_per_item(size.analysed, size.items, size.per_observer) > 1.999
