"""Payment where people come by link: a lab, CloudResearch Connect and Sona."""

import csv
import logging
from pathlib import Path

from tests.server.recruiting.stand_ins.sona import CREDIT_TOKEN, SonaStandIn


def test_each_person_is_in_one_payout_file(link_lab):
    lab = link_lab()
    lab.rate(lab.follow("?participant=unfinished"), trials=1)
    for person in ("007", "NA"):
        code = lab.rate(lab.follow(f"?participant={person}")).exit["code"]
        [path] = lab.do("approve")["files"]
        [row] = csv.DictReader(Path(path).read_text().splitlines())
        assert (row["participant"], row["amount"], row["code"]) == (person, "3.00", code)
    assert lab.do("approve")["files"] == []
    report = lab.sync()
    assert (report["unpaid"], report["needed"], report["committed_minor"]) == ([], 10, 600)
    assert "recruit link" in lab.recruit("publish", "--yes").stderr


def test_volunteers_are_owed_nothing(link_lab):
    lab = link_lab(reward="0")
    lab.rate(lab.follow("?participant=one"))
    assert lab.sync()["unpaid"] == []


def test_connect_has_its_own_floor_fee_and_parameters(link_lab):
    done = "https://connect.example/participant/project/ABC/complete"
    lab = link_lab(platform="connect", link__completion_url=done, reward="1.87")
    assert "at least USD 1.88" in lab.recruit("link").stderr
    assert lab.recruit("quote", "--places", 1, "--json").json["fees_minor"] == 47
    way_out = lab.rate(lab.follow("?participantId=P1&assignmentId=A1&projectId=J1")).exit
    [session] = lab.study.sessions()
    assert (session.person, session.attempt, session.batch, way_out["redirect"]) == ("P1", "A1", "J1", done)
    assert "there too" in lab.recruit("pause").stdout


def test_sona_credit_is_granted_once_and_its_token_stays_with_us(link_lab, stack, caplog):
    caplog.set_level(logging.DEBUG)
    sona = stack.enter_context(SonaStandIn())
    sona.signed_up = {"1001", "1002"}
    lab = link_lab(platform="sona", reward="0", sona__site=sona.url, sona__experiment_id=7)
    assert lab.recruit("link").stdout.strip().endswith("/?survey_code=%SURVEY_CODE%")
    exits = [lab.rate(lab.follow(f"?survey_code={code}")).exit for code in ("1001", "1002", "9999")]
    sona.fail("credit", "drop", after=True)
    first, second = lab.do("approve"), lab.do("approve")
    assert sona.credited == ["1001", "1002"]
    assert [row["participant"] for row in first["unknown"] + second["unpaid"]] == ["1001", "1001", "9999"]
    assert CREDIT_TOKEN not in f"{exits} {first} {lab.ledger()} {caplog.text}"
