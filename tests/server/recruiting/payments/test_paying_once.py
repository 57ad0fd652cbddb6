"""Nobody is paid twice, and everyone who is unpaid is listed, whatever goes wrong."""

import threading
import time

import pytest

from retouchlab_server.recruiting.accounting import mismatches, reconciling
from retouchlab_server.recruiting.accounting.ledger import Ledger
from retouchlab_server.recruiting.clients import calls
from retouchlab_server.recruiting.tables import PaymentKind, PaymentState
from tests.server.recruiting.labs import REWARD

BONUS = ("--amount", "0.30", "--reason", "Thank you")
PAYMENTS = {"approve": ((), REWARD), "bonus": (BONUS, 30)}


def names(rows):
    return {row["participant"] for row in rows}


@pytest.mark.parametrize("count", [0, 20, 21, 101])  # A stand-in's page has 20 or 7 rows, and we ask for 100.
def test_every_submission_is_seen_and_paid_once(any_lab, count):
    lab = any_lab(ratings_per_pair=max(count, 1)).publish(max(count, 1))
    people = lab.record_finishers(count)
    assert names(lab.sync()["unpaid"]) == set(people)
    assert len(lab.do("approve")["paid"]) == count
    assert lab.platform.received() == {person: [REWARD] for person in people}


def test_more_bonuses_than_one_call_takes(prolific_lab):
    lab = prolific_lab(ratings_per_pair=250).publish(250)
    people = lab.record_finishers(250)
    assert lab.do("bonus", *BONUS)["cost_minor"] == 250 * 40
    assert lab.platform.received() == {person: [30] for person in people}


@pytest.mark.parametrize("command", PAYMENTS)
@pytest.mark.parametrize(
    ("fault", "after"),
    [(429, False), (503, False), (500, True), ("hang", False), ("hang", True), ("kill", False), ("kill", True)],
)
def test_a_fault_around_a_payment_call_pays_nobody_twice(any_lab, monkeypatch, command, fault, after):
    lab = any_lab().publish()
    people, (arguments, amount) = set(lab.record_finishers(2)), PAYMENTS[command]
    if fault == "kill":
        lab.platform.fail(lab.operations[command], lambda: (process.kill(), process.join()), after=after)
        process = lab.spawn(command, *arguments)
        lab.platform.wait_for_faults()
    else:
        lab.platform.fail(lab.operations[command], fault, after=after)
        with monkeypatch.context() as patch:
            patch.setattr(calls, "TIMEOUT_SECONDS", 2 if fault == "hang" else 30)
            result = lab.do(command, *arguments)
        assert names(result["paid"]) <= set(lab.platform.received())
        assert names(result["paid"] + result["unpaid"] + result["unknown"]) == people
        assert bool(result["unknown"]) == (fault != 429)

    def listed_as_unpaid():
        kind = "bonus" if command == "bonus" else "reward"
        return names(row for row in lab.sync()["unpaid"] if row["payment"] == kind)

    assert listed_as_unpaid() == people - set(lab.platform.received())
    lab.do(command, *arguments)
    in_doubt = people - set(lab.platform.received())
    assert listed_as_unpaid() == in_doubt
    assert bool(in_doubt) == (not after and (fault == "kill" or (command == "bonus" and fault != 429)))

    if in_doubt:
        assert lab.give_up_later("--all").exit_code == 0
        lab.do(command, *arguments)
    assert lab.platform.received() == {person: [amount] for person in people}


def test_an_unknown_bonus_waits_for_the_platform_to_show_it(prolific_lab):
    lab = prolific_lab().publish()
    [person] = lab.record_finishers()
    lab.platform.bonuses_are_slow = True
    lab.platform.fail("pay_bonuses", "drop", after=True)
    assert names(lab.do("bonus", *BONUS)["unknown"]) == {person}
    assert names(lab.do("bonus", *BONUS)["unpaid"]) == {person}
    assert len(lab.sync()["unknown"]) == 1
    lab.platform.deliver_bonuses()
    assert lab.sync()["unknown"] == []
    assert names(lab.do("bonus", *BONUS)["already_paid"]) == {person}
    assert lab.platform.calls["pay_bonuses"] == 1


