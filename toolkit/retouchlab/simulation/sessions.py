"""Sending simulated observers to a running server."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Literal

import httpx
import numpy as np
from sqlalchemy import select

from retouchlab.simulation.effects import conditions_of, read_effects
from retouchlab.simulation.observers import SimulatedObserver, Truth
from retouchlab.simulation.visits import TurnedAway, Visit
from retouchlab_inputs.errors import InputError
from retouchlab_server.allocation.catalogue import plain
from retouchlab_server.storage.models import Pair
from retouchlab_server.study import Study
from retouchlab_server.web.serving import running_server

Ending = Literal["completed", "dropped_out", "turned_away"]

AT_ONCE = 4
WORTH_A_SERVER = 150  # Observers. A server takes a second to start, and then has a processor core of its own.
ORIGINAL_SD, VERSION_SD = 0.18, 0.09  # Of made-up opinions, as shares of a question's range.


@dataclass(frozen=True)
class Crowd:
    """How many observers come, and the shares of them who are careless or leave half way."""

    observers: int
    careless: float = 0.1
    dropouts: float = 0.0
    seed: int = 0


def check_simulated(study: Study) -> None:
    """Refuse a study that simulated observers must not, or cannot, enter."""
    if not study.simulated:
        raise InputError(
            f"{study.folder} is a real study, and simulated ratings must never mix with real ones. "
            f"Rehearse on a copy: retouchlab init rehearsal --from {study.folder} --simulated"
        )
    recruiting = study.settings.recruiting
    if recruiting.platform != "link" or recruiting.link.access == "personal":
        raise InputError(
            f"Simulated observers enter by a plain link. In {study.folder / 'study.toml'}, set the recruiting "
            'platform to "link", with an access other than "personal".'
        )


def make_truth(study: Study, effects: Iterable[str] = (), known: Mapping[str, float] | None = None) -> Truth:
    """What a crowd is to think. `known` gives opinions from 1 to 5 for the first question, in place of made-up ones."""
    with study.database.read() as db:
        items = {item.id: item for item in db.scalars(select(Pair))}
    settings = study.settings
    source = plain(settings.design.compare_within or settings.design.once_per or "source")
    opinions = {
        question.name: {item.item: _made_up(question.name, item, source) for item in items.values()}
        for question in settings.protocol.asked
    }
    if known:
        opinions[settings.protocol.asked[0].name] |= {item: (opinion - 1) / 4 for item, opinion in known.items()}
    columns = [item.columns for item in items.values()]
    return Truth(settings.protocol, items, opinions, read_effects(effects, settings, columns))


def _made_up(question: str, item: Pair, source: str) -> float:
    """An opinion that owes nothing to the photos, and is the same every time. Versions of one original are alike."""
    original = conditions_of(item.columns, None).get(source) or item.item
    shared = Random(f"{question} original {original}").gauss(0.5, ORIGINAL_SD)
    return min(max(shared + Random(f"{question} version {item.item}").gauss(0, VERSION_SD), 0), 1)


def send_crowd(
    study: Study, url: str | None, crowd: Crowd, truth: Truth, on_progress: Callable[[int, int], None]
) -> Counter[Ending]:
    """Let each observer take the study at `url`, or else as it was last prepared, and count how sessions ended."""
    check_simulated(study)
    rng = np.random.default_rng([crowd.seed, len(study.sessions())])  # A second crowd is not the first one again.
    careless, leaving = (
        rng.permutation(crowd.observers) < round(share * crowd.observers) for share in (crowd.careless, crowd.dropouts)
    )
    seeds = rng.integers(2**63, size=crowd.observers).tolist()
    observers = (SimulatedObserver(truth, Random(seed), sloppy) for seed, sloppy in zip(seeds, careless, strict=True))
    endings: Counter[Ending] = Counter()
    with _way_in(study, url, crowd.observers) as (client, at_once), ThreadPoolExecutor(at_once) as pool:
        for ending in pool.map(partial(_take_study, study, client), observers, leaving):
            endings[ending] += 1
            on_progress(endings.total(), crowd.observers)
    return endings


@contextmanager
def _way_in(study: Study, url: str | None, observers: int) -> Iterator[tuple[httpx.Client, int]]:
    """A client of the study, and how many observers should use it at once."""
    if not url and observers < WORTH_A_SERVER:
        from retouchlab_server.web.app import create_app

        yield httpx.Client(base_url="http://localhost", transport=httpx.WSGITransport(create_app(study))), 1
        return
    with nullcontext(url) if url else running_server(study.folder) as address:
        try:
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                if study.fingerprint not in client.get("health").text:
                    raise InputError(f"The server at {address} does not serve {study.folder}. Check --url.")
                yield client, AT_ONCE
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            problem = f"The server at {address} did not answer ({error})."
            raise InputError(f"{problem} Start it, or leave out --url.") from error


def _take_study(study: Study, client: httpx.Client, observer: SimulatedObserver, leaves_early: bool) -> Ending:
    visit = Visit(study, client, observer)
    try:
        visit.begin({study.settings.recruiting.link.parameter: f"simulated-{secrets.token_hex(6)}"})
    except TurnedAway as refusal:
        if refusal.reason == "full":
            return "turned_away"
        raise
    visit.answer(leave_half_way=leaves_early)
    if leaves_early:
        return "dropped_out"
    visit.finish()
    return "completed"
