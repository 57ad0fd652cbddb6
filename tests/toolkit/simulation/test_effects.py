"""An effect that is set comes out in the answers, at about its size, and nowhere else."""

from random import Random

import numpy as np
import pytest
from scipy.stats import norm

from retouchlab.simulation.observers import SimulatedObserver
from retouchlab.simulation.sessions import Crowd, make_truth, send_crowd
from retouchlab_inputs.errors import InputError
from retouchlab_server.storage.models import Kind, Step
from tests.server.versions import CHANGE, LIKING, NATURAL, WHICH, make_versions
from tests.server.visitor import served_in_thread

MOOD = {"name": "mood", "text": "Your mood?", "response": "slider", "labels": ["Bad", "Good"], "required": True}
BODY = {"name": "body", "text": "I feel", "response": "grid", "labels": ["No", "Yes"], "rows": ["fine", "well"]}
ARMS = {"arms": [{"name": "plain"}, {"name": "Label"}], "before": [MOOD], "questionnaire.questions": [MOOD, BODY]}


def answers(study, effect, steps, observers):
    """By observer, step and question, where all items are alike but for the effect."""
    truth = make_truth(study, [effect])
    for opinions in truth.opinions.values():
        opinions.update(dict.fromkeys(opinions, 0.5))
    crowd = (SimulatedObserver(truth, Random(seed), careless=False) for seed in range(observers))
    return np.array([[list(one.respond(step)["answers"].values()) for step in steps] for one in crowd])


def test_a_tools_effect_is_on_its_question_alone_and_differs_between_observers(tmp_path):
    steps = [Step(pair_id=number, kind=Kind.RATING) for number in range(1, 61)]
    with make_versions(tmp_path / "study", [CHANGE, NATURAL], 30, simulated=True) as study:
        given = answers(study, "Natural: Tool = b :+1.5", steps, 200)
    leads = given[:, 1::2].mean(axis=1) - given[:, ::2].mean(axis=1)
    assert leads.mean(axis=0) == pytest.approx([0, 1.5], abs=0.12)
    assert leads[:, 1].std() / 10 > 1.3 * leads[:, 0].std() / 6


def test_an_effect_on_a_choice_is_in_jod(tmp_path):
    steps = [Step(pair_id=number, second_pair_id=number + 1, kind=Kind.RATING) for number in (1, 3, 5, 7)]
    with make_versions(tmp_path / "study", [WHICH], display="side_by_side", compare_within="source") as study:
        share = (answers(study, "tool=B:1", steps, 1500) == 2).mean()
        with pytest.raises(InputError, match="share their source"):
            make_truth(study, ["source=1:1"])
    assert 1.4826 * norm.ppf(share) == pytest.approx(1, abs=0.1)


def test_an_arm_changes_the_last_questionnaire_and_not_the_first(tmp_path):
    settings = {"display": "single", "rated": False, "least_seconds": 5, "ratings_per_pair": 15} | ARMS
    with make_versions(tmp_path / "study", [], 1, simulated=True, **settings) as study, served_in_thread(study) as url:
        truth = make_truth(study, ["mood:arm=label:-30"])
        assert send_crowd(study, url, Crowd(30, careless=0), truth, lambda *_: None) == {"completed": 30}
        sessions = study.sessions()
    change = {
        arm: np.mean([one.answers["mood"] - one.answers_before["mood"] for one in sessions if one.arm == arm])
        for arm in ("plain", "Label")
    }
    assert change == pytest.approx({"plain": 0, "Label": -30}, abs=15)
    assert all(len(session.answers["body"]) == 2 for session in sessions)


def test_an_effect_that_cannot_apply_is_refused(tmp_path):
    with make_versions(tmp_path / "study", [LIKING], **ARMS) as study:
        for effect, cause in [
            ("tool=B", "cannot be read"),
            ("tol=B:1", "no column called tol.*tool"),
            ("tool=C:1", "no level of tool called c"),
            ("joy:tool=B:1", "called joy.*liking"),
            ("mood:tool=B:1", "only an arm"),
        ]:
            with pytest.raises(InputError, match=cause):
                make_truth(study, [effect])
