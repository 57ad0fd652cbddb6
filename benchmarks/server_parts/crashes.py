"""Clients keep saving while the server is killed or backed up, or PostgreSQL crashes. Then the data are checked."""

import asyncio
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from harness import RETOUCHLAB
from sqlalchemy import text

from retouchlab_server.storage.database import Database
from retouchlab_server.storage.models import Participation, Response
from retouchlab_server.study import Study
from retouchlab_server.study.launch import prepare
from retouchlab_server.study.summaries import presentations
from server_parts import load
from server_parts.studies import TWO_QUESTIONS, free_port, listening, make_study, scratch, serving

KILLS = 50
CLIENTS = 16


class Load:
    """Clients that repeat each request until it is acknowledged, as the page does."""

    def __init__(self, port):
        self.port, self.acknowledged = port, []

    async def during(self, disturb):
        people = itertools.count()
        clients = asyncio.gather(*(self._client(people) for _ in range(CLIENTS)))
        await asyncio.to_thread(disturb)
        clients.cancel()
        with suppress(asyncio.CancelledError):
            await clients

    def wait_for(self, saves):
        """Block until so many more saves are acknowledged."""
        goal, deadline = len(self.acknowledged) + saves, time.monotonic() + 60
        while len(self.acknowledged) < goal:
            if time.monotonic() > deadline:
                raise TimeoutError("The server did not recover.")
            time.sleep(0.001)

    async def _client(self, people):
        with closing(load.Client(self.port)) as client:
            while True:
                session = await insist(load.enrol, client, f"person{next(people)}")
                for step in session["steps"]:
                    await insist(load.save, client, step)
                    answers = load.response_to(step)["answers"]
                    self.acknowledged.append((session["observer"], step["position"], *answers.items()))
                await insist(load.finish, client)


async def insist(request, *arguments):
    while True:
        try:
            return await request(*arguments)
        except load.LOST:
            await asyncio.sleep(0.05)


def kills(targets):
    port, rng = free_port(), random.Random(0)
    clients = Load(port)
    with scratch() as folder, make_study(folder, questions=TWO_QUESTIONS, ratings_per_pair=100) as study:
        prepare(study)
        study.database.close()  # So that each new server has to recover the write-ahead log itself.
        # The server that `retouchlab serve` runs, without repeating its checks of the study 50 times.
        command = [sys.executable, "-m", "retouchlab_server.web.serving", study.folder, str(port), "1"]

        def kill_repeatedly():
            for _ in range(KILLS):
                with listening(command, port, signal.SIGKILL, stdin=subprocess.PIPE):
                    clients.wait_for(rng.randint(20, 400))

        asyncio.run(clients.during(kill_repeatedly))
        audit(targets, f"{KILLS} times kill -9", study, clients.acknowledged)
        with study.database.read() as db:
            verdict = db.scalar(text("PRAGMA integrity_check"))
        targets.check("SQLite's integrity check", verdict == "ok", verdict)


def postgres_restart(targets):
    port = free_port()
    clients = Load(port)
    with (
        own_postgres() as (url, control),
        scratch() as folder,
        make_study(folder, questions=TWO_QUESTIONS, database_url=url) as study,
        serving(study, port, "--workers", "2"),
    ):

        def restart_twice():
            for mode in ("fast", "immediate"):  # "immediate" is a crash: no checkpoint, and recovery at the next start.
                clients.wait_for(1000)
                control("restart", "--mode", mode)
            clients.wait_for(1000)

        asyncio.run(clients.during(restart_twice))
        audit(targets, "a restart and a crash of PostgreSQL, under two server processes", study, clients.acknowledged)


def restores(targets):
    with own_postgres() as (postgres, _):
        for name, url in {"SQLite": "", "PostgreSQL": postgres}.items():
            with scratch() as folder:
                _back_up_destroy_restore(targets, name, folder, url)


def _back_up_destroy_restore(targets, name, folder, url):
    port = free_port()
    clients, before_the_backup = Load(port), []
    study = make_study(folder, questions=TWO_QUESTIONS, ratings_per_pair=500, database_url=url)

    def command(*words):
        subprocess.run([*RETOUCHLAB, *words, study.folder], check=True, stdout=subprocess.DEVNULL)

    def back_up():
        clients.wait_for(3000)
        before_the_backup.extend(clients.acknowledged)
        command("backup", "--scheduled")

    with study, serving(study, port, stop_with=signal.SIGKILL):
        asyncio.run(clients.during(back_up))
    if url:
        with closing(Database(url)) as database, database.transaction() as connection:
            connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    else:
        (study.folder / "study.sqlite").write_bytes(random.Random(0).randbytes(100_000))
    command("restore")
    with Study.open(study.folder) as restored:
        audit(targets, f"a backup under load, then {name} destroyed and restored", restored, before_the_backup)


def audit(targets, name, study, acknowledged):
    with study.database.read() as db:
        stored = [
            (observer, position, *answers.items())
            for observer, position, answers in db.execute(
                presentations(Participation.observer, Response.position, Response.answers)
            )
        ]
    lost = len(set(acknowledged) - set(stored))
    duplicated = sum(count > 1 for count in Counter(row[:2] for row in stored).values())
    detail = f"{len(acknowledged):,} answers acknowledged, {lost} lost, {duplicated} duplicated"
    targets.check(name, not lost and not duplicated, detail)


@contextmanager
def own_postgres():
    """A new PostgreSQL server on loopback: its URL, and a function that runs pg_ctl on it."""
    installed = [shutil.which("pg_ctl"), *Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")]
    pg_ctl = next(filter(None, installed), None) or sys.exit("Install PostgreSQL to run this part.")
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [pg_ctl, *arguments, "--pgdata", f"{folder}/data", "--log", f"{folder}/log"]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        control("init", "--options", "--auth=trust --username=study --encoding=UTF8")
        control("start", "--options", f"-p {port} -h 127.0.0.1 -k {folder}")
        try:
            yield f"postgresql://study@127.0.0.1:{port}/postgres", control
        finally:
            control("stop")
