"""1,000 participants arrive and work at once, each as the page does: prefetching photos, and saving every answer."""

import asyncio
import gc
import os
import random
import time
from contextlib import closing

from retouchlab_server.web.serving import allow_many_connections
from server_parts import load
from server_parts.studies import TWO_QUESTIONS, free_port, make_study, scratch, serving

PARTICIPANTS = 1000
ARRIVAL_SECONDS = 40
TOGETHER_SECONDS = 15
THINKING_SECONDS = (5, 15)  # Twice the pace of the paper's observers, who took 30 minutes over 90 pairs.
PAIRS_AHEAD = 15


def crowd(targets):
    allow_many_connections()
    port = free_port()
    with (
        scratch() as folder,
        make_study(folder, size=(750, 1000), questions=TWO_QUESTIONS, ratings_per_pair=130) as study,
        serving(study, port),
    ):
        # Neither writing out the new study's photos nor the load generator's own pauses are the server's time.
        os.sync()
        gc.freeze()
        seconds, outcomes = asyncio.run(attend(port))
    failures = [outcome for outcome in outcomes if outcome is not None]
    for name, times in seconds.items():
        targets.note(f"{name}: {len(times):,} requests, p99 {load.p99_ms(times):.1f} ms")
    targets.check(
        "no error", not failures, f"{len(failures)} of {PARTICIPANTS:,} participants met one {failures[:1] or ''}"
    )
    targets.at_most("p99 of the slowest kind of request", max(map(load.p99_ms, seconds.values())), 100, " ms")


async def attend(port):
    seconds, rng = {}, random.Random(0)
    deadline = time.perf_counter() + ARRIVAL_SECONDS + TOGETHER_SECONDS

    async def fetch(client, steps):
        for step in steps:
            for address in step["images"]:
                await client.request("photo", "GET", f"/{address}")

    async def participant(number):
        await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
        with closing(load.Client(port, seconds)) as client:
            await client.request("page", "GET", "/")
            steps = (await load.enrol(client, f"person{number}"))["steps"]
            await fetch(client, steps[:PAIRS_AHEAD])
            for index, step in enumerate(steps):
                await asyncio.sleep(min(rng.uniform(*THINKING_SECONDS), deadline - time.perf_counter()))
                if time.perf_counter() >= deadline:
                    return
                await load.save(client, step)
                await fetch(client, steps[index + PAIRS_AHEAD :][:1])

    return seconds, await asyncio.gather(*map(participant, range(PARTICIPANTS)), return_exceptions=True)
