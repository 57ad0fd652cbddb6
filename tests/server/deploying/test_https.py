"""The files that `deploy` wrote, run with the real Caddy, a certificate from Pebble, and a browser."""

import base64
import hashlib
import json
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPSConnection

import httpx
import psutil
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from retouchlab_server.study import Study
from retouchlab_server.study.backups import last_backup
from retouchlab_server.web.serving import LOOPBACK
from tests.conftest import CHROMIUM, LOOPBACK_ONLY
from tests.server.deploying.machines import need
from tests.server.helpers import LAPTOP
from tests.server.visitor import Visitor

NAME = "study.test"
PERSON = "5f3a9c0de1b2person"
VISITOR = "127.0.0.77"  # An address that nothing else on the machine has, so that it can be looked for.


@contextmanager
def running(log, *command, **environment):
    with log.open("a") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, cwd=log.parent, env=environment)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def eventually(attempt):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with suppress(OSError, httpx.TransportError):
            return attempt()
        time.sleep(0.1)
    return attempt()


def start_pebble(folder, ports, closing):
    """A certificate authority, and the name server that tells it that every name is 127.0.0.1. Returns its chain."""
    at = {name: f"{LOOPBACK}:{port}" for name, port in ports.items()}
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out pebble.pem"
    request = f"req -x509 {key} -subj /CN=pebble -addext subjectAltName=IP:{LOOPBACK}"
    subprocess.run([need("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    settings = {"listenAddress": at["acme"], "managementListenAddress": at["roots"], "httpPort": ports["http"]}
    settings |= {"tlsPort": ports["https"], "certificate": "pebble.pem", "privateKey": "key.pem"}
    (folder / "pebble.json").write_text(json.dumps({"pebble": settings}))
    names = f"-dns01={at['dns']}", f"-management={at['names']}", "-http01=", "-https01=", "-tlsalpn01=", "-defaultIPv6="
    closing(running(folder / "pebble.log", need("pebble-challtestsrv"), *names, f"-defaultIPv4={LOOPBACK}"))
    eventually(lambda: socket.create_connection((LOOPBACK, ports["names"])).close())
    quick = {"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0"}
    closing(running(folder / "pebble.log", need("pebble"), "-config=pebble.json", f"-dnsserver={at['dns']}", **quick))
    with httpx.Client(verify=ssl.create_default_context(cafile=folder / "pebble.pem"), trust_env=False) as client:
        root = eventually(lambda: client.get(f"https://{at['roots']}/roots/0"))
        return root.text, client.get(f"https://{at['roots']}/intermediates/0").text


def on_loopback(caddyfile, folder, ports):
    """The Caddyfile as Caddy reads it. Its routes and logs stay; only addresses, storage and the issuer change."""
    config = json.loads(
        subprocess.run(["caddy", "adapt", "--config", caddyfile], capture_output=True, check=True).stdout
    )
    assert set(config["apps"]) == {"http"}  # So the real one uses Caddy's own choice of public issuers.
    config["admin"] = {"disabled": True, "config": {"persist": False}}
    config["storage"] = {"module": "file_system", "root": str(folder / "data")}
    config["apps"]["http"] |= {"http_port": ports["http"], "https_port": ports["https"]}
    for server in config["apps"]["http"]["servers"].values():
        server["listen"] = [f"{LOOPBACK}:{ports[{':80': 'http', ':443': 'https'}[each]]}" for each in server["listen"]]
    pebble = f"https://{LOOPBACK}:{ports['acme']}/dir"
    issuer = {"module": "acme", "ca": pebble, "test_ca": pebble, "challenges": {"bind_host": LOOPBACK}}
    issuer["trusted_roots_pem_files"] = [str(folder / "pebble.pem")]
    policy = {"issuers": [issuer], "disable_ocsp_stapling": True}  # With no subjects, it covers every name.
    config["apps"]["tls"] = {"automation": {"policies": [policy]}, "disable_ocsp_stapling": True}
    (folder / "caddy.json").write_text(json.dumps(config))
    return folder / "caddy.json"


def test_a_deployed_study_is_taken_over_https_and_no_log_names_anyone(
    live_machine, place_study, run, browser, closing, tmp_path
):
    machine, folder = live_machine, place_study()
    names = ("study", "http", "https", "acme", "roots", "dns", "names")
    probes = [socket.create_server((LOOPBACK, 0)) for _ in names]
    ports = {name: probe.getsockname()[1] for name, probe in zip(names, probes, strict=True)}
    for probe in probes:
        probe.close()
    deployed = run("deploy", folder, "--domain", f"{NAME}/faces", "--port", ports["study"], "--yes", "--json").json
    assert last_backup(folder).is_scheduled
    [server] = machine.processes.values()
    assert psutil.Process(server.pid).children(recursive=True)[-1].uids().real != 0

    root, intermediate = start_pebble(tmp_path, ports, closing)
    program, *_, caddyfile = machine.caddy_command()
    config = on_loopback(caddyfile, tmp_path, ports)
    caddy = closing(running(tmp_path / "caddy.log", program, "run", "--config", config, HOME=str(tmp_path)))

    def get(path, method="GET"):
        connection, trust = HTTPSConnection(NAME), ssl.create_default_context(cadata=root)
        plain = socket.create_connection((LOOPBACK, ports["https"]), source_address=(VISITOR, 0))
        connection.sock = closing(trust.wrap_socket(plain, server_hostname=NAME))
        connection.request(method, path)
        return connection.getresponse()

    assert json.load(eventually(lambda: get("/faces/health")))["ok"]
    assert {each.laddr.ip for each in psutil.Process(caddy.pid).net_connections()} == {LOOPBACK}
    assert get("/other").status == 404

    key = x509.load_pem_x509_certificate(intermediate.encode()).public_key()
    pin = base64.b64encode(hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest())
    finds_it = f"--host-resolver-rules=MAP {NAME} {LOOPBACK}:{ports['https']}, MAP * ~NOTFOUND"
    options = [each for each in LOOPBACK_ONLY if "resolver" not in each]
    options += [finds_it, "--no-proxy-server", "--disable-gpu", f"--ignore-certificate-errors-spki-list={pin.decode()}"]
    page = closing(browser.browser_type.launch(executable_path=CHROMIUM, args=options)).new_page(viewport=LAPTOP)
    page.set_default_timeout(90_000)
    assert deployed["links"]["participants"] == f"https://{NAME}/faces/?participant={{ID}}"
    visitor = Visitor(page).begin(f"https://{NAME}/faces?participant={PERSON}").answer(10)
    assert visitor.finish()
    page.goto(deployed["links"]["dashboard"])
    page.wait_for_selector("button:text('Pause')")
    with Study.open(folder) as study:
        assert len(study.ratings()) == 8
        [observer] = study.observers().index

    # What Caddy would log: a failed handshake, and a request while the server is down.
    with socket.create_connection((LOOPBACK, ports["https"]), source_address=(VISITOR, 0)) as plain:
        plain.sendall(f"GET /faces/?participant={PERSON} HTTP/1.1\r\n\r\n".encode())
        plain.recv(100)
    machine.stop(deployed["units"][0])
    assert get(f"/faces/?participant={PERSON}").status == 502
    logs = (tmp_path / "caddy.log").read_text() + machine.journal.read_text()
    assert "certificate obtained successfully" in logs and "Serving" in logs
    for private in (PERSON, observer, VISITOR, "remote_ip", deployed["links"]["dashboard"].partition("#")[2]):
        assert private not in logs
