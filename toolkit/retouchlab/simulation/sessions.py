"""Sending simulated observers to a running server."""

import secrets
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal

import httpx
import numpy as np

from retouchlab.simulation.observers import SimulatedObserver
from retouchlab_inputs.errors import InputError
from retouchlab_server.study import Study

Ending = Literal["completed", "dropped_out", "turned_away"]

AT_ONCE = 4
STEPS_PER_REQUEST = 100
WINDOW = {"width": 3840, "height": 2160}


@dataclass(frozen=True)
class Crowd:
    """How many observers come, and the shares of them who are careless or leave half way."""

    observers: int
    careless: float = 0.1
    dropouts: float = 0.0
    seed: int = 0


class _StudyIsFull(Exception):
    pass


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


def random_opinions(study: Study) -> dict[str, float]:
    """A made-up opinion of each pair that owes nothing to its photos, and is the same every time."""
    items = set(study.stimulus_items().values())
    return {item: float(np.clip(np.random.default_rng(list(item.encode())).normal(3, 0.8), 1, 5)) for item in items}


def send_crowd(
    study: Study, url: str, crowd: Crowd, opinions: Mapping[str, float], on_progress: Callable[[int, int], None]
) -> Counter[Ending]:
    """Let each observer take the study at `url`, and count how their sessions ended."""
    check_simulated(study)
    rng = np.random.default_rng([crowd.seed, len(study.sessions())])  # A second crowd is not the first one again.
    careless, leaving = (
        rng.permutation(crowd.observers) < round(share * crowd.observers) for share in (crowd.careless, crowd.dropouts)
    )
    observers = map(SimulatedObserver, rng.spawn(crowd.observers), careless)
    endings: Counter[Ending] = Counter()
    try:
        with httpx.Client(base_url=url, timeout=60, trust_env=False) as client, ThreadPoolExecutor(AT_ONCE) as pool:
            visit = _Visit(study, client, opinions)
            for ending in pool.map(visit.take_study, observers, leaving):
                endings[ending] += 1
                on_progress(endings.total(), crowd.observers)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"The server at {url} did not answer ({error}). Start it, or leave out --url.") from error
    return endings


class _Visit:
    def __init__(self, study: Study, client: httpx.Client, opinions: Mapping[str, float]) -> None:
        self._client, self._opinions = client, opinions
        self._items = study.stimulus_items()
        self._id_parameter = study.settings.recruiting.link.parameter
        if study.fingerprint not in client.get("health").text:
            raise InputError(f"The server at {client.base_url} does not serve {study.folder}. Check --url.")

    def take_study(self, observer: SimulatedObserver, leaves_early: bool) -> Ending:
        try:
            session = self._enrol()
        except _StudyIsFull:
            return "turned_away"
        steps = session["steps"]
        answers = []
        for step in steps[: len(steps) // 2] if leaves_early else steps:
            item = self._items[step["images"][0]]
            answers.append(observer.answer(step, item, self._opinions.get(item, 3), session["scale"]))
        for start in range(0, len(answers), STEPS_PER_REQUEST):
            self._post("responses", {"responses": answers[start : start + STEPS_PER_REQUEST]}, session["token"])
        if leaves_early:
            return "dropped_out"
        self._post("finish", {}, session["token"])
        return "completed"

    def _enrol(self) -> dict[str, Any]:
        key = secrets.token_urlsafe()
        entry = self._post("enter", {"link": {self._id_parameter: f"simulated-{secrets.token_hex(6)}"}, "key": key})
        consent = {"ticket": entry["ticket"], "consent": entry["consent"], "key": key, "adult": True, "window": WINDOW}
        return self._post("consent", consent)

    def _post(self, action: str, message: dict[str, Any], token: str = "") -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        response = self._client.post(f"api/{action}", json=message, headers=headers)
        if response.is_server_error:
            response.raise_for_status()
        reply: dict[str, Any] = response.json()
        if reply.get("error") == "full":
            raise _StudyIsFull
        if response.is_error:
            raise InputError(f"The study refused a simulated observer: {reply.get('message')}")
        return reply
