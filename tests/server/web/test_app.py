"""The guards on every request."""

import pytest

from tests.server.helpers import SHORT, Participant, answer, files_holding, make_study, refusal


def test_a_token_opens_only_its_own_session(sqlite_study, start, tmp_path):
    client = start(sqlite_study)
    ann, bob = Participant(client, "ann").begin(), Participant(client, "bob").begin()
    other_study = make_study(tmp_path / "other", **SHORT)
    signature = bob.token.split(".")[1]
    for token in ["", ann.observer, f"{ann.observer}.{signature}", other_study.keys.token(ann.observer), "a.b.c"]:
        bob.token = token
        replies = [bob.session(), bob.save(ann.steps), bob.post("finish"), bob.post("quit", withdraw=True)]
        assert {refusal(reply) for reply in replies} == {(401, "no_session")}
    assert (ann.session().json()["saved"], ann.session().json()["status"]) == ([], "active")


def test_a_session_does_not_say_which_pairs_are_which(sqlite_study, start):
    described = Participant(start(sqlite_study), "ann").begin().session().text
    assert [word for word in ("pair", "before", "after", "repeat") if word in described.lower()] == []


@pytest.mark.parametrize("address", ["enter", "consent", "responses", "questionnaire", "quit"])
def test_malformed_and_oversized_requests_are_refused(sqlite_study, start, address):
    client = start(sqlite_study)
    ann = Participant(client, "ann").begin()

    def send(content, kind="application/json"):
        headers = {"Authorization": f"Bearer {ann.token}", "Content-Type": kind}
        return client.post(f"api/{address}", content=content, headers=headers).status_code

    not_a_number = str({"responses": [answer(ann.steps[0])]}).replace("'", '"').replace("None", "null")
    for content in [b"", b"\xff", b"[]", b"[" * 50_000, not_a_number.replace("2500.5", "NaN")]:
        assert send(content) == 400
    assert send(b'{"withdraw": true}', "text/plain") == 400
    assert send(b" " * 300_000) == 413


def test_only_stimuli_and_static_files_are_served(sqlite_study, start):
    client = start(sqlite_study)
    assert client.get(next(iter(sqlite_study.stimulus_items()))).headers["Content-Type"] == "image/png"
    original = sqlite_study.pairs()["before"][0].name
    for address in [
        "secrets.json",
        "stimuli/..%2Fsecrets.json",
        "stimuli/",
        f"photos/{original}",
        "static/%2e%2e/app.py",
    ]:
        assert client.get(address).status_code == 404


def test_pages_carry_a_strict_policy_and_no_address_is_stored(sqlite_study, start, monkeypatch):
    monkeypatch.setenv("FLASK_DEBUG", "1")
    client = start(sqlite_study)
    for page in ("/", "dashboard/"):
        policy = client.get(page).headers["Content-Security-Policy"]
        assert ("default-src 'none'" in policy, "frame-ancestors 'none'" in policy, "unsafe" in policy) == (
            True,
            True,
            False,
        )
    client.headers["X-Forwarded-For"] = "203.0.113.77"
    Participant(client, "ann").complete()
    assert files_holding(sqlite_study.folder, "203.0.113.77") == []
