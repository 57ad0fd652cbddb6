"""Reconciling, and the rounds of a watching sync."""

import pytest
from sqlalchemy.exc import OperationalError

from retouchlab_server.administration import set_state
from retouchlab_server.storage.database import Database
from tests.recruiting.labs import REWARD


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_the_place_of_someone_who_gave_up_is_freed(prolific_lab, status):
    lab = prolific_lab(ratings_per_pair=2).publish(2)
    leaver, _ = lab.take_part(2, trials=1, submit=False)
    leaver["status"] = status
    assert [lab.sync()["places_freed"] for _ in range(2)] == [1, 0]
    lab.take_part()


def test_a_replacement_who_comes_before_any_sync_gets_the_leavers_place(prolific_lab):
    lab = prolific_lab(ratings_per_pair=3).publish(3)
    slow, *leavers = lab.take_part(3, trials=1, submit=False)
    leavers[0]["status"], leavers[1]["status"] = "RETURNED", "TIMED-OUT"
    records = [lab.platform.accept() for _ in leavers]
    newcomers = [lab.follow(lab.platform.link(record)) for record in records]
    entered = [each.enter().raise_for_status().json() for each in newcomers]  # Both see the same vacancy.
    assert [each.consent(ticket).status_code for each, ticket in zip(newcomers, entered, strict=True)] == [200, 200]
    assert [each.person for each in lab.study.sessions() if each.holds_place] == lab.ids([slow, *records])
    lab.platform.study["total_available_places"] += 1
    assert lab.follow(lab.platform.link(lab.platform.accept())).enter().json()["error"] == "full"


def test_a_returned_attempt_does_not_free_the_place_of_the_next(prolific_lab):
    lab = prolific_lab().publish()
    [first] = lab.take_part(trials=1, submit=False)
    first["status"] = "RETURNED"
    lab.follow(lab.platform.link(lab.platform.accept(first["participant"]))).enter().raise_for_status()
    assert lab.sync()["places_freed"] == 0


def test_every_mismatch_is_shown(prolific_lab):
    lab = prolific_lab().publish(12)
    expected = {}
    for trials, status, kind in [
        (1, "AWAITING REVIEW", "submitted_unfinished"),
        (1, "APPROVED", "approved_unfinished"),
        (1, "SCREENED OUT", "unusual_status"),
        (None, "ACTIVE", "finished_unsubmitted"),
        (None, "RETURNED", "finished_gave_up"),
        (None, "REJECTED", "finished_rejected"),
        (None, "APPROVED", None),
        (None, "AWAITING REVIEW", "submitted_twice"),
    ]:
        [record] = lab.take_part(trials=trials, submit=False)
        record["status"] = status
        expected |= {record["participant"]: kind} if kind else {}
    lab.platform.submit(lab.platform.accept(record["participant"]))
    assert {each["participant"]: each["kind"] for each in lab.sync()["mismatches"]} == expected
    shown = lab.recruit("sync").stdout
    assert all(person in shown for person in expected)
    lab.do("approve"), lab.do("approve")
    assert lab.platform.received()[record["participant"]] == [REWARD]


