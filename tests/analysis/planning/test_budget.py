import pytest

from retouchlab_analysis import Variances, analyze, plan_study, simulate_ratings


def test_the_default_plan_is_the_papers_study():
    plan = plan_study(reliability=0.97, excluded_share=0)
    assert (plan.ratings_per_item, plan.observers, plan.hours) == (50, 390, 195)
    assert plan_study(Variances(1, 0, 0)).ratings_per_item == 2


def test_a_study_run_to_a_pilots_plan_reaches_its_reliability():
    plan = plan_study(analyze(simulate_ratings(300, 30, 60, seed=1).ratings), reliability=0.95)
    achieved = analyze(simulate_ratings(300, plan.observers, 60, seed=2).ratings).headline.value
    assert achieved == pytest.approx(0.95, abs=0.015)
    assert plan.cautious.observers > plan.observers