def test_an_earlier_bonus_of_the_same_amount_does_not_settle_a_lost_one(prolific_lab):
    lab = prolific_lab().publish()
    lab.record_finishers()
    lab.do("bonus", *BONUS)
    lab.platform.fail("pay_bonuses", 504)
    lab.do("bonus", "--amount", "0.30", "--reason", "Another thing")
    assert len(lab.sync()["unknown"]) == 1


def test_a_bonus_cannot_be_given_up_for_an_hour_and_is_held_if_it_shows_later(prolific_lab):
    lab = prolific_lab().publish()
    [person] = lab.record_finishers()
    lab.platform.bonuses_are_slow = True
    lab.platform.fail("pay_bonuses", 502, after=True)
    [lost] = lab.do("bonus", *BONUS)["unknown"]
    assert "in 60 minutes" in lab.recruit("resolve", lost["key"][:8], "--not-paid", "--yes").stderr
    assert names(lab.do("bonus", *BONUS)["unpaid"]) == {person}
    assert lab.give_up_later(lost["key"][:8]).exit_code == 0
    lab.platform.deliver_bonuses()
    assert "held" in lab.do("bonus", *BONUS)["unpaid"][0]["why"]
    assert lab.platform.received() == {person: [30]}


def test_a_bonus_given_on_the_site_holds_ours_until_the_researcher_clears_it(prolific_lab):
    lab = prolific_lab().publish()
    [record] = lab.take_part()
    record["bonus_payments"].append(30)
    assert len(lab.do("bonus", *BONUS)["unpaid"]) == 1
    lab.recruit("resolve", "--all", "--not-paid", "--yes")
    lab.platform.fail("pay_bonuses", 504)
    lab.do("bonus", *BONUS)
    assert len(lab.sync()["unknown"]) == 1  # The researcher's own bonus is no proof of ours.


