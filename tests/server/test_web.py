"""The guards on every request, and the dashboard."""

import re

import pytest

from tests.server.helpers import SHORT, Participant, answer, files_holding, let_time_pass, make_study, refusal

PAGES = ["", "sessions", "pairs", "flagged", "comments", "log", "session?observer=x", "ratings.csv", "observers.csv"]


def log_in(client, study):
    """Returns the value that the dashboard's forms carry."""
    reply = client.post("dashboard/login", data={"secret": study.keys.dashboard}, follow_redirects=True)
    return re.search(r'name="token" value="([^"]+)"', reply.text)[1]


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


def test_the_dashboard_needs_the_secret(sqlite_study, start):
    client = start(sqlite_study)
    for guess in ("", "wröng", sqlite_study.keys.preview):
        assert client.post("dashboard/login", data={"secret": guess}).status_code == 403
    assert {client.get(f"dashboard/{page}").status_code for page in PAGES} == {401}
    assert client.post("dashboard/state", data={"state": "paused"}).status_code == 401
    token = log_in(client, sqlite_study)
    assert [client.get(f"dashboard/{page}").status_code for page in PAGES] == [200] * 6 + [404, 200, 200]
    assert client.get("dashboard/ids.csv").status_code == 404
    client.post("dashboard/logout", data={"token": token})
    assert client.get("dashboard/").status_code == 401


def test_pausing_needs_the_forms_own_token(sqlite_study, start):
    client = start(sqlite_study)
    token = log_in(client, sqlite_study)
    assert client.post("dashboard/state", data={"state": "paused"}).status_code == 403
    assert sqlite_study.state() == "open"
    for state in ("paused", "open"):
        page = client.post("dashboard/state", data={"state": state, "token": token}, follow_redirects=True)
        assert (f"The study is {state}" in page.text, sqlite_study.state()) == (True, state)


def test_the_dashboard_and_status_show_the_study_as_it_is(new_study, start, run):
    study = new_study(reward="3.00")
    client, items = start(study), study.stimulus_items()
    log_in(client, study)
    for number, minutes in enumerate([10, 20, 20, 60]):
        person = Participant(client, f"platform-id-{number}").begin()
        for step in person.steps:
            person.save([step], rating=1 + (int(items[step["images"][0]][4:]) + number) // 4)
        let_time_pass(study, person, minutes)
        person.complete().post("questionnaire", comment="<script>alert(1)</script>")
        client.get("dashboard/")
    let_time_pass(study, Participant(client, "platform-id-4").begin(), 60)

    status, page = run("status", study.folder, "--json").json, client.get("dashboard/").text
    assert status["places"] == {"total": 6, "completed": 4, "in_progress": 0, "remaining": 2}
    assert (status["sessions"]["dropped out"], set(status["coverage"].values())) == (1, {2})
    assert (status["median_minutes"], status["hourly_pay"]) == pytest.approx((20, 9), rel=0.02)
    reliability = run("analyze", study.folder, "--json").json["reliability"]["ICC(1,k)"]["value"]
    assert status["reliability"]["value"] == pytest.approx(reliability)
    for shown in ("4 of 6", f"{status['hourly_pay']:.2f} USD an hour", f"{reliability:.3f}", "&lt;script&gt;alert(1)"):
        assert shown in page
    assert "platform-id" not in page
    assert "4 of 6 completed" in run("status", study.folder).stdout

    timeline = client.get("dashboard/session", params={"observer": person.observer}).text
    assert (
        re.findall(r'<rect class="(\w+)" x="([\d.]+)"', timeline)
        == [("before", "0"), ("after", "100.0"), ("before", "200.0")] * 10
    )
