"""Who is owed what: the excluded, the timed out, the stranded and the underpaid."""

import pytest
from sqlalchemy import delete, update

from retouchlab_server.storage.models import Participation, Response
from tests.server.recruiting.labs import REWARD


def test_excluded_work_is_paid_and_unfinished_work_is_not_rejected(prolific_lab):
    lab = prolific_lab().publish()
    [careless], [unfinished] = lab.take_part(careless=True), lab.take_part(trials=1)
    assert lab.sync()["excluded"] == 1
    lab.do("approve")
    assert (careless["status"], unfinished["status"]) == ("APPROVED", "AWAITING REVIEW")
    lab.do("approve", "--participant", unfinished["participant"])
    assert unfinished["status"] == "APPROVED"


def test_only_people_who_did_not_complete_are_asked_to_return(prolific_lab):
    lab = prolific_lab().publish()
    [finished], [unfinished] = lab.take_part(), lab.take_part(trials=1)
    assert "Completed work is paid" in lab.recruit("ask-return", "--participant", finished["participant"], "-y").stderr
    for _ in range(2):
        assert lab.recruit("ask-return", "--yes").exit_code == 0
    assert unfinished["return_requested"] and lab.platform.calls["request_return"] == 1


@pytest.mark.parametrize("api_approves", [True, False])
def test_a_finisher_who_timed_out_is_paid_once_if_they_submit_later(prolific_lab, api_approves):
    lab = prolific_lab().publish()
    lab.platform.approves_timed_out = api_approves
    [record] = lab.take_part(submit=False)
    assert "has not submitted" in lab.do("approve")["unpaid"][0]["why"]
    record["status"] = "TIMED-OUT"
    paid = lab.do("approve")["paid"]
    record["status"] = "APPROVED"  # They submitted late, and three weeks passed.
    lab.do("approve")
    assert lab.platform.received() == {record["participant"]: [REWARD]} and len(paid) == api_approves


def test_someone_who_timed_out_is_not_compensated_and_then_paid_in_full(prolific_lab):
    lab = prolific_lab().publish()
    record = lab.platform.accept()
    participant = lab.rate(lab.follow(lab.platform.link(record)), trials=3)
    record["status"] = "TIMED-OUT"
    lab.do("compensate", "--participant", record["participant"])
    participant.complete()
    lab.platform.submit(record)
    lab.do("sync", "--approve")
    assert lab.platform.received() == {record["participant"]: [REWARD]}


def test_a_return_that_is_undone_after_compensation_is_not_approved(prolific_lab):
    lab = prolific_lab().publish()
    record = lab.platform.accept()
    participant = lab.rate(lab.follow(lab.platform.link(record)), trials=3)
    record["status"] = "RETURNED"
    lab.do("compensate", "--participant", record["participant"])
    participant.complete()
    lab.platform.submit(record)
    report = lab.do("sync", "--approve")
    assert lab.platform.received() == {record["participant"]: [240]}
    assert [each["kind"] for each in report["mismatches"]] == ["paid_another_way"]
    assert lab.do("ask-return")["asked"] == [record["participant"]]
    record["status"] = "APPROVED"
    assert [each["kind"] for each in lab.sync()["mismatches"]] == ["overpaid"]


def test_a_bonus_given_on_the_site_holds_the_approval_of_a_time_out(prolific_lab):
    lab = prolific_lab().publish()
    lab.platform.approves_timed_out = True
    [record] = lab.take_part(submit=False)
    record.update(status="TIMED-OUT", bonus_payments=[REWARD])
    assert "held" in lab.do("approve")["unpaid"][0]["why"]
    assert lab.platform.received() == {record["participant"]: [REWARD]}


def test_compensation_is_not_sent_if_the_reward_was_paid_while_the_question_was_open(link_lab, monkeypatch):
    lab = link_lab()
    lab.rate(lab.follow("?participant=ann"), trials=3).post("quit", withdraw=False)

    def think(question, yes):
        if not yes:
            lab.do("approve", "--participant", "ann")

    monkeypatch.setattr("retouchlab.commands.recruit.payments.confirm", think)
    lab.recruit("compensate", "--participant", "ann")
    assert [entry["amount_minor"] for entry in lab.ledger() if entry["state"] == "paid"] == [REWARD]


def test_someone_stranded_at_the_first_questionnaire_gets_the_share_of_no_trials(link_lab):
    lab = link_lab()
    for name in ("ann", "ben"):
        lab.rate(lab.follow(f"?participant={name}"), trials=0).post("quit", withdraw=False)
    with lab.study.database.write() as db:
        db.execute(delete(Response))
        db.execute(update(Participation).filter_by(person="ann").values(n_steps=0, n_calibration=0))
    lab.do("compensate", "--participant", "ann", "--participant", "ben")
    ann, ben = (entry["amount_minor"] for entry in lab.ledger())
    assert ann == ben < REWARD


def test_nobody_is_approved_who_returned_while_the_question_was_open(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    [record] = lab.take_part()
    monkeypatch.setattr(
        "retouchlab.commands.recruit.payments.confirm", lambda *_, yes: record.update(status="RETURNED")
    )
    assert lab.recruit("approve").exit_code == 2 and lab.platform.calls["approve"] == 0


def test_the_stranded_are_paid_pro_rata_once_and_the_rest_if_they_finish(prolific_lab):
    lab = prolific_lab().publish()
    lab.take_part()
    record = lab.platform.accept()
    participant = lab.rate(lab.follow(lab.platform.link(record)), trials=2)
    assert "No outage is on record" in lab.recruit("compensate").stderr
    assert lab.do("compensate", "--since", "2001-01-01", "--until", "2001-01-02")["unpaid"] == []
    assert "could still be paid in full" in lab.do("compensate", "--since", "2001-01-01")["unpaid"][0]["why"]
    record["status"] = "TIMED-OUT"
    assert "ask-return" in lab.do("compensate", "--since", "2001-01-01")["unpaid"][0]["why"]
    record["status"] = "RETURNED"
    for _ in range(2):
        lab.do("compensate", "--since", "2001-01-01")
    assert lab.platform.received() == {record["participant"]: [180]}  # Two of four trials, and the opening as one.
    participant.complete()
    lab.do("approve")
    assert record["bonus_payments"] == [180, 120]


def test_a_study_that_ran_long_is_topped_up_to_the_floor(prolific_lab):
    lab = prolific_lab().publish()
    records = lab.take_part(5, submit=False)
    for record, minutes in zip(records, [20, 35, 41, 44, 200], strict=True):
        lab.platform.submit(record, minutes=minutes)
    assert lab.sync()["below_floor"] == 5
    assert "median 41 minutes" in lab.recruit("top-up", "--yes").stderr
    for _ in range(2):
        lab.do("raise-pay")
    lab.do("raise-pay", "--hourly", "9")
    assert all(record["bonus_payments"] == [110, 205] for record in records)  # GBP 4.10, then 6.15, for 41 minutes.
    assert lab.sync()["below_floor"] == 0


def test_the_budget_limits_a_bonus_but_never_what_is_owed(prolific_lab):
    lab = prolific_lab(budget="4.00").publish(1)
    [record] = lab.take_part(submit=False)
    record["status"] = "RETURNED"
    assert "budget" in lab.recruit("bonus", "--amount", "150", "--reason", "Thanks", "--yes").stderr
    lab.do("approve")
    assert record["bonus_payments"] == [REWARD]
