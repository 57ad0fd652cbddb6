"""Enrolment, the dashboard and the export, on a nearly finished study of the paper's size and one ten times larger."""

import asyncio
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
from harness import RETOUCHLAB, resident_mb, run_measured
from sqlalchemy import insert, select

from retouchlab_server.allocation.items import read_catalogue
from retouchlab_server.allocation.schedule import schedule
from retouchlab_server.storage.models import Participation, Place, Response, ShownText, Step
from server_parts import load
from server_parts.studies import TWO_QUESTIONS, free_port, make_study, scratch, serving

NEWCOMERS = 20


def scale(targets):
    (small, _), (large, peak_mb) = measure(468), measure(4680)
    for name in small:
        targets.note(f"{name}: {small[name] * 1000:,.0f} ms at 468 pairs, {large[name] * 1000:,.0f} ms at 4,680")
        targets.at_most(f"{name}, on ten times the data", large[name] / small[name], 10, "×")
    targets.at_most("server's peak memory, all its processes summed", peak_mb, 300, " MB")


def measure(n_pairs):
    port = free_port()
    with scratch() as folder, make_study(folder, n_pairs, questions=TWO_QUESTIONS) as study:
        fill(study)
        with serving(study, port) as server, ThreadPoolExecutor() as threads:
            visit = threads.submit(visit_server, study, port)
            peak_mb = 0
            while not visit.done():
                peak_mb = max(peak_mb, resident_mb(server.pid))
                time.sleep(0.02)
        export = run_measured([*RETOUCHLAB, "export", study.folder, "--out", folder / "export"])
    return {**visit.result(), "export command": export.seconds}, peak_mb


def visit_server(study, port):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}/dashboard/", timeout=60, trust_env=False) as dashboard:
        dashboard.post("login", data={"secret": study.keys.dashboard})
        first = dashboard.get("").raise_for_status().elapsed.total_seconds()
        enrolment = asyncio.run(take_sessions(port))
        changed = dashboard.get("").raise_for_status().elapsed.total_seconds()
        dashboard.get("export.zip").raise_for_status()
    return {"enrolment": enrolment, "dashboard, first view": first, "dashboard, after new sessions": changed}


async def take_sessions(port):
    """The median time to enter, consent and get a session."""
    times = []
    with closing(load.Client(port)) as client:
        for number in range(NEWCOMERS):
            start = time.perf_counter()
            steps = (await load.enrol(client, f"newcomer{number}"))["steps"]
            times.append(time.perf_counter() - start)
            await client.request("save", "POST", "/api/responses", {"responses": list(map(load.response_to, steps))})
            await load.finish(client)
    return statistics.median(times)


def fill(study):
    """Complete all but the last few places, straight in the database: through HTTP it would take minutes."""
    rng, now = random.Random(0), time.time()
    with study.database.read() as db:
        catalogue = read_catalogue(db, study.settings)
    with study.database.transaction() as connection:
        text = "hash"
        connection.execute(insert(ShownText), {"sha256": text, "markdown": "A text."})
        shared = {"verified": True, "preview": False, "status": "completed", "consent": text, "instructions": text}
        shared |= {"n_calibration": 20, "n_steps": 90, "window_width": 1366, "window_height": 650}
        shared |= {"started_at": now - 1500, "last_seen_at": now, "completed_at": now}
        for number, trials in connection.execute(select(Place.id, Place.trials)).all()[:-NEWCOMERS]:
            own = {"id": number, "observer": f"obs-{number:012x}", "place_id": number, "held_place_id": number}
            connection.execute(insert(Participation), shared | own)
            steps, responses = [], []
            session = schedule(study.settings.protocol, catalogue, None, list(map(tuple, trials)), rng)
            for position, step in enumerate(session, start=1):
                asked = TWO_QUESTIONS if position > 20 else []
                answers = {each["name"]: min(5, 1 + step.trial[0] % 5 + rng.getrandbits(1)) for each in asked}
                response = load.response_to({"position": position, "rated": False})
                steps.append(step.row(number, position))
                response |= {"answers": answers}
                responses.append(response | {"session_id": number, "received_at": now})
            connection.execute(insert(Step), steps)
            connection.execute(insert(Response), responses)
