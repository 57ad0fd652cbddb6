"""What `deploy` writes, refuses and takes away again."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from retouchlab_inputs.errors import InputError
from retouchlab_server.deploying.address import public_address
from retouchlab_server.settings.file import read_settings
from retouchlab_server.study import Study
from tests.manual import blocks
from tests.server.deploying.machines import IS_ROOT, need, settings_in
from tests.server.helpers import Participant, edit_settings

as_root = pytest.mark.skipif(not IS_ROOT, reason="only root can give files away")
THEIR_SITE = "wiki.example.org {\n\trespond hello\n}\n"


@pytest.fixture
def deploy(run):
    return lambda folder, *options: run("deploy", folder, *options, "--yes", "--json")


def adapted(caddyfile):
    return json.loads(subprocess.run(["caddy", "adapt", "--config", caddyfile], capture_output=True, check=True).stdout)


def served_by_caddy(machine):
    return json.dumps(adapted(machine.caddy_command()[-1]))


def verified(units):
    """What systemd makes of units. It must have nothing to complain of."""
    command = [need("systemd-analyze"), "verify", *units]
    plain = subprocess.run(command, capture_output=True, text=True)
    assert (plain.returncode, plain.stdout + plain.stderr) == (0, "")
    return subprocess.run(command, capture_output=True, text=True, env={"SYSTEMD_LOG_LEVEL": "debug"}).stdout


def recruit_on_prolific(folder):
    with Study.open(folder) as study:
        edit_settings(study, platform="prolific")


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" HTTPS://Study.Example.ORG./ ", "https://study.example.org"),
        ("http://lab.example.org:443/Faces/", "https://lab.example.org/Faces"),
        ("Bücher.example.de", "https://xn--bcher-kva.example.de"),
        ("straße.example.de", "https://xn--strae-oqa.example.de"),
    ],
)
def test_an_address_may_be_typed_as_people_do(typed, address):
    assert public_address(typed) == address


@pytest.mark.parametrize(
    "typed",
    [
        *("localhost", "lab.local", "192.0.2.1", "[::1]", "a.org:8443", "*.a.org", "a.org b.org", "a.org {"),
        *("me@a.org", "ftp://a.org", "a.org/x y", "a.org/{x}", "a.org/..", "a.org/?x=1", "a.org/api"),
    ],
)
def test_an_address_that_cannot_work_is_refused(typed):
    with pytest.raises(InputError, match="cannot be used"):
        public_address(typed)


def test_it_shows_every_file_first_and_removes_all_but_the_data(machine, place_study, run, deploy):
    folder, untouched = place_study(), machine.files()
    settings, owner = (folder / "study.toml").read_text(), folder.stat().st_uid
    shown = run("deploy", folder, "--domain", "study.example.org")
    assert "--yes" in shown.stderr
    assert (machine.files(), (folder / "study.toml").read_text()) == (untouched, settings)

    deployed = deploy(folder, "--domain", "study.example.org").json
    written = machine.files()
    assert all(str(path) in shown.stdout for path, text in written.items() if text and path not in untouched)
    assert untouched.items() <= written.items() and machine.enabled == set(deployed["units"])
    assert (folder / "study.toml").read_text() == settings.replace(
        'public_url = ""', 'public_url = "https://study.example.org"'
    )
    assert folder.stat().st_uid == machine.users[deployed["user"]] != 0
    assert deploy(folder).json == deployed and machine.files() == written
    with Study.open(folder):
        assert f"sudo systemctl stop {deployed['units'][0]}" in run("restore", folder).stderr

    data = sorted(folder.rglob("*"))
    assert "--domain" in deploy(folder, "--remove", "--domain", "a.org").stderr
    assert deploy(folder, "--remove").json["removed"]
    assert (machine.files(), machine.enabled, sorted(folder.rglob("*"))) == (untouched, set(), data)
    assert {path.stat().st_uid for path in data} == {owner} and not any("retouchlab" in user for user in machine.users)
    assert "is not deployed" in deploy(folder, "--remove").stderr


def test_systemd_accepts_the_units_and_secrets_stay_with_root(machine, place_study, deploy, monkeypatch):
    folder = place_study()
    recruit_on_prolific(folder)
    monkeypatch.delenv("PROLIFIC_API_TOKEN", raising=False)
    assert "PROLIFIC_API_TOKEN" in deploy(folder, "--domain", "a.org", "--watch").stderr
    monkeypatch.setenv("PROLIFIC_API_TOKEN", token := 'to"k$en\\ `x` SECRET')
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "for something else")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    (folder / "secrets.json").chmod(0o644)
    outcome = deploy(folder, "--domain", "a.org", "--watch")
    monkeypatch.delenv("PROLIFIC_API_TOKEN")
    assert deploy(folder).json["units"] == outcome.json["units"]

    [secrets] = [path for path, text in machine.files().items() if text and "SECRET" in text]
    assert secrets.stat().st_mode & 0o777 == 0o600 and "AWS" not in secrets.read_text()
    by_sudo = (machine.root / "usr/bin/sudo.log").read_text()
    assert str(secrets) in by_sudo and "SECRET" not in outcome.stdout + outcome.stderr + by_sudo
    assert (folder / "secrets.json").stat().st_mode & 0o007 == 0
    # systemd documents its double quotes as the shell's.
    assert subprocess.check_output(["sh", "-c", f'. {secrets}; printf %s "$PROLIFIC_API_TOKEN"'], text=True) == token

    units = sorted(machine.units.glob("retouchlab*"))
    understood = verified(units)
    bound = folder if IS_ROOT else folder.parent
    assert len(units) == 4 and f"BindPaths: {bound}:{bound}:rbind" in understood
    as_shown = re.sub(r'["\\$]', r"\\\g<0>", str(folder).replace("$", "$$"))
    assert f'retouchlab serve "{as_shown}" --port' in understood
    deploy(folder, "--no-watch")
    assert len(list(machine.units.glob("retouchlab*"))) == 3 and len(machine.enabled) == 2


def test_studies_share_a_machine_and_a_name(machine, place_study, deploy):
    first, second = place_study("faces"), place_study("Faces!")
    one = deploy(first, "--domain", "lab.example.org").json
    assert "lab.example.org/faces" in deploy(second, "--domain", "LAB.example.org").stderr
    assert "belongs to" in deploy(second, "--domain", "b.org", "--port", one["port"]).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in deploy(second, "--domain", "b.org", "--port", taken.getsockname()[1]).stderr
    assert "is deployed from" in deploy(shutil.copytree(first, first.with_name("copy")), "--domain", "b.org").stderr
    two = deploy(second, "--domain", "lab.example.org/two").json
    assert one["port"] != two["port"] and len(machine.enabled) == 4
    assert re.findall(r"127.0.0.1:(\d+)", served_by_caddy(machine)) == [str(two["port"]), str(one["port"])]
    shutil.rmtree(first)
    assert deploy(first, "--remove").exit_code == 0
    assert re.findall(r"127.0.0.1:(\d+)", served_by_caddy(machine)) == [str(two["port"])]
    assert machine.enabled == set(two["units"])


def test_somebody_elses_caddy_is_theirs_to_change(machine, place_study, deploy):
    folder = place_study()
    machine.caddyfile.write_text(THEIR_SITE)
    untouched = machine.files()
    refused = deploy(folder, "--domain", "study.example.org")
    assert refused.exit_code == 2 and machine.files() == untouched

    machine.caddyfile.write_text(refused.stderr.split("\n\n")[-1] + THEIR_SITE)
    untouched = machine.files()
    assert "ambiguous" in deploy(folder, "--domain", "wiki.example.org").stderr
    assert machine.files() == untouched
    assert deploy(folder, "--domain", "study.example.org").exit_code == 0
    assert machine.caddy_command()[-1] == str(machine.caddyfile)
    assert all(word in served_by_caddy(machine) for word in ("wiki.example.org", "study.example.org", "discard"))
    deploy(folder, "--remove")
    assert machine.files() == untouched and "wiki.example.org" in served_by_caddy(machine)


def test_a_machine_that_is_not_ready_gets_the_cure(machine, place_study, deploy):
    folder, untouched = place_study(), machine.files()
    assert "--domain" in deploy(folder).stderr
    (consent := folder / "texts/consent.md").write_text("[FILL IN your name]")
    assert "FILL IN" in deploy(folder, "--domain", "a.org").stderr and machine.files() == untouched
    consent.write_text("Ready.")
    (machine.root / "usr/bin/caddy").unlink()
    assert "apt-get install caddy" in deploy(folder, "--domain", "a.org").stderr
    machine.listening = 'LISTEN 0 511 0.0.0.0:443 0.0.0.0:* users:(("nginx",pid=1,fd=6))\n'
    assert re.search("nginx is using port 443.*--no-caddy", deploy(folder, "--domain", "a.org").stderr)
    machine.calls.clear()
    assert deploy(folder, "--domain", "a.org", "--no-caddy").exit_code == deploy(folder).exit_code == 0
    assert deploy(folder, "--remove").exit_code == 0 and machine.files() == untouched
    assert not any("caddy.service" in call for call in machine.calls)
    (machine.root / "run/systemd/system").rmdir()
    assert "--out" in deploy(folder).stderr


@pytest.mark.parametrize("failing", ["systemctl enable", "systemctl start", "reload-or-restart"])
def test_a_failed_step_is_undone(machine, place_study, deploy, failing):
    folder = place_study()
    for domain in ("first.example.org", "second.example.org"):
        before = machine.files(), set(machine.enabled), dict(machine.users), (folder / "study.toml").read_bytes()
        machine.failing = failing
        assert "were undone." in deploy(folder, "--domain", domain).stderr
        assert (machine.files(), machine.enabled, machine.users, (folder / "study.toml").read_bytes()) == before
        assert deploy(folder, "--domain", domain).exit_code == 0


@as_root
def test_every_account_shares_the_payments_and_root_leaves_nothing_of_its_own(
    machine, place_study, deploy, run, start, monkeypatch, tmp_path
):
    folder = place_study()
    with Study.open(folder) as study:
        client = start(study)
    Participant(client, "ann").complete()
    run("recruit", "approve", folder, "--yes")
    Participant(client, "bob").complete()
    machine.users["researcher"] = 62000
    subprocess.run(["chown", "-R", "62000:62000", folder], check=True)
    assert deploy(folder, "--domain", "a.org").json["user"] == "researcher"
    # Newer versions of systemd cannot bind a path with a quote. Its owner can come in by the folder above.
    assert settings_in(min(machine.units.glob("retouchlab*")), "BindPaths") == [[str(folder.parent)]]

    monkeypatch.setenv("RETOUCHLAB_STATE_DIR", str(tmp_path / "another account"))
    subprocess.run([sys.executable, "-m", "retouchlab", "recruit", "approve", folder, "--yes"], check=True)
    [state] = machine.root.glob("var/lib/retouchlab/*")
    assert {path.lstat().st_uid for path in [*folder.rglob("*"), *state.rglob("*")]} == {62000}
    deploy(folder, "--remove")
    assert len(list(state.glob("payments/*/[0-9a-f]*"))) == 2 and "researcher" in machine.users


def test_the_files_for_an_it_department_touch_nothing_else(machine, place_study, run, tmp_path, monkeypatch):
    folder, untouched, out = place_study(), machine.files(), tmp_path / "for IT"
    recruit_on_prolific(folder)
    monkeypatch.setenv("PROLIFIC_API_TOKEN", "SECRET")
    for _ in range(2):
        written = run("deploy", folder, "--domain", "study.example.org", "--out", out, "--json").json
    assert machine.files() == untouched and not read_settings(folder / "study.toml").recruiting.public_url
    assert not any("SECRET" in path.read_text() for path in out.iterdir())
    verified(out.glob("retouchlab*"))
    config = adapted(out / "Caddyfile")
    assert "http.log.error" in config["logging"]["logs"]["default"]["exclude"]
    assert f"127.0.0.1:{written['port']}" in json.dumps(config)
    services = yaml.safe_load((out / "compose.yaml").read_text())["services"]
    assert services["backup"]["volumes"][0]["source"].replace("$$", "$") == str(folder)
    monkeypatch.setenv("STUDY_HOST", services["caddy"]["environment"]["STUDY_HOST"])
    assert f'"study:{written["port"]}"' in json.dumps(adapted(out / "Caddyfile"))
    assert json.loads((out / "Containerfile").read_text().split("CMD")[1])[-1] == str(written["port"])
    (out / "Caddyfile").write_text(THEIR_SITE)
    assert run("deploy", folder, "--domain", "study.example.org", "--out", out).exit_code == 2


def test_the_manual_goes_from_a_bare_machine_to_a_link_in_five_commands():
    path = blocks(Path(__file__).parents[3] / "docs/how-to/going-online.md", "sh")[0]
    assert len(re.split(r"\n|&&|;", path.strip())) <= 5 and "retouchlab deploy" in path.splitlines()[-1]
