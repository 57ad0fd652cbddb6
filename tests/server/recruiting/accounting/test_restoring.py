"""Erasing people and restoring backups open no way to a second payment."""

import shutil

import pytest

from retouchlab_server.storage.copies import snapshot
from retouchlab_server.storage.opening import SQLITE_FILE
from tests.server.recruiting.labs import REWARD

BONUS = ("bonus", "--amount", "0.30", "--reason", "Thank you")


@pytest.fixture
def back_up(tmp_path):
    """Copies the study, and returns a function that makes the lab use the copy."""

    def back_up(lab):
        copy = shutil.copytree(lab.folder, tmp_path / "copy", ignore=shutil.ignore_patterns(f"{SQLITE_FILE}*"))
        snapshot(lab.study.database, copy / SQLITE_FILE)
        return lambda: setattr(lab, "folder", copy)

    return back_up


def stored(lab):
    return b"".join(path.read_bytes() for path in lab.folder.rglob("*") if path.is_file())


def test_a_restored_backup_knows_of_a_bonus_that_the_platform_does_not_show_yet(prolific_lab, back_up):
    lab = prolific_lab().publish()
    [person] = lab.ids(lab.take_part())
    restore = back_up(lab)
    lab.platform.bonuses_are_slow = True
    lab.do("approve"), lab.do(*BONUS)
    restore()
    assert lab.do("approve")["paid"] == lab.do(*BONUS)["paid"] == []
    lab.platform.deliver_bonuses()
    assert lab.sync()["unpaid"] == []
    assert lab.platform.received() == {person: [REWARD, 30]}


def test_a_backup_restored_on_another_computer_is_checked_against_the_platform(any_lab, back_up, monkeypatch, tmp_path):
    lab = any_lab()
    restore = back_up(lab)
    [person] = lab.ids(lab.publish().take_part())
    lab.do("approve"), lab.do(*BONUS)
    restore()
    monkeypatch.setenv("RETOUCHLAB_STATE_DIR", str(tmp_path / "another computer"))
    assert "published already" in lab.recruit("publish", "--yes").stderr
    assert lab.do("approve", "--participant", person)["paid"] == []
    assert "held" in lab.do(*BONUS, "--participant", person)["unpaid"][0]["why"]
    assert lab.platform.received() == {person: [REWARD, 30]}


def test_a_restored_backup_writes_no_second_payout_file(link_lab, back_up, run):
    lab = link_lab()
    lab.rate(lab.follow("?participant=one"))
    restore = back_up(lab)
    lab.do("approve")
    assert run("destroy-ids", lab.folder, "--yes").exit_code == 0
    restore()
    assert lab.do("approve")["files"] == []
    assert [entry["state"] for entry in lab.ledger()] == ["unknown"]


def test_a_restored_backup_knows_of_a_reward_that_was_paid_another_way(prolific_lab, back_up):
    lab = prolific_lab().publish()
    [record] = lab.take_part(submit=False)
    record["status"] = "RETURNED"
    restore = back_up(lab)
    lab.recruit("resolve", "--participant", record["participant"], "--paid", "--yes")
    restore()
    assert lab.do("approve")["paid"] == [] and lab.platform.received() == {}


def test_an_erased_participant_is_paid_once_even_if_they_come_back(prolific_lab, run):
    lab = prolific_lab().publish()
    [record] = lab.take_part(submit=False)
    person, record["status"] = record["participant"], "RETURNED"
    assert "will still pay them" in run("erase", lab.folder, person, "--yes").stdout
    assert person.encode() not in stored(lab)
    lab.do("approve"), lab.do(*BONUS)
    lab.take_part(person=person)
    lab.do("approve"), lab.do(*BONUS)
    assert lab.platform.received() == {person: [REWARD, 30]}


def test_a_labs_erased_participant_keeps_their_id_only_until_they_are_paid(link_lab, run):
    lab = link_lab()
    lab.rate(lab.follow("?participant=someone"))
    run("erase", lab.folder, "someone", "--yes")
    assert [row["participant"] for row in lab.do("approve")["paid"]] == ["someone"]
    assert lab.ledger()[0]["participant"].startswith("erased-")


def test_ids_are_destroyed_only_when_everyone_is_paid(mturk_lab, run):
    lab = mturk_lab().publish()
    [submitted], [silent] = lab.ids(lab.take_part()), lab.ids(lab.take_part(submit=False))
    lab.do("approve")
    refusal = run("destroy-ids", lab.folder, "--yes").stderr
    assert silent in refusal and submitted not in refusal
    lab.recruit("resolve", "--participant", silent, "--paid", "--yes")
    assert run("destroy-ids", lab.folder, "--yes").exit_code == 0
    report = lab.sync()
    assert report["unpaid"] == report["mismatches"] == []
    assert report["listings"][0]["state"] != "open"
    assert not any(person.encode() in stored(lab) for person in (submitted, silent))