def test_an_accepted_bonus_that_never_arrives_is_a_mismatch(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    lab.record_finishers()
    lab.platform.bonuses_are_slow = True
    lab.do("bonus", *BONUS)
    assert lab.sync()["mismatches"] == []
    monkeypatch.setattr(mismatches, "BONUS_DELAY_SECONDS", 0)
    assert [each["kind"] for each in lab.sync()["mismatches"]] == ["bonus_missing"]


def test_an_approval_whose_command_died_is_settled_once_no_call_can_be_under_way(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    lab.record_finishers()
    lab.platform.fail("approve", lambda: (process.kill(), process.join()))
    process = lab.spawn("approve")
    lab.platform.wait_for_faults()
    monkeypatch.setattr(reconciling, "LONGEST_CALL_SECONDS", 0)
    assert len(lab.do("approve")["paid"]) == 1


@pytest.mark.parametrize("command", PAYMENTS)
def test_two_commands_at_once_pay_once(any_lab, command):
    lab = any_lab().publish()
    people, (arguments, amount) = lab.record_finishers(5), PAYMENTS[command]
    lab.platform.gather(lab.operations["list"], threading.Barrier(2))
    for process in [lab.spawn(command, *arguments) for _ in range(2)]:
        process.join(120)
    assert lab.platform.received() == {person: [amount] for person in people}
    assert lab.platform.calls[lab.operations[command]] in (1, 5)


def test_the_ledger_holds_on_postgresql(mturk_lab, postgres_url):
    lab = mturk_lab(database_url=postgres_url).publish()
    assert lab.study.database.path is None
    people = lab.record_finishers(5)
    lab.platform.fail("SendBonus", "drop", after=True)
    lab.platform.gather("ListAssignmentsForHIT", threading.Barrier(2))
    for process in [lab.spawn("bonus", *BONUS) for _ in range(2)]:
        process.join(120)
    assert lab.do("sync", "--approve")["unpaid"] == []
    assert lab.platform.calls["SendBonus"] == 5
    assert lab.platform.received() == {person: [REWARD, 30] for person in people}


def test_a_payment_under_way_cannot_be_declared_unpaid(link_lab):
    ledger, under_way, outcome = Ledger(link_lab().study), threading.Event(), []

    def send(token):
        under_way.wait(60)
        time.sleep(0.1)

    def resolve():
        while not (entries := ledger.entries()):
            time.sleep(0.01)
        under_way.set()
        outcome.append(ledger.resolve(entries, paid=False))

    researcher = threading.Thread(target=resolve, daemon=True)
    researcher.start()
    ledger.spend([ledger.new_entry(PaymentKind.BONUS, "payee")], send, PaymentState.PAID)
    researcher.join(60)
    assert outcome == [0] and [entry.state for entry in ledger.entries()] == ["paid"]


def test_a_platform_that_keeps_failing_is_left_alone(mturk_lab):
    lab = mturk_lab().publish()
    people = lab.record_finishers(6)
    lab.platform.fail("SendBonus", 503, times=99)
    result = lab.do("bonus", *BONUS)
    assert (len(result["unknown"]), len(result["unpaid"]), lab.platform.calls["SendBonus"]) == (3, 3, 3)
    assert names(row for row in lab.sync()["unpaid"] if row["payment"] == "bonus") == set(people)


@pytest.mark.parametrize("status", [429, 503])
def test_reading_backs_off_and_tries_again(any_lab, status):
    lab = any_lab().publish()
    lab.record_finishers()
    lab.platform.fail(lab.operations["list"], status, times=3)
    assert lab.sync()["submissions"] == {"awaiting review": 1}
    lab.platform.fail(lab.operations["list"], status, times=4)
    assert lab.recruit("sync").exit_code == 2


def test_spending_shows_the_sum_with_fees_and_needs_consent(any_lab):
    lab = any_lab()
    fee = {"participant": 1 / 3, "WorkerId": 1 / 5}[lab.person_field]
    for command, arguments, amount in [
        ("publish", ("--places", 2), 6),
        ("top-up", ("--places", 3), 9),
        ("approve", (), 6),
        ("bonus", BONUS, 0.6),
    ]:
        before = lab.places(), lab.platform.received()
        refused = lab.recruit(command, *arguments)
        assert refused.exit_code == 2 and f" {amount * (1 + fee):.2f}" in refused.stderr and "--yes" in refused.stderr
        assert (lab.places(), lab.platform.received()) == before
        lab.do(command, *arguments)
        if command == "publish":
            lab.take_part(2)


def test_a_platform_that_reads_the_amounts_in_another_unit_is_not_told_to_pay(prolific_lab):
    lab = prolific_lab().publish()
    lab.record_finishers()
    lab.platform.bonus_unit = 10_000
    assert "0.30 as 30.00" in lab.recruit("bonus", *BONUS, "--yes").stderr
    assert lab.platform.received() == {}


def test_a_reason_names_one_bonus_however_it_is_typed(prolific_lab):
    lab = prolific_lab().publish()
    [person] = lab.record_finishers()
    lab.do("bonus", *BONUS)
    lab.do("bonus", "--amount", "5", "--reason", " thank  YOU! ", "--participant", person.upper())
    assert lab.platform.received() == {person: [30]}


def test_bonuses_by_a_table_as_a_spreadsheet_saves_it(prolific_lab, tmp_path):
    lab = prolific_lab().publish()
    first, second = lab.record_finishers(2)
    table = tmp_path / "bonuses.csv"
    for rows, problem in [
        (f"{first};1\n{first};2", "line 3"),
        (f"{first};1,500", "line 2"),
        ("stranger;1", "stranger"),
    ]:
        table.write_text(f"participant;amount\n{rows}")
        assert problem in lab.recruit("bonus", "--table", table, "--reason", "Care", "--yes").stderr
    table.write_text(
        f"Bonuses for May\r\n\r\nParticipant ID;Amount\r\n {first} ;1,5\r\n{second};£0.07\r\n", "utf-8-sig"
    )
    lab.do("bonus", "--table", table, "--reason", "Care")
    assert lab.platform.received() == {first: [150], second: [7]}
