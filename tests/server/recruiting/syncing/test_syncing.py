"""Reconciling the platform's records with ours."""

import pytest

from tests.server.recruiting.labs import REWARD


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


def test_a_wrong_screening_rule_is_refused_before_anything_is_spent(prolific_lab):
    lab = prolific_lab().publish()
    lab.take_part()
    assert "no screening called" in lab.recruit("sync", "--approve", "--screen", "stirct", "--yes").stderr
    assert lab.platform.received() == {}


def test_a_closed_study_is_not_told_to_add_places(prolific_lab):
    lab = prolific_lab().publish(1)
    lab.take_part()
    assert "(full, 1 place)" in lab.recruit("sync").stdout
    lab.recruit("stop")
    assert "top-up" not in lab.recruit("sync").stdout
