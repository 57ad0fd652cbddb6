"""Entry by link: a lab, CloudResearch Connect and Sona."""

import csv
import logging
from pathlib import Path

import pytest

from tests.recruiting.stand_ins.sona import CREDIT_TOKEN, SonaStandIn


@pytest.mark.parametrize("person", ["", "%25SURVEY_CODE%25", "{{id}}", "%3Dcmd", "a%0Ab", "x" * 129])
def test_a_missing_or_unfilled_id_is_refused(link_lab, person):
    refusal = link_lab().follow(f"?participant={person}").enter()
    assert refusal.status_code == 403 and "participant" in refusal.json()["message"]


def test_the_redirect_carries_the_id_as_text(link_lab):
    lab = link_lab(link__parameter="pid", link__completion_url="https://pool.example/done?id={participant}&c={code}")
    link = lab.recruit("link", "--json").json["link"]
    assert link == f"{lab.host.url}/?pid={{ID}}"
    assert lab.follow(link).enter().status_code == 403  # Posted as it is, it would give everyone one id.
    first, second = (lab.rate(lab.follow(f"?pid={person}")).exit for person in ("a%2Bb@c", "007"))
    assert first["redirect"] == f"https://pool.example/done?id=a%2Bb%40c&c={first['code']}"
    assert first["code"] != second["code"]


def test_personal_links_admit_their_owners_alone(link_lab, tmp_path):
    lab = link_lab(link__access="personal")
    (tmp_path / "class.csv").write_text("Participant\n007\nZoë B\n", encoding="utf-8")
    links = lab.recruit("link", "--table", tmp_path / "class.csv", "--json").json["links"]
    for link in links.values():
        lab.rate(lab.follow(link))
    assert [session.person for session in lab.study.sessions()] == ["007", "Zoë B"]
    assert "token" in lab.follow(links["007"]).enter().json()  # From another browser.
    for forged in (links["007"].replace("=007", "=008"), "?participant=008", "?participant=008&key=é"):
        assert lab.follow(forged).enter().status_code == 403


def test_an_open_link_gives_each_visitor_a_session(link_lab):
    lab = link_lab(link__access="open")
    for _ in range(2):
        lab.rate(lab.follow(lab.recruit("link", "--json").json["link"]))
    assert len({session.person for session in lab.study.sessions()}) == 2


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


def test_connect(link_lab):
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
