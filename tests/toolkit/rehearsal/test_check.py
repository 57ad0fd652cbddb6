"""`retouchlab check` on a healthy set-up, and on many that are broken on purpose."""

import json
import shutil
import time
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import patch

import psutil
import pytest
from cryptography import x509
from sqlalchemy import update
from werkzeug import Response
from werkzeug.utils import redirect

from retouchlab.rehearsal import checklist, machine
from retouchlab_server.recruiting.clients import calls
from retouchlab_server.recruiting.platforms.choosing import open_platform
from retouchlab_server.storage.models import Base, File
from retouchlab_server.study.administration import set_state
from retouchlab_server.web import echo
from retouchlab_server.web.app import create_app
from tests.server.conftest import postgres_url  # noqa: F401
from tests.server.helpers import make_study
from tests.server.recruiting.conftest import sealed  # noqa: F401
from tests.server.recruiting.labs import make_template
from tests.server.recruiting.stand_ins.prolific import ProlificStandIn
from tests.toolkit.rehearsal.set_ups import SetUp, certificate, trusting_the_authority


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return make_template(tmp_path_factory.mktemp("template") / "study", per_address_per_hour=5)


@pytest.fixture
def set_up(template, tmp_path, monkeypatch):
    """Makes a healthy one, whatever the disk of the machine that runs the tests."""
    monkeypatch.setattr(calls, "_tls_context", trusting_the_authority)
    with ExitStack() as stack:

        def set_up(folder=None):
            folder = folder or shutil.copytree(template, tmp_path / "study")
            site = SetUp(folder, stack.enter_context(ProlificStandIn()), stack)
            site.patch = monkeypatch
            mount(site, "ext4"), leave_free(site, 20e9)
            return site

        yield set_up


def mount(site, kind):
    mounts = [("/", "ext4"), (str(site.folder.parent), kind), (f"{site.folder}-other", "nfs")]
    table = [SimpleNamespace(mountpoint=place, fstype=fstype, opts="rw") for place, fstype in mounts]
    site.patch.setattr(psutil, "disk_partitions", lambda all: table)


def leave_free(site, size):
    site.patch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=size))


def rows(study):
    with study.database.read() as db:
        return {name: db.execute(table.select()).all() for name, table in Base.metadata.tables.items()}


def draft(site, **changes):
    """Make a draft, and edit it on the platform's site."""
    open_platform(site.study).draft([], 2)
    site.platform.study.update(changes)


def test_a_healthy_set_up_passes_every_check_and_is_left_as_it_was(set_up, run):
    site = set_up()
    site.take_part(14), site.study.backup(), draft(site)
    before, listed = rows(site.study), json.dumps(site.platform.studies)
    files = set(site.folder.rglob("*"))
    result = run("check", site.folder, "--json").json
    assert [each for each in result["findings"] if each["level"] != "passed"] == []
    assert result["ok"] and [each["check"] for each in result["findings"]] == list(checklist.CHECKS)
    assert (rows(site.study), json.dumps(site.platform.studies)) == (before, listed)
    assert set(site.folder.rglob("*")) == files


def removing(header):
    return lambda site: setattr(site, "on_request", lambda request: request.environ.pop(f"HTTP_{header}", None))


def answering(path, reply):
    return lambda site: setattr(site, "on_request", lambda request: request.path.startswith(path) and reply)


def changing(change):
    return lambda site: setattr(site, "on_reply", change)


def presenting(*names, **how):
    return lambda site: site.present(certificate(*names, **how))


def another_study(site):
    make_study(site.folder.parent / "other").database.close()
    site.serve(site.folder.parent / "other")


def old_copy(site):
    site.serve(site.study.backup(site.folder.parent / "copy"))


def caching(site):
    kept = {}
    site.on_request = lambda request: request.method == "GET" and kept.get(request.path)
    site.on_reply = lambda request, reply: request.method == "GET" and kept.setdefault(request.path, reply)


def two_proxies(site):
    site.on_request = lambda request: request.environ.update(HTTP_X_FORWARDED_FOR="192.0.2.1, 10.0.0.1")


