"""The real server's processes, and the guide to going public."""

import re
import select
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection

import httpx
import pytest

from retouchlab_server.participants.links import study_links
from retouchlab_server.web.serving import LOOPBACK, claim_port, running_server
from tests.manual import ROOT
from tests.server.helpers import LAPTOP, Participant, answer, stored
from tests.server.visitor import Visitor, served_in_thread

GUIDE = ROOT / "docs" / "reference" / "hosting.md"


def wait_until_listening(port, wanted=True):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if (probe.connect_ex((LOOPBACK, port)) == 0) == wanted:
                return
        time.sleep(0.05)
    raise TimeoutError(port)


@contextmanager
def listening(command, port):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            wait_until_listening(port)
            yield process
        finally:
            process.terminate()


def test_a_body_that_comes_late_and_is_not_needed_leaves_the_connection_open(sqlite_study):
    with running_server(sqlite_study.folder) as url, closing(HTTPConnection(url.removeprefix("http://"))) as connection:
        for _ in range(2):
            connection.request("POST", "/api/finish", headers={"Content-Length": "2"})
            time.sleep(0.3)
            connection.send(b"{}")
            reply = connection.getresponse()
            assert (reply.status, reply.will_close, b"no_session" in reply.read()) == (401, False, True)


IMPATIENT_SERVER = """
import pathlib, sys
from retouchlab_server.web import serving
from retouchlab_server.web import slow_requests

slow_requests.BODY_SECONDS = 0.5
if __name__ == "__main__":
    serving.serve(pathlib.Path(sys.argv[1]), serving.LOOPBACK, int(sys.argv[2]))
"""


def send_half_a_save(port, framing="Content-Length: 99"):
    connection = socket.create_connection((LOOPBACK, port), timeout=60)
    head = f"POST /api/responses HTTP/1.1\r\nHost: study\r\nContent-Type: application/json\r\n{framing}\r\n\r\n"
    connection.sendall(head.encode() + b"9\r\n{")
    return connection


def test_half_sent_saves_hold_up_nobody(sqlite_study):
    with running_server(sqlite_study.folder) as url, ExitStack() as stack:
        stalled = [stack.enter_context(send_half_a_save(httpx.URL(url).port)) for _ in range(100)]
        client = stack.enter_context(httpx.Client(base_url=url, timeout=15))
        assert Participant(client, "ann").complete().exit["code"]
        assert select.select(stalled, [], [], 0)[0] == []


def test_a_half_sent_save_is_dropped_in_the_end(sqlite_study, tmp_path):
    port = claim_port(LOOPBACK, 0)[1]
    (tmp_path / "impatient.py").write_text(IMPATIENT_SERVER)
    with listening([sys.executable, tmp_path / "impatient.py", sqlite_study.folder, str(port)], port):
        stalled = [send_half_a_save(port, framing) for framing in ("Content-Length: 99", "Transfer-Encoding: chunked")]
        for connection in stalled:
            with connection, connection.makefile("rb") as reply:
                assert reply.read().startswith(b"HTTP/1.1 408")


def test_a_killed_server_loses_nothing_and_a_stopped_one_leaves_one_file(sqlite_study):
    study, port = sqlite_study, claim_port(LOOPBACK, 0)[1]
    study.database.close()
    command = [sys.executable, "-m", "retouchlab", "serve", study.folder, "--port", str(port)]
    with httpx.Client(base_url=f"http://{LOOPBACK}:{port}", timeout=60) as client:
        with listening(command, port) as server:
            ann = Participant(client, "platform-id").begin()
            with ThreadPoolExecutor(4) as threads:
                assert all(reply.is_success for reply in threads.map(lambda step: ann.save([step]), ann.steps[:8]))
            server.kill()
            wait_until_listening(port, wanted=False)
        with listening(command, port) as server:
            assert ann.session().json()["saved"] == list(range(1, 9))
            client.get("/?participant=platform-id").raise_for_status()
            in_chunks = iter([b'{"responses": [', httpx.Request("POST", "/", json=answer(ann.steps[8])).content, b"]}"])
            headers = {"Authorization": f"Bearer {ann.token}", "Content-Type": "application/json"}
            assert client.post("api/responses", content=in_chunks, headers=headers).json() == {"saved": [9]}
            assert client.post("api/responses", content=iter([b" " * 300_000]), headers=headers).status_code == 413
            assert study.keys.preview in "".join(server.stdout.readline() for _ in range(3))
            server.send_signal(signal.SIGINT)
            output = server.stdout.read()
    assert server.returncode == 0
    assert [word for word in ("platform-id", study.keys.dashboard, "Traceback") if word in output] == []
    assert [path.name for path in study.folder.glob("study.sqlite*")] == ["study.sqlite"]
    assert len(stored(study, ann)) == 9


def test_a_port_in_use_is_refused_and_never_shared(sqlite_study, run):
    with socket.create_server((LOOPBACK, 0), reuse_port=True) as other_study:
        outcome = run("serve", sqlite_study.folder, "--port", other_study.getsockname()[1])
    assert (outcome.exit_code, "another --port" in outcome.stderr) == (2, True)


@pytest.fixture
def public_url(sqlite_study, tmp_path, closing):
    """nginx with the guide's own site, on loopback, with a certificate made for the occasion."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin") or pytest.skip("nginx is not installed")
    port, local = claim_port(LOOPBACK, 0)[1], closing(served_in_thread(sqlite_study))
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=study -out fullchain.pem"
    certify += f" -keyout privkey.pem -addext subjectAltName=IP:{LOOPBACK}"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    site = re.search(r"```nginx(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    site = site.replace("listen 443", f"listen {LOOPBACK}:{port}").replace("http://127.0.0.1:8000", local)
    site = site.replace("/etc/letsencrypt/live/lab.example.org", str(tmp_path))
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(f"daemon off; pid pid; events {{}} http {{ {scratch} {site} }}")
    closing(listening([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], port))
    return f"https://{LOOPBACK}:{port}/faces"


def test_the_guide_puts_a_study_behind_https_under_a_prefix(sqlite_study, public_url, browser, closing, tmp_path):
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
    assert httpx.get(f"{public_url}/health", verify=trust).json()["study"] == sqlite_study.fingerprint
    page = closing(browser.new_context(viewport=LAPTOP, ignore_https_errors=True)).new_page()
    page.set_default_timeout(90_000)
    visitor = Visitor(page).begin(f"{public_url}?participant=ann")
    visitor.answer(10)
    assert visitor.finish()
    assert len(sqlite_study.ratings()) == 8

    page.goto(study_links(sqlite_study, public_url)["dashboard"])
    page.click("button:text('Pause')")
    page.wait_for_selector("text=The study is paused")
    assert page.url == f"{public_url}/dashboard/"
    (cookie,) = page.context.cookies()
    assert [cookie[key] for key in ("path", "secure", "httpOnly", "sameSite")] == [
        "/faces/dashboard",
        True,
        True,
        "Strict",
    ]
