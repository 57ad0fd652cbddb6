"""Pausing, resuming and stopping reach the platform."""

from retouchlab_server.study.administration import set_state


def test_pause_resume_and_stop_reach_the_platform(any_lab):
    lab = any_lab().publish()
    for command, state, is_open in [
        ("pause", "paused", False),
        ("pause", "paused", False),
        ("resume", "open", True),
        ("stop", "closed", False),
    ]:
        assert lab.recruit(command).exit_code == 0
        report = lab.sync()
        assert (report["state"], report["listings"][0]["state"] == "open") == (state, is_open)


def test_nothing_is_resumed_while_the_server_is_down(prolific_lab):
    lab = prolific_lab().publish()
    lab.recruit("pause")
    lab.go_down()
    assert lab.recruit("resume").exit_code == 2
    assert lab.platform.study["status"] == "PAUSED"


def test_pausing_pauses_the_platform_or_says_that_it_could_not(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    lab.platform.fail("move_study", "drop", after=True)
    assert lab.recruit("pause", "--json").json["state"] == "paused"
    assert lab.platform.study["status"] == "PAUSED"
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    result = lab.recruit("resume")
    assert (result.exit_code, lab.study.state()) == (2, "open")
    assert "NOT told" in result.stderr


def test_a_pause_that_arrives_after_the_study_was_resumed_is_undone(prolific_lab):
    lab = prolific_lab().publish()
    lab.platform.fail("move_study", lambda: set_state(lab.study, "open"), after=True)
    lab.recruit("pause")
    assert (lab.study.state(), lab.platform.study["status"]) == ("open", "ACTIVE")
