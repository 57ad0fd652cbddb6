"""The paper's 390 observers and ten more arrive at once, at two server processes."""

import asyncio
from contextlib import closing

from server_parts import load
from server_parts.studies import TWO_QUESTIONS, free_port, make_study, scratch, serving

ARRIVALS, PLACES, PAIRS, QUOTA = 400, 390, 468, 50
AT_ONCE = 24


def rush(targets):
    port = free_port()
    with scratch() as folder, make_study(folder, PAIRS, questions=TWO_QUESTIONS) as study:
        with serving(study, port, "--workers", "2"):
            errors = [error for error in asyncio.run(attend(port)) if error]
        counts = study.ratings().drop_duplicates(["observer", "item"])["item"].value_counts()
    are_told = len(errors) == ARRIVALS - PLACES and all('"full"' in str(error) for error in errors)
    targets.check("only those beyond the last place are turned away", are_told, f"{len(errors)} of {ARRIVALS}")
    is_exact = counts.tolist() == [QUOTA] * PAIRS
    targets.check(f"each pair has exactly {QUOTA} ratings", is_exact, f"{counts.min()} to {counts.max()}")


async def attend(port):
    turns = asyncio.Semaphore(AT_ONCE)

    async def participant(number):
        async with turns:
            with closing(load.Client(port)) as client:
                steps = (await load.enrol(client, f"person{number}"))["steps"]
                responses = list(map(load.response_to, steps))
                await client.request("save", "POST", "/api/responses", {"responses": responses})
                await load.finish(client)

    return await asyncio.gather(*map(participant, range(ARRIVALS)), return_exceptions=True)