def unverified_and_unforwarded(site):
    site.edit(platform="link").serve()
    removing("X_FORWARDED_FOR")(site)


def small_bodies(site):
    site.on_request = lambda request: (request.content_length or 0) > 8192 and Response("Too large", 413)


def lost_photo(site):
    next((site.folder / "stimuli").iterdir()).unlink()


def photos_of(size):
    def enlarge(site):
        with site.study.database.write() as db:
            db.execute(update(File).values(size=size))

    return enlarge


def in_dropbox(site):
    site.folder = site.study.backup(site.folder.parent / "Dropbox (Lab)" / "study")


def clock_ahead(site):
    site.patch.setattr(echo, "time", SimpleNamespace(time=lambda: time.time() + 600))


def signed_links_and_clock_ahead(site):
    site.edit(prolific__signed_links=True).serve()
    clock_ahead(site)


def old_backup(site):
    site.study.backup()
    site.patch.setattr(machine, "time", SimpleNamespace(time=lambda: time.time() + 50 * 3600))


def writing(name, text):
    return lambda site: (site.folder / "texts" / name).write_text(text)


def corrected_translation(site):
    site.edit(language="de").serve()
    path = site.folder / "texts" / "de.po"
    path.write_text(path.read_text("utf-8").replace('msgstr "Weiter"', 'msgstr "Fortfahren"'), "utf-8")


def further_code(site):
    draft(site)
    site.platform.study["completion_codes"].append({"code": "OWN", "code_type": "OTHER", "actions": []})


def slow_participants(site):
    site.edit(platform="connect", currency="USD", **{"link.completion_code": "DONE"}).serve()
    for number in range(5):
        site.take_part(40, participantId=f"person{number}")


def published_at_another_address(site):
    draft(site, status="ACTIVE", external_study_url="https://old.example.org/?PROLIFIC_PID={{%PROLIFIC_PID%}}")


def preview_only(site):
    site.app = create_app(site.study, preview_only=True)


def revoked_token_on_the_server(site):
    site.platform.fail("get_submission", 401)


