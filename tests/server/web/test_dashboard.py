"""The dashboard: its login, its buttons and its figures."""

import re
import socket
import time
from urllib.parse import urljoin

import httpx
import pytest
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from retouchlab_server.study.administration import set_state
from retouchlab_server.web.app import create_app
from tests.server.helpers import SHORT, Participant, let_time_pass, make_study

PAGES = ["", "sessions", "pairs", "retired", "flagged", "pay", "comments", "log", "export.zip"]
PAGES += ["retire?item=pair1", "reopen", "erase"]


def log_in(client, study):
    """Returns the hidden field that the dashboard's forms carry."""
    reply = client.post("dashboard/login", data={"secret": study.keys.dashboard}, follow_redirects=True)
    return dict([re.search(r'type="hidden" name="(\w+)" value="([^"]+)"', reply.text).groups()])


def test_the_dashboard_needs_the_secret(sqlite_study, start):
    client = start(sqlite_study)
    for guess in ("", "wröng", sqlite_study.keys.preview):
        assert client.post("dashboard/login", data={"secret": guess}).status_code == 403
    assert {client.get(f"dashboard/{page}").status_code for page in PAGES} == {401}
    assert client.post("dashboard/state", data={"state": "paused"}).status_code == 401
    form = log_in(client, sqlite_study)
    assert {client.get(f"dashboard/{page}").status_code for page in PAGES} == {200}
    client.post("dashboard/logout", data=form)
    assert client.get("dashboard/").status_code == 401


@pytest.mark.parametrize(
    "wanted", ["//elsewhere.example/", "https://elsewhere.example/", "\\\\elsewhere.example", "a\r\nb: c"]
)
def test_a_login_leads_nowhere_but_to_the_dashboard(sqlite_study, start, wanted):
    reply = start(sqlite_study).post("dashboard/login", data={"secret": sqlite_study.keys.dashboard, "next": wanted})
    assert urljoin("http://localhost/dashboard/login", reply.headers["Location"]).startswith(
        "http://localhost/dashboard/"
    )


def test_logging_out_ends_every_copy_of_the_login_on_every_server_and_no_other_login(study, start):
    client, other_server, colleague = start(study), start(study), start(study)
    form = log_in(client, study)
    log_in(colleague, study)
    other_server.cookies = dict(client.cookies)
    assert other_server.get("dashboard/comments").status_code == 200
    client.post("dashboard/logout", data=form)
    assert [who.get("dashboard/comments").status_code for who in (other_server, colleague)] == [401, 200]
    log_in(client, study)
    assert [who.get("dashboard/comments").status_code for who in (other_server, client)] == [401, 200]


def test_a_login_ends_after_twelve_hours_however_much_it_is_used(sqlite_study, start, monkeypatch):
    client, clock = start(sqlite_study), time.time
    form = log_in(client, sqlite_study)
    for hours, status in [(11.9, 303), (12.1, 401)]:
        monkeypatch.setattr(time, "time", lambda hours=hours: clock() + 3600 * hours)
        assert client.post("dashboard/state", data=form | {"state": "paused"}).status_code == status


def test_studies_under_one_host_name_share_no_login_and_participants_get_no_cookie(sqlite_study, tmp_path, closing):
    other = closing(make_study(tmp_path / "other", **SHORT))
    proxy = DispatcherMiddleware(None, {"/faces": create_app(sqlite_study), "/other": create_app(other)})
    client = httpx.Client(transport=httpx.WSGITransport(proxy), base_url="http://localhost/faces/")
    page = client.get("")
    assert Participant(client, "ann").complete().exit
    assert (dict(client.cookies), page.headers.get("Vary")) == ({}, None)
    log_in(client, sqlite_study)
    (cookie,) = client.cookies.jar
    assert cookie.path == "/faces/dashboard"
    renamed = {"Cookie": f"retouchlab-{other.fingerprint}={cookie.value}"}
    assert client.get("http://localhost/other/dashboard/", headers=renamed).status_code == 401


def test_pausing_needs_the_forms_own_token(sqlite_study, start):
    client = start(sqlite_study)
    form = log_in(client, sqlite_study)
    for other_form in ({}, log_in(start(sqlite_study), sqlite_study)):
        assert client.post("dashboard/state", data=other_form | {"state": "paused"}).status_code == 400
    assert sqlite_study.state() == "open"
    for state in ("paused", "open"):
        page = client.post("dashboard/state", data=form | {"state": state}, follow_redirects=True)
        assert (f"The study is {state}" in page.text, sqlite_study.state()) == (True, state)


def test_an_old_page_neither_pauses_nor_resumes_a_closed_study(sqlite_study, start):
    client = start(sqlite_study)
    form = log_in(client, sqlite_study)
    set_state(sqlite_study, "closed")
    for state in ("paused", "open"):
        client.post("dashboard/state", data=form | {"state": state})
        assert sqlite_study.state() == "closed"


def test_pausing_does_not_wait_for_a_platform_that_never_answers(tmp_path, start, closing, monkeypatch):
    silent = closing(socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setenv("PROLIFIC_API_TOKEN", "made-up")
    prolific = {"platform": "prolific", "api_url": f"http://127.0.0.1:{silent.getsockname()[1]}", "reward": "3.00"}
    study = closing(make_study(tmp_path / "study", **SHORT, **prolific, public_url="https://lab.example.org"))
    client = start(study)
    form = log_in(client, study)
    page = client.post("dashboard/state", data=form | {"state": "paused"}, follow_redirects=True)
    assert ("paused here, but the platform has not answered yet" in page.text, study.state()) == (True, "paused")
    with silent.accept()[0] as call:  # It is still waiting, and a refusal lets its thread end.
        call.recv(65536)
        call.sendall(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 2\r\n\r\n{}")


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
