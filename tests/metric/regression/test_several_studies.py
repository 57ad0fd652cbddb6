import numpy as np
import pandas as pd
import pytest

from retouchlab_inputs.errors import InputError
from retouchlab_metric.regression.evaluation import evaluate
from retouchlab_metric.regression.linking import combine
from retouchlab_metric.regression.rated_pairs import RatedPairs
from retouchlab_metric.regression.training import NEW_MODEL, train
from tests.metric.regression.conftest import MEASUREMENT
from tests.metric.regression.synthetic import SMALL_GRID, simulated_pairs, simulated_table


def study(start, stop, **options):
    return simulated_pairs(100, rows=slice(start, stop), **options)


def test_linking_undoes_a_drift_and_reports_it():
    pooled = combine([study(0, 60), study(40, 100, change=lambda ratings: 0.8 * ratings + 1)])
    truth = simulated_table(100)["score"].to_numpy()
    assert pooled.ratings == pytest.approx(truth)
    (link,) = pooled.links
    assert (link.shared, link.slope) == (20, pytest.approx(1.25))
    assert link.drift.low < link.drift.value == pytest.approx(1 - 0.2 * truth[40:60].mean())


def test_a_study_is_linked_through_another_and_few_shared_pairs_give_only_an_offset():
    far, near = study(65, 100, change=lambda ratings: ratings - 0.4), study(35, 70, change=lambda ratings: ratings + 1)
    pooled = combine([study(0, 40), far, near])
    assert pooled.ratings == pytest.approx(simulated_table(100)["score"].to_numpy())
    assert [link.slope for link in pooled.links] == [1, 1]


def test_studies_without_shared_pairs_are_pooled_only_on_request():
    with pytest.raises(InputError, match=r"shares 0 pairs.*--no-link"):
        combine([study(0, 50), study(50, 100)])
    assert "without linking" in combine([study(0, 50), study(50, 100)], link=False).notes[0]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"question": "How different?"}, {"question": "How attractive?"}, "different questions"),
        ({"scale": (1, 5)}, {"scale": (1, 7)}, "different rating scales"),
        ({}, {"change": lambda ratings: 20 * ratings}, "different rating scales"),
        ({"labels": ("alike", "unlike")}, {"labels": ("unlike", "alike")}, "label their scales"),
        ({"measurement": MEASUREMENT}, {"measurement": MEASUREMENT | {"regions": "whole"}}, "measured differently"),
        ({"simulated": True}, {}, "simulated"),
    ],
)
def test_unlike_studies_are_refused(first, second, message):
    with pytest.raises(InputError, match=message):
        combine([study(0, 60, **first), study(40, 100, **second)])


def test_a_photo_stays_in_one_group_across_studies_under_any_name(tmp_path):
    def with_photos(name, seed, befores, groups):
        paths = {}
        for role, contents in {"before": befores, "after": [f"{name}{n}" for n in range(3)]}.items():
            paths[role] = [tmp_path / f"{name}-{role}-{n}" for n in range(3)]
            for path, content in zip(paths[role], contents, strict=True):
                path.write_text(content)
        table = simulated_table(3, seed)
        return RatedPairs.of(table, table.pop("score"), pd.DataFrame(paths).assign(group=groups), scale=(1, 5))

    first, second = with_photos("a", 0, "xyz", [None, "ann", None]), with_photos("b", 1, "xvw", [None, None, "ann"])
    assert combine([first, second], link=False).groups.tolist() == [0, 1, 2, 0, 3, 1]


def test_equal_statistics_join_a_pair_with_its_copy_but_not_one_person_with_another():
    table = simulated_table(3).iloc[[0, 0, 1, 1, 2]].reset_index(drop=True)
    people = pd.DataFrame({"group": [None, None, "ann", "bo", "Bo"]})
    assert RatedPairs.of(table, table.pop("score"), people).groups.tolist() == [0, 0, 1, 2, 2]


def test_the_ceiling_is_the_r_of_a_perfect_metric():
    noisy, perfect = simulated_table(3000, noise=0.25), simulated_table(3000, noise=0)["score"]
    reliability = 1 - (noisy["score"] - perfect).var() / noisy["score"].var()
    pairs = RatedPairs.of(noisy, noisy.pop("score"), reliability=reliability)
    assert pairs.ceiling == pytest.approx(np.corrcoef(pairs.ratings, perfect)[0, 1], abs=0.01)


@pytest.fixture(scope="module")
def follow_up(training):
    """Twenty of the model's pairs rated again, a relative of one of them, and 39 new pairs; all half a point higher."""
    table = pd.concat([simulated_table(80).head(20), simulated_table(40, seed=1)], ignore_index=True)
    groups = pd.DataFrame({"group": {0: "twins", 20: "twins"}})
    return RatedPairs.of(table, table.pop("score") + 0.5, groups, measurement=MEASUREMENT)


def test_evaluation_counts_only_unseen_pairs_and_removes_the_drift(training, follow_up):
    evaluation = evaluate({"old": training.model}, follow_up)
    assert np.flatnonzero(evaluation.unseen).tolist() == list(range(21, 60))
    assert evaluation.links[0].drift.value == pytest.approx(-0.5)
    assert abs(evaluation.results["old"].accuracy["bias"].value) < 0.15


def test_a_new_model_is_compared_with_an_old_one_on_pairs_that_neither_saw(follow_up):
    poor = train(simulated_pairs(12, seed=7, change=lambda ratings: ratings.to_numpy()[::-1]), grid=SMALL_GRID).model
    new = train(follow_up, grid=SMALL_GRID, compare={"old": poor})
    result = new.comparison.results[NEW_MODEL]
    assert result.predictions == pytest.approx(new.result.predictions)
    assert result.difference["pearson"].low > 0
    assert "reliably higher" in new.comparison.headline


def test_a_model_is_not_judged_on_its_own_pairs_or_another_question(training):
    with pytest.raises(InputError, match="0 pairs that no model has seen"):
        evaluate({"old": training.model}, training.pairs)
    with pytest.raises(InputError, match="How attractive"):
        evaluate({"old": training.model}, simulated_pairs(20, seed=3, question="How attractive?"))