BROKEN = {
    "no address": (lambda site: site.edit(public_url=""), "address", "stop", "Set recruiting.public_url"),
    "local address": (lambda site: site.edit(platform="connect"), "address", "stop", "retouchlab deploy"),
    "expired": (presenting(days=(-90, -1)), "certificate", "stop", "has expired. Renew it"),
    "expires tomorrow": (presenting(days=(-89, 1.1)), "certificate", "stop", "in 26 hours, and browsers"),
    "expires next week": (presenting(days=(-83, 7.1)), "certificate", "warning", "Renew it"),
    "short-lived by design": (presenting(days=(-3, 3.1)), "certificate", "passed", "another 3 days"),
    "not valid yet": (presenting(days=(1, 90)), "certificate", "stop", "Set the clocks"),
    "self-signed": (presenting("study", "study"), "certificate", "stop", "is self-signed. Get one"),
    "chain missing": (presenting("study", "intermediate"), "certificate", "stop", "fullchain.pem"),
    "wrong name": (presenting(name=x509.DNSName("other.example")), "certificate", "stop", "Get one for this"),
    "plain HTTP": (
        lambda site: site.edit(public_url=site.platform.url.replace("http", "https")),
        "certificate",
        "stop",
        "Put an HTTPS proxy",
    ),
    "proxy down": (SetUp.switch_off, "server", "stop", "Start the server and its proxy"),
    "server down": (answering("/", Response(status=502)), "server", "stop", "Start `retouchlab serve`"),
    "redirect": (answering("/", redirect("https://www.example.org/")), "server", "stop", "the final address"),
    "password": (answering("/", Response(status=401)), "server", "stop", "Remove the proxy's password"),
    "another site": (answering("/", Response("<h1>Welcome</h1>")), "server", "stop", "some other page"),
    "another study": (another_study, "server", "stop", "serves another study. Serve"),
    "no tokens": (removing("AUTHORIZATION"), "server", "stop", "pass that header"),
    "old server": (answering("/api/check", Response(status=404)), "server", "stop", "Restart the server"),
    "new consent form": (writing("consent.md", "Other terms."), "settings", "stop", "consent.md. Restart"),
    "new translation": (corrected_translation, "settings", "stop", "the translation. Restart"),
    "new protocol": (lambda site: site.edit(trials=3), "settings", "stop", "protocol.trials. Restart"),
    "new budget": (lambda site: site.edit(budget="900"), "settings", "warning", "recruiting.budget. Restart"),
    "paused": (lambda site: set_state(site.study, "paused"), "entry", "stop", "recruit resume"),
    "preview only": (preview_only, "entry", "stop", "Leave out --preview"),
    "server's token revoked": (revoked_token_on_the_server, "entry", "stop", "a valid PROLIFIC_API_TOKEN"),
    "no addresses": (unverified_and_unforwarded, "forwarding", "stop", "as X-Forwarded-For"),
    "two proxies": (two_proxies, "forwarding", "warning", "the inner one"),
    "no scheme": (removing("X_FORWARDED_PROTO"), "forwarding", "warning", "send X-Forwarded-Proto"),
    "cache": (caching, "caching", "stop", "Turn off its caching"),
    "small bodies": (small_bodies, "request size", "stop", "client_max_body_size"),
    "no cookies in": (removing("COOKIE"), "cookies", "warning", "Have it pass"),
    "no cookies out": (changing(lambda _, reply: reply.headers.remove("Set-Cookie")), "cookies", "warning", "pass"),
    "script lost": (answering("/plugins/responses/", Response(status=404)), "page", "stop", "responses/scale.js"),
    "added policy": (
        changing(lambda _, reply: reply.headers.add("Content-Security-Policy", "default-src 'self'")),
        "page",
        "stop",
        "leave that header alone",
    ),
    "old copy": (old_copy, "session", "stop", "Run your commands on the folder that is served"),
    "answers blocked": (answering("/api/responses", Response(status=403)), "session", "stop", "filter"),
    "lost photo": (lost_photo, "photos", "stop", "Put the files back"),
    "photos not passed": (answering("/stimuli/", Response(status=404)), "download", "stop", "under stimuli/"),
    "photos recompressed": (answering("/stimuli/", Response(b"smaller")), "download", "stop", "image optimisation"),
    "large photos": (photos_of(50_000_000), "download", "warning", "--max-side"),
    "huge photos": (photos_of(400_000_000), "download", "stop", "3,200.0 MB"),
    "full disk": (lambda site: leave_free(site, 1e6), "disk", "stop", "Free 1,0"),
    "filling disk": (lambda site: leave_free(site, 3e8), "disk", "warning", "300 MB free"),
    "NFS": (lambda site: mount(site, "nfs4"), "drive", "stop", "to a local disk"),
    "in memory": (lambda site: mount(site, "tmpfs"), "drive", "stop", "gone after a restart"),
    "Dropbox": (in_dropbox, "drive", "stop", "to a local disk"),
    "wrong clock": (clock_ahead, "clock", "warning", "ahead of the platform's"),
    "wrong clock, signed links": (signed_links_and_clock_ahead, "clock", "stop", "set-ntp"),
    "no backup": (lambda site: None, "backup", "warning", "retouchlab backup"),
    "old backup": (old_backup, "backup", "warning", "50 hours ago"),
    "placeholder": (writing("debrief.md", "[FILL IN: why]"), "texts", "stop", "debrief.md, line 1. Replace"),
    "never timed": (lambda site: None, "time", "unchecked", "Take the study yourself"),
    "long preview": (lambda site: site.take_part(25), "time", "warning", "Raise recruiting.minutes"),
    "low pay": (lambda site: site.edit(reward="1.00"), "pay", "stop", "at least GBP 1.50"),
    "low pay for the preview": (lambda site: site.take_part(39.99), "pay", "warning", "at least GBP 4.00"),
    "low pay for participants": (slow_participants, "pay", "stop", "for the median 40 minutes"),
    "wrong token": (lambda site: site.patch.setenv("PROLIFIC_API_TOKEN", "old"), "platform", "stop", "Check PROLIFIC"),
    "no way back": (lambda site: site.edit(platform="connect"), "platform", "stop", "Paste its redirect"),
    "draft's codes": (lambda site: draft(site, completion_codes=[]), "listing", "stop", "Delete it there"),
    "a further code": (further_code, "listing", "passed", "Nothing on Prolific"),
    "draft's time": (lambda site: draft(site, estimated_completion_time=5), "listing", "warning", "its minutes"),
    "draft's reward": (lambda site: draft(site, reward=500), "listing", "warning", "Publishing overwrites"),
    "moved since": (published_at_another_address, "listing", "stop", "in its link"),
    "low funds": (lambda site: setattr(site.platform, "balance", 4000), "listing", "warning", "Add funds"),
}


