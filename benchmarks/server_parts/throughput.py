"""32 clients take whole sessions as fast as they can, with one durable save for each trial. Both servers use SQLite."""

import asyncio
import itertools
import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

import numpy as np
from harness import RUNS, peer_environment, spread
from sqlalchemy import func, select

from retouchlab_server.storage.models import Response
from server_parts import load
from server_parts.studies import TWO_QUESTIONS, free_port, listening, make_study, scratch, serving

CLIENTS = 32
WARM_UP_SECONDS = 2
SECONDS = 10
TRIALS = 70
FULL_SYNC = 2
PSITURK_SETUPS = (("auto", "delete"), ("auto", "wal"), ("2", "wal"), ("1", "wal"))  # The first is its default.


def throughput(targets):
    rates = {setup: psiturk_run(*setup)[0] for setup in PSITURK_SETUPS}
    for (workers, journal), rate in rates.items():
        targets.note(f"psiTurk, {workers} workers, journal {journal}: {rate:,.0f} trials a second")
    best = max(rates, key=rates.get)
    runs = np.array([(psiturk_run(*best), our_run(targets)) for _ in range(RUNS)])
    for name, (rate, p99) in zip(("psiTurk at its best", "retouchlab"), runs.transpose(1, 2, 0), strict=True):
        targets.note(f"{name}: {spread(rate)} trials a second, p99 {spread(p99, ' ms')}")
    (their_rate, their_p99), (rate, p99) = np.median(runs, axis=0)
    targets.at_least("trials a second, over psiTurk's", rate / their_rate, 4, "×")
    targets.at_most("p99 of a save, over psiTurk's", p99 / their_p99, 0.2, "×")


def psiturk_run(workers, journal):
    """Trials a second, and the p99 of a save."""
    port = free_port()
    with scratch() as folder, psiturk_server(folder, port, workers, journal):
        return asyncio.run(drive(psiturk_session, port))[:2]


def our_run(targets):
    """The same, once every acknowledged trial is seen to be stored."""
    port = free_port()
    options = {"questions": TWO_QUESTIONS, "calibration_pairs": 0, "ratings_per_pair": 300}
    with scratch() as folder, make_study(folder, **options) as study:
        with serving(study, port):
            rate, p99, acknowledged, failures = asyncio.run(drive(our_session, port))
        with study.database.read() as db:
            stored = db.scalar(select(func.count()).select_from(Response))
            sync = db.connection().exec_driver_sql("PRAGMA synchronous").scalar()
    detail = f"{acknowledged:,} acknowledged, {stored:,} stored, {failures} failures, synchronous={sync}"
    targets.check("every trial stored and synced", (stored, failures, sync) == (acknowledged, 0, FULL_SYNC), detail)
    return rate, p99


async def drive(session, port):
    """Saves a second and their p99 after the warm-up, all acknowledged saves, and failed sessions."""
    seconds, people, failures = {"save": []}, itertools.count(), []
    deadline = time.perf_counter() + WARM_UP_SECONDS + SECONDS
    acknowledged = 0

    async def one_client():
        nonlocal acknowledged
        with closing(load.Client(port, seconds)) as client:
            while time.perf_counter() < deadline:
                try:
                    async for _ in session(client, f"person{next(people)}"):
                        acknowledged += 1
                        if time.perf_counter() > deadline:
                            break
                except load.LOST as failure:
                    failures.append(failure)

    clients = asyncio.gather(*(one_client() for _ in range(CLIENTS)))
    await asyncio.sleep(WARM_UP_SECONDS)
    start, early, timed_early = time.perf_counter(), acknowledged, len(seconds["save"])
    await asyncio.sleep(deadline - start)
    rate = (acknowledged - early) / (time.perf_counter() - start)
    await clients
    return rate, load.p99_ms(seconds["save"][timed_early:]), acknowledged, len(failures)


async def our_session(client, person):
    for step in (await load.enrol(client, person))["steps"]:
        yield await load.save(client, step)
    await load.finish(client)


async def psiturk_session(client, person):
    """As psiturk.js does it: each save sends every trial so far."""
    unique_id = f"{person}:assignment"
    await client.request("enter", "GET", f"/exp?hitId=hit&assignmentId=assignment&workerId={person}&mode=live")
    await client.request("consent", "POST", "/inexp", f"uniqueId={unique_id}", "application/x-www-form-urlencoded")
    trials = []
    for position in range(1, TRIALS + 1):
        # Encoded once, so that the generator's own work does not grow with the session and count against psiTurk.
        trials.append(json.dumps({"trialdata": load.response_to({"position": position, "rated": True})}))
        body = f'{{"currenttrial": {position}, "data": [{",".join(trials)}]}}'
        yield await client.request("save", "PUT", f"/sync/{unique_id}", body)


@contextmanager
def psiturk_server(folder, port, workers, journal):
    """psiTurk's example experiment. Its shell, which goes online, is never started."""
    peer = peer_environment("psiturk", conda=["python=3.8", "pip"], pip=["psiturk==3.3.1", "cryptography==38.0.4"])
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
        "PSITURK_HOST": "127.0.0.1",
        "PSITURK_PORT": str(port),
        "PSITURK_THREADS": workers,
    }
    example = folder / "psiturk-example"
    quietly = {"env": environment, "check": True, "capture_output": True}
    subprocess.run([peer / "psiturk-setup-example"], cwd=folder, **quietly)
    subprocess.run([peer / "python", "-c", "import psiturk.experiment"], cwd=example, **quietly)
    with closing(sqlite3.connect(example / "participants.db")) as connection:
        connection.execute(f"PRAGMA journal_mode={journal}")
    with listening([peer / "psiturk-server"], port, cwd=example, env=environment):
        asyncio.run(wait_for_workers(port))
        yield


async def wait_for_workers(port):
    """Gunicorn listens before its workers have loaded."""
    with closing(load.Client(port)) as client:
        await client.request("page", "GET", "/")
    await asyncio.sleep(3)
