"""Full and read-only disks. Limits and permissions are real, and so apply to a process of their own."""

import ctypes
import errno
import os
import resource
import shutil
import sys
import time
from pathlib import Path, PureWindowsPath

import pytest
from sqlalchemy import event, text

from retouchlab_server.study import Study
from tests.forking import command, result_of
from tests.manual import ROOT
from tests.server.helpers import Participant, make_study

CAPABILITY_VERSION = 0x20080522  # Linux's _LINUX_CAPABILITY_VERSION_3.


def obey_permissions():
    """Root gives up all its capabilities, among them that of overriding permissions."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()) == 0


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


def run_restricted(restrict, commands):
    sys.dont_write_bytecode = True  # A size limit would leave it cut short.
    restrict()
    return [command(*words) for words in commands]


def run_apart(restrict, *commands):
    """The exit code, output and errors of each command."""
    return result_of(run_restricted, restrict, commands)


def make_read_only(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode & 0o555)


@pytest.fixture
def stopped(sqlite_study, start, tmp_path):
    """The folder of a study with one finisher, as a killed server leaves it: the ratings are still in the log."""
    Participant(start(sqlite_study), "ann").complete()
    return shutil.copytree(sqlite_study.folder, tmp_path / "stopped")


@pytest.mark.parametrize("killed", [True, False])
def test_a_read_only_study_can_be_read_and_a_write_names_the_cause(stopped, killed):
    if not killed:
        Study.open(stopped).database.close()
    make_read_only(stopped)
    files = set(stopped.rglob("*"))
    status, *writes = run_apart(obey_permissions, ["status", stopped], ["pause", stopped], ["backup", stopped])
    assert "1 completed" in status[1]
    assert [(code, "is read-only" in errors) for code, _, errors in writes] == [(2, True)] * 2
    assert set(stopped.rglob("*")) == files


def test_a_read_only_study_of_an_earlier_release_is_analysed_and_copied(tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "released" / "0.1.0" / "study.zip", tmp_path)
    folder = tmp_path / "study"
    make_read_only(folder)
    commands = [(name, folder, "--out", tmp_path / name) for name in ("analyze", "export", "backup")]
    results = run_apart(obey_permissions, *commands, ["status", tmp_path / "backup"])
    assert [errors for code, _, errors in results if code] == []


@pytest.mark.parametrize("killed", [True, False])
def test_a_file_size_limit_is_named(stopped, tmp_path, killed):
    if not killed:
        Study.open(stopped).database.close()
    commands = [["pause", stopped], ["backup", stopped], ["init", tmp_path / "next", "--from", stopped]]
    commands += [[name, stopped, "--out", tmp_path / name] for name in ("export", "backup", "archive")]
    status, *writes = run_apart(limit_file_size, ["status", stopped], *commands)
    assert "1 completed" in status[1]
    assert [(code, "file size limit" in errors) for code, _, errors in writes] == [(2, True)] * len(commands)


@pytest.mark.parametrize(("code", "words"), [(errno.ENOSPC, "disk is full"), (errno.EDQUOT, "quota")])
def test_an_error_that_names_no_file_is_explained(sqlite_study, run, monkeypatch, code, words):
    def refuse(_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", refuse)
    outcome = run("backup", sqlite_study.folder)
    assert (outcome.exit_code, words in outcome.stderr) == (2, True)


def test_a_read_only_postgresql_database_is_named(postgres_url, run, tmp_path):
    with make_study(tmp_path / "study", database_url=postgres_url) as study, study.database.write() as db:
        db.execute(text(f"ALTER DATABASE {study.database.engine.url.database} SET default_transaction_read_only=on"))
    assert run("status", study.folder).exit_code == 0
    assert "is read-only" in run("pause", study.folder).stderr


def test_health_fails_while_answers_cannot_be_saved(sqlite_study, start, monkeypatch):
    client = start(sqlite_study)
    ann = Participant(client, "ann").begin()
    assert client.get("health").status_code == 200
    now, usual = time.monotonic, resource.getrlimit(resource.RLIMIT_FSIZE)
    log_size = (sqlite_study.folder / "study.sqlite-wal").stat().st_size
    resource.setrlimit(resource.RLIMIT_FSIZE, (log_size, usual[1]))
    try:
        replies = [ann.save(ann.steps), client.get("health")]
        monkeypatch.setattr(time, "monotonic", lambda: now() + 10)
        replies.append(client.get("health"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [reply.status_code for reply in replies] == [503] * 3
    assert "file size limit" in replies[-1].text
    monkeypatch.setattr(time, "monotonic", lambda: now() + 20)
    assert (client.get("health").status_code, ann.save(ann.steps).status_code) == (200, 200)


def test_many_health_checks_make_one_write_and_leave_nothing(study, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 1000.0)
    commits = []
    event.listen(study.database.engine, "commit", commits.append)
    for _ in range(50):
        study.database.check_health()
    with study.database.read() as db:
        assert (len(commits), db.scalar(text("SELECT count(*) FROM texts"))) == (1, 0)


def test_a_windows_share_is_refused_with_advice(sqlite_study, run, monkeypatch):
    share = PureWindowsPath(r"\\server\share\faces\study.sqlite").as_uri()
    monkeypatch.setattr(Path, "as_uri", lambda _: share)
    outcome = run("status", sqlite_study.folder)
    assert (outcome.exit_code, "local disk" in outcome.stderr, "restore" in outcome.stderr) == (2, True, False)
