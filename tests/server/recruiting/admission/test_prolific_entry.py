"""Who comes in from Prolific, and how they go back."""

import httpx
import pytest

from tests.server.recruiting.labs import REWARD


@pytest.mark.parametrize(
    ("reason", "code_type"), [("no_consent", "NO_CONSENT"), ("wrong_device", "INCOMPATIBLE_DEVICE")]
)
def test_leaving_early_has_its_own_code_and_redirect(prolific_lab, reason, code_type):
    lab = prolific_lab().publish()
    record = lab.platform.accept()
    participant = lab.follow(lab.platform.link(record))
    way_out = participant.post("decline", ticket=participant.enter().json()["ticket"], reason=reason).json()["exit"]
    httpx.get(way_out["redirect"]).raise_for_status()
    codes = {code["code_type"]: code["code"] for code in lab.platform.study["completion_codes"]}
    assert way_out["code"] == record["entered_code"] == codes[code_type] != codes["COMPLETED"]
    assert record["return_requested"] and lab.do("approve")["paid"] == []
    assert lab.sync()["to_buy"] == 4  # They may never return it, so their place is not counted on.


def test_entry_is_checked_against_the_api(prolific_lab):
    lab = prolific_lab().publish()
    record = lab.platform.accept()

    def status(submission):
        return lab.follow(lab.platform.link(submission)).enter().status_code

    assert status(record) == 200
    assert status(record | {"participant": "someone"}) == status(record | {"id": "../studies"}) == 403
    invented = lab.platform.link(record | {"id": "e" * 24}).replace(record["study_id"], "f" * 24)
    assert lab.follow(invented).enter().status_code == 403
    lab.platform.fail("get_submission", 503)
    assert status(record) == 503
    record["status"] = "RETURNED"
    assert status(record) == 403

    elsewhere = lab.platform.study["external_study_url"].replace("/?", "/another/?")
    lab.platform.studies["other"] = lab.platform.study | {"id": "other", "external_study_url": elsewhere}
    assert status(lab.platform.accept()) == 403  # A true submission, to another of the account's studies.


def test_a_signed_link_admits_without_the_api_token(prolific_lab, monkeypatch):
    lab = prolific_lab(prolific__signed_links=True).publish()
    record, link = lab.platform.accept(), lab.platform.link
    assert lab.follow(link(record, age=600)).enter().status_code == 200  # Too old, but the API vouches for it.
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    assert lab.follow(link(record)).enter().status_code == 200
    for wrong in [
        link(record, age=600),
        link(record, key="another"),
        link(record, audience="https://elsewhere.example/"),
        link(record).replace(record["participant"], "someone"),
        link(record).partition("&prolific_token")[0],
    ]:
        assert lab.follow(wrong).enter().status_code == 403
    lab.serve()
    lab.platform.fail("keys", 503)
    assert lab.follow(link(record)).enter().status_code == 503


def test_without_credentials_the_link_is_taken_at_its_word(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    lab.take_part()
    assert lab.platform.calls["get_submission"] == 0
    assert lab.follow(lab.platform.study["external_study_url"]).enter().json() == {"browsing": True}
    assert "Set the environment variable PROLIFIC_API_TOKEN" in lab.recruit("sync").stderr


@pytest.mark.parametrize("check", ["token", "signature", "none"])
def test_prolifics_preview_takes_no_place_and_counts_for_nothing(prolific_lab, monkeypatch, check):
    lab = prolific_lab(prolific__signed_links=check == "signature")
    study = lab.recruit("draft", "--json").json["listing"]
    if check != "token":
        monkeypatch.delenv("PROLIFIC_API_TOKEN")
    previewer = lab.follow(lab.platform.link({"participant": "a" * 24, "id": "0k3x9w7q2m5z", "study_id": study}))
    assert previewer.enter().json().get("preview") is True
    lab.rate(previewer)
    assert lab.study.sessions() == [] and lab.study.ratings().empty


def test_a_preview_that_looked_like_a_participant_is_set_aside(prolific_lab, monkeypatch):
    lab = prolific_lab().publish()
    with monkeypatch.context() as patch:
        patch.delenv("PROLIFIC_API_TOKEN")
        [real] = lab.take_part()
        lab.rate(lab.follow(lab.platform.link(real | {"participant": "a" * 24, "id": "b" * 24})))
    report = lab.sync()
    assert (report["completed"], report["needed"], report["mismatches"]) == (1, 11, [])
    assert lab.study.ratings()["observer"].nunique() == 1


@pytest.mark.parametrize("named", ["study_id", "parent_study_id"])
def test_a_child_studys_participant_is_admitted_and_paid(prolific_lab, named):
    lab = prolific_lab().publish()
    record = lab.platform.accept()
    link = lab.platform.link(record)
    lab.platform.move_to_child_study(record)
    participant = lab.follow(link.replace(record["parent_study_id"], record[named]))
    assert participant.enter().status_code == 200
    lab.rate(participant)
    lab.platform.submit(record)
    lab.do("approve")
    assert lab.platform.received() == {record["participant"]: [REWARD]}
