"""The order of one session: calibration, practice, and then the place's trials among repeats, checks and gold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Any, TypeVar

from retouchlab_server.allocation.catalogue import Catalogue, Trial
from retouchlab_server.settings.protocol import Protocol
from retouchlab_server.storage.models import Kind
from retouchlab_server.trials.expected import Expected, instructed_answers, known_answers

T = TypeVar("T")


@dataclass(frozen=True)
class Presentation:
    """One step of a session. A trial of two items has them from left to right."""

    trial: Trial
    kind: Kind
    before_first: bool
    expected: Expected | None

    def row(self, session_id: int, position: int) -> dict[str, Any]:
        """As the table of steps has it."""
        return {
            "session_id": session_id,
            "position": position,
            "pair_id": self.trial[0],
            "second_pair_id": self.trial[1] if len(self.trial) > 1 else None,
            "kind": self.kind,
            "before_first": self.before_first,
            "expected": self.expected,
        }


def schedule(
    protocol: Protocol, catalogue: Catalogue, arm: str | None, place: Sequence[Trial], rng: Random
) -> list[Presentation]:
    """The steps of a session that has this place, in a random order of its own."""
    calibration, checks = _calibration_and_checks(protocol, catalogue, arm, place, rng)
    steps = _either_way(_shuffled(calibration, rng), Kind.CALIBRATION, rng)
    steps += _either_way(catalogue.named[Kind.PRACTICE], Kind.PRACTICE, rng)
    tests = _either_way(checks, Kind.CHECK, rng) + _either_way(catalogue.named[Kind.GOLD], Kind.GOLD, rng)
    trials = _with_repeats(protocol.fitted_to(len(place)), _in_rounds(catalogue, place, rng), rng)
    steps += _spread(_shuffled(tests, rng), trials, offset=rng.uniform(0.3, 0.9))
    # A repeat starts with the same photo as its first showing, so that it asks exactly the same thing.
    before_first = {
        trial: rng.random() < 0.5 if protocol.first_image == "random" else protocol.first_image == "before"
        for trial, _ in steps
    }

    def expected(trial: Trial, kind: Kind) -> Expected | None:
        if kind in (Kind.PRACTICE, Kind.GOLD):
            return right_answers(protocol, catalogue, trial, before_first=before_first[trial])
        return instructed_answers(protocol.asked, rng) if kind == Kind.CHECK else None

    return [Presentation(trial, kind, before_first[trial], expected(trial, kind)) for trial, kind in steps]


def right_answers(protocol: Protocol, catalogue: Catalogue, trial: Trial, *, before_first: bool = True) -> Expected:
    """What the table says of a practice or gold trial. Of two compared items, either's row may say it."""
    items = [catalogue.items[item] for item in trial]
    names, photos = [item.name for item in items], ["before", "after"] if before_first else ["after", "before"]
    columns = {name: text for item in items for name, text in item.columns.items() if text.strip()}
    return known_answers(protocol.asked, " or ".join(names), columns, names if len(names) > 1 else photos)


def _either_way(trials: Iterable[Trial], kind: Kind, rng: Random) -> list[tuple[Trial, Kind]]:
    return [(trial[:: rng.choice((1, -1))], kind) for trial in trials]


def _calibration_and_checks(
    protocol: Protocol, catalogue: Catalogue, arm: str | None, place: Sequence[Trial], rng: Random
) -> tuple[list[Trial], list[Trial]]:
    """The study's calibration, with a neighbour in the range for each item that this observer must not see."""
    pool, once = catalogue.pools[arm], catalogue.design.once_per
    met = set(map(catalogue.key, place)) if once else set()

    def first_unmet(candidates: Iterable[Trial]) -> list[Trial]:
        for trial in candidates:
            if (key := catalogue.key(trial)) not in met:
                met.add(key)
                return [trial]
        return []

    def around(share: float) -> Iterable[Trial]:
        start = round(share * (len(pool) - 1))
        ranks = (start + sign * distance for distance in range(len(pool)) for sign in (1, -1))
        return (pool[rank] for rank in ranks if 0 <= rank < len(pool))

    calibration = list(catalogue.named[Kind.CALIBRATION])
    for rank, trial in enumerate([] if calibration else catalogue.calibration):
        own = [trial] if trial in catalogue.cells[arm] else []
        calibration += first_unmet(chain(own, around(rank / max(len(catalogue.calibration) - 1, 1))))
    # Where an item may be met twice, a check shows one that was seen already, so that it cannot colour a rating.
    checks = [
        first_unmet(around(rng.random())) if once else [rng.choice(calibration or place)]
        for _ in range(protocol.attention_checks)
    ]
    return calibration, list(chain.from_iterable(checks))


def _in_rounds(catalogue: Catalogue, place: Sequence[Trial], rng: Random) -> list[Trial]:
    """A random order in which every cell comes up once before any comes up again."""
    cells = defaultdict(list)
    for trial in _shuffled(place, rng):
        cells[catalogue.cell(trial)].append(trial)
    turns = {trial: turn + rng.random() for trials in cells.values() for turn, trial in enumerate(trials)}
    return sorted(turns, key=turns.__getitem__)


def _with_repeats(protocol: Protocol, trials: Sequence[Trial], rng: Random) -> list[tuple[Trial, Kind]]:
    """Repeated trials come round in a fixed cycle, so each one's showings are an equal part of the session apart."""
    cycle = list(range(protocol.repeated_pairs)) * protocol.showings
    unseen, seen = iter(trials), {}
    steps = []
    for slot in _spread(cycle, list(range(protocol.repeated_pairs, len(trials))), offset=rng.random()):
        kind = Kind.REPEAT if slot in seen else Kind.RATING
        if slot not in seen:
            seen[slot] = next(unseen)
        steps.append((seen[slot], kind))
    return steps


def _shuffled(entries: Sequence[T], rng: Random) -> list[T]:
    return rng.sample(entries, len(entries))


def _spread(few: list[T], others: list[T], offset: float) -> list[T]:
    """Both lists in their own order, with `few` at even intervals."""
    total = len(few) + len(others)
    merged = list(others)
    for index, entry in enumerate(few):
        merged.insert((index * total + int(offset * total)) // len(few), entry)
    return merged
