"""32 clients take whole sessions as fast as they can, with one durable save for each trial. Both servers use SQLite."""

import asyncio
import itertools
import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

from harness import peer_environment
from sqlalchemy import func, select

from retouchlab_server.storage.models import Response
from server_parts import load
from server_parts.studies import TWO_QUESTIONS, free_port, listening, make_study, scratch, serving

CLIENTS = 32
WARM_UP_SECONDS = 2
SECONDS = 10
TRIALS = 70
FULL_SYNC = 2


def throughput(targets):
    with scratch() as folder:
        port = free_port()
        with psiturk_server(folder, port) as database:
            their_rate, their_p99, acknowledged, failures = asyncio.run(drive(psiturk_session, port))
        targets.note(f"psiTurk: {their_rate:,.0f} trials a second, p99 {their_p99:.0f} ms, {failures} failed sessions")
        targets.note(f"psiTurk acknowledged {acknowledged:,} trials and holds {psiturk_trials(database):,}")

        port = free_port()
        with make_study(folder, questions=TWO_QUESTIONS, calibration_pairs=0, ratings_per_pair=300) as study:
            with serving(study, port):
                rate, p99, acknowledged, failures = asyncio.run(drive(our_session, port))
            with study.database.read() as db:
                stored = db.scalar(select(func.count()).select_from(Response))
                sync = db.connection().exec_driver_sql("PRAGMA synchronous").scalar()
    targets.note(f"retouchlab: {rate:,.0f} trials a second, p99 {p99:.1f} ms")
    detail = f"{acknowledged:,} acknowledged, {stored:,} stored, {failures} failures, synchronous={sync}"
    targets.check("every trial stored and synced", (stored, failures, sync) == (acknowledged, 0, FULL_SYNC), detail)
    targets.at_least("trials a second, over psiTurk's", rate / their_rate, 4, "×")
    targets.at_most("p99 of a save, over psiTurk's", p99 / their_p99, 0.2, "×")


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
def psiturk_server(folder, port):
    """psiTurk's example experiment on its default server. Its shell, which goes online, is never started."""
    peer = peer_environment("psiturk", conda=["python=3.8", "pip"], pip=["psiturk==3.3.1", "cryptography==38.0.4"])
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
        "PSITURK_HOST": "127.0.0.1",
        "PSITURK_PORT": str(port),
    }
    example = folder / "psiturk-example"
    quietly = {"env": environment, "check": True, "capture_output": True}
    subprocess.run([peer / "psiturk-setup-example"], cwd=folder, **quietly)
    subprocess.run([peer / "python", "-c", "import psiturk.experiment"], cwd=example, **quietly)
    with listening([peer / "psiturk-server"], port, cwd=example, env=environment):
        asyncio.run(wait_for_workers(port))
        yield example / "participants.db"


async def wait_for_workers(port):
    """Gunicorn listens before its workers have loaded."""
    with closing(load.Client(port)) as client:
        await client.request("page", "GET", "/")
    await asyncio.sleep(3)


def psiturk_trials(database):
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute("SELECT datastring FROM assignments WHERE datastring IS NOT NULL")
        return sum(len(json.loads(text)["data"]) for (text,) in rows)