def only(name):
    """One check, after those that it needs."""
    needed = {other: entry for need in checklist.CHECKS[name][1] for other, entry in only(need).items()}
    return needed | {name: checklist.CHECKS[name]}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_set_up_is_caught_with_its_cure(set_up, fault):
    break_it, check, level, cure = BROKEN[fault]
    site = set_up()
    break_it(site)
    before = rows(site.study)
    with patch.object(checklist, "CHECKS", only(check)):
        checkup = site.check()
    finding = checkup.findings[check]
    assert finding.level == level and cure in finding.message, finding
    assert checkup.at("stop") == [finding] * (level == "stop")
    assert rows(site.study) == before


def test_what_cannot_be_checked_is_never_shown_as_passed(set_up, run):
    site = set_up()
    site.switch_off()
    result = run("check", site.folder)
    levels = {line[13:26].strip(): line[:12].strip() for line in result.stdout.splitlines()}
    assert result.exit_code == 1 and levels["server"] == "STOP" and "1 stop," in result.stdout
    assert {levels[name] for name in ("certificate", "caching", "session", "download", "clock")} == {"not checked"}
    assert levels["texts"] == levels["pay"] == "passed"


def test_publishing_stops_at_a_stop_and_goes_on_past_a_warning(set_up, run):
    site = set_up()
    small_bodies(site)
    refused = run("recruit", "publish", site.folder, "--yes")
    assert refused.exit_code == 2 and "client_max_body_size" in refused.stderr and site.platform.studies == {}
    removing("COOKIE")(site)
    published = run("recruit", "publish", site.folder, "--yes", "--json")
    assert published.json["places"] == 9 and "removes cookies" in published.stderr


def test_any_design_is_rehearsed_here_on_postgresql(set_up, tmp_path, postgres_url):  # noqa: F811
    questions = [
        {"name": "real", "text": "Real?", "response": "choice"},
        {"name": "by", "text": "?", "response": "slider"},
    ]
    settings = {"display": "side_by_side", "protocol.questions": questions, "least_seconds": 30, "attention_checks": 1}
    settings |= {"calibration_pairs": 1, "trials": 4, "repeated_pairs": 0, "database_url": postgres_url}
    settings |= {"design.arms": [{"name": "plain"}, {"name": "label", "caption": "Edited"}]}
    settings |= {
        "questionnaire.before": [
            {"name": "mood", "text": "Mood?", "response": "slider", "labels": ["Bad", "Good"], "required": True}
        ]
    }
    make_study(tmp_path / "design", 4, **settings).database.close()
    site = set_up(tmp_path / "design")
    before, checkup = rows(site.study), site.check()
    assert "6 steps was completed" in checkup.findings["session"].message
    assert (checkup.findings["download"].level, checkup.findings["disk"].level) == ("passed", "unchecked")
    assert rows(site.study) == before
    assert "Not checked (disk)" in checkup._repr_html_() and "passed" in repr(checkup)


def test_only_the_researcher_hears_the_echo_and_only_a_preview_can_be_discarded(set_up):
    site = set_up()
    site.edit(platform="link").serve()
    site.take_part(10, participant="ann")
    before, token = rows(site.study), site.study.keys.token(site.study.sessions()[0].observer)
    client = site.app.test_client()
    for secret in ("", token, site.study.keys.preview):
        assert client.post("/api/check", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    client.post("/api/discard", headers={"Authorization": f"Bearer {token}"})
    assert rows(site.study) == before
