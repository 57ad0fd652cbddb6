"""Who is owed what: the excluded, the timed out, the stranded and the underpaid."""

from tests.recruiting.labs import REWARD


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


def test_a_finisher_who_timed_out_is_paid_by_bonus_and_not_approved_later(prolific_lab):
    lab = prolific_lab().publish()
    [record] = lab.take_part(submit=False)
    assert "has not submitted" in lab.do("approve")["unpaid"][0]["why"]
    record["status"] = "TIMED-OUT"
    lab.do("approve")
    lab.platform.submit(record)
    lab.do("approve")
    assert lab.platform.received() == {record["participant"]: [REWARD]}
    assert [each["kind"] for each in lab.sync()["mismatches"]] == ["paid_another_way"]


def test_the_stranded_are_paid_pro_rata_once_and_the_rest_if_they_finish(prolific_lab):
    lab = prolific_lab().publish()
    lab.take_part()
    record = lab.platform.accept()
    participant = lab.rate(lab.follow(lab.platform.link(record)), trials=2)
    assert "No outage is on record" in lab.recruit("compensate").stderr
    assert lab.do("compensate", "--since", "2001-01-01", "--until", "2001-01-02")["unpaid"] == []
    assert "could still be paid in full" in lab.do("compensate", "--since", "2001-01-01")["unpaid"][0]["why"]
    record["status"] = "TIMED-OUT"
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