def test_pausing_pauses_the_platform_or_says_that_it_could_not(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    lab.platform.fail("move_study", "drop", after=True)
    assert lab.recruit("pause", "--json").json["state"] == "paused"
    assert lab.platform.study["status"] == "PAUSED"
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    result = lab.recruit("resume")
    assert (result.exit_code, lab.study.state()) == (2, "open")
    assert "NOT told" in result.stderr


def test_a_wrong_screening_rule_is_refused_before_anything_is_spent(prolific_lab):
    lab = prolific_lab().publish()
    lab.take_part()
    assert "no screening called" in lab.recruit("sync", "--approve", "--screen", "stirct", "--yes").stderr
    assert lab.platform.received() == {}


def test_watching_follows_a_pause_that_did_not_reach_the_platform(prolific_lab):
    lab = prolific_lab().publish()
    set_state(lab.study, "paused")
    lab.watch()[0].round()
    assert lab.platform.study["status"] == "PAUSED"


def test_an_outage_pauses_the_platform_and_its_victims_can_be_paid(prolific_lab):
    lab = prolific_lab().publish()
    [stranded] = lab.take_part(trials=3, submit=False)
    watcher, told = lab.watch()
    lab.go_down()
    watcher.round()
    assert lab.platform.study["status"] == "ACTIVE"  # One miss may be a restart.
    watcher.round()
    lab.serve()
    watcher.round()
    assert (lab.platform.study["status"], lab.study.state()) == ("PAUSED", "paused")
    assert any("stopped answering" in line for line in told)
    stranded["status"] = "RETURNED"
    lab.do("compensate")
    assert stranded["bonus_payments"] == [240]


def test_the_platform_is_paused_even_if_the_database_is_down(mturk_lab, monkeypatch):
    def lost(*arguments, **options):
        raise OperationalError("", {}, Exception())

    lab = mturk_lab().publish(12)
    watcher, _ = lab.watch()
    with monkeypatch.context() as patch:
        patch.setattr(Database, "read", lost)
        patch.setattr(Database, "write", lost)
        assert [watcher.round(), watcher.round()] == [None, None]
    assert [listing.state for listing in watcher.round().listings] == ["paused", "paused"]
    assert lab.study.state() == "paused"


def test_a_spike_of_dropouts_pauses_once(prolific_lab):
    lab = prolific_lab().publish()
    watcher, told = lab.watch()
    lab.take_part(2), lab.take_part(2, trials=1, submit=False)
    for _ in range(4):
        lab.platform.accept()["status"] = "RETURNED"
    watcher.round()
    assert lab.platform.study["status"] == "ACTIVE"
    lab.platform.accept()["status"] = "RETURNED"
    watcher.round()
    assert lab.platform.study["status"] == "PAUSED" and "5 of the latest 9" in told[0]
    lab.recruit("resume")
    watcher.round()
    assert lab.platform.study["status"] == "ACTIVE"


def test_the_study_runs_itself_within_its_budget(any_lab):
    lab = any_lab(ratings_per_pair=20, first_wave=3, budget="36.00").publish(3)
    affordable = {"participant": 9, "WorkerId": 10}[lab.person_field]
    watcher, told = lab.watch(approve=True, top_up=True)
    lab.take_part(2)
    watcher.round()
    assert lab.places() == 3
    lab.take_part()
    watcher.round()
    lab.take_part(affordable - 3)
    report = watcher.round()
    assert lab.places() == len(lab.platform.received()) == affordable
    assert (report.unpaid, report.committed) == ([], 3600) and "budget is spent" in told[-1]


def test_nothing_is_bought_after_a_stop_on_the_site(prolific_lab):
    lab = prolific_lab(first_wave=1, budget="100").publish(2)
    lab.take_part()
    lab.platform.study["status"] = "COMPLETED"
    lab.do("sync", "--top-up")
    assert lab.places() == 2


def test_unattended_spending_needs_a_budget_and_consent(prolific_lab):
    lab = prolific_lab().publish()
    assert "recruiting.budget" in lab.recruit("sync", "--top-up", "--yes").stderr
    lab.edit(budget="50")
    refusal = lab.recruit("sync", "--watch", "--top-up", "--approve").stderr
    assert "GBP 4.00 each" in refusal and "GBP 50.00" in refusal and "--yes" in refusal


def test_the_watching_command_keeps_going_through_a_platform_fault(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    [record] = lab.take_part()
    lab.platform.fail("list_studies", 400, skip=1)

    def sleep(seconds):
        if record["status"] == "APPROVED":
            raise KeyboardInterrupt

    monkeypatch.setattr("retouchlab.commands.recruit.sync.time.sleep", sleep)
    outcome = lab.recruit("sync", "--watch", "--approve", "--yes")
    assert outcome.exit_code == 130 and "answered 400" in outcome.stderr and "1 approved" in outcome.stdout


def test_a_place_still_on_offer_goes_to_replace_an_excluded_observer(prolific_lab):
    lab = prolific_lab(ratings_per_pair=2, budget="100").publish(2)
    lab.take_part(submit=False)[0]["status"] = "TIMED-OUT"  # They finished, and Prolific offers their place again.
    lab.take_part(careless=True)
    lab.watch(top_up=True)[0].round()
    lab.take_part()
    assert (lab.places(), lab.sync()["needed"]) == (2, 0)


def test_watching_lets_nobody_be_sent_to_a_full_study(prolific_lab):
    lab = prolific_lab(ratings_per_pair=1).publish(1)
    lab.take_part(submit=False)[0]["status"] = "TIMED-OUT"
    watcher, told = lab.watch()
    watcher.round()
    assert lab.platform.study["status"] == "PAUSED" and "every place" in told[0]


def test_a_closed_study_is_not_told_to_add_places(prolific_lab):
    lab = prolific_lab().publish(1)
    lab.take_part()
    assert "(full, 1 place)" in lab.recruit("sync").stdout
    lab.recruit("stop")
    assert "top-up" not in lab.recruit("sync").stdout
