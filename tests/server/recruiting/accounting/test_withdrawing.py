"""Returning a completed submission withdraws it. Other returns do not, and every finisher is still paid."""

import pandas as pd
import pytest

from tests.server.recruiting.labs import REWARD


def analysed(lab):
    rated = set(lab.study.ratings()["observer"])
    return {session.person for session in lab.study.sessions() if session.observer in rated}


@pytest.mark.parametrize("submit", [True, False])
def test_a_return_after_completion_leaves_the_ratings_and_the_export(prolific_lab, run, tmp_path, submit):
    lab = prolific_lab().publish()
    stayers, [leaver] = lab.ids(lab.take_part(2)), lab.take_part(submit=submit)
    leaver["status"] = "RETURNED"
    told = lab.recruit("sync").stderr
    assert analysed(lab) == set(stayers) and "1 participant withdrew" in told
    assert run("export", lab.folder, "--out", tmp_path / "export").exit_code == 0
    assert pd.read_csv(tmp_path / "export" / "ratings.csv")["observer"].nunique() == 2
    assert lab.sync()["needed"] == 10
    lab.do("approve")
    assert (leaver["status"], leaver["bonus_payments"]) == ("RETURNED", [REWARD])


def test_watching_and_paying_withdraw_too(prolific_lab):
    lab = prolific_lab().publish()
    first, second = lab.take_part(2)
    first["status"] = "RETURNED"
    lab.watch()[0].round()
    assert analysed(lab) == {second["participant"]}
    second["status"] = "RETURNED"
    lab.do("approve")
    assert analysed(lab) == set()


@pytest.mark.parametrize("witness", ["server", "sync"])
def test_a_return_before_completion_is_no_withdrawal(prolific_lab, monkeypatch, witness):
    lab = prolific_lab().publish()
    record = lab.platform.accept()
    participant = lab.rate(lab.follow(lab.platform.link(record)), trials=2)
    record["status"] = "RETURNED"
    with monkeypatch.context() as patch:
        if witness == "sync":
            lab.sync()
            patch.delenv("PROLIFIC_API_TOKEN")
        participant.complete()
    lab.do("approve")
    assert analysed(lab) == {record["participant"]} and record["bonus_payments"] == [REWARD]


def test_a_return_that_we_asked_for_is_no_withdrawal(prolific_lab):
    lab = prolific_lab().publish()
    [record] = lab.take_part(submit=False)
    record["status"] = "TIMED-OUT"
    assert "ask-return" in lab.do("approve")["unpaid"][0]["why"]
    assert lab.do("ask-return")["asked"] == [record["participant"]]
    record["status"] = "RETURNED"
    lab.do("approve")
    assert analysed(lab) == {record["participant"]} and record["bonus_payments"] == [REWARD]
