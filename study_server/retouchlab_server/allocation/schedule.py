"""The order in which one session presents its pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from random import Random
from typing import TypeVar

from retouchlab_server.settings.tables import Protocol
from retouchlab_server.storage.models import Kind, Pair

T = TypeVar("T")


@dataclass(frozen=True)
class Presentation:
    """One step of a session."""

    pair_id: int
    kind: Kind
    before_first: bool
    expected: dict[str, list[int]] | None


def schedule(protocol: Protocol, calibration: Sequence[int], place: Sequence[int], rng: Random) -> list[Presentation]:
    """Calibration pairs, then the place's pairs with their repeats and the attention checks, in a random order."""
    steps = [(pair, Kind.CALIBRATION) for pair in rng.sample(calibration, len(calibration))]
    trials = _trials(protocol.fitted_to(len(place)), place, rng)
    # A check shows a pair that was seen already, if there is one, so that it cannot colour a first rating.
    checks = [(rng.choice(calibration or place), Kind.CHECK) for _ in range(protocol.attention_checks)]
    steps += _spread(checks, trials, offset=rng.uniform(0.3, 0.9))
    # A repeat starts with the same photo as its first showing, so that it asks exactly the same thing.
    before_first = {
        pair: rng.random() < 0.5 if protocol.first_image == "random" else protocol.first_image == "before"
        for pair in (*calibration, *place)
    }
    answers = list(protocol.scale)
    return [
        Presentation(
            pair, kind, before_first[pair], {"rating": [rng.choice(answers)] * 2} if kind == Kind.CHECK else None
        )
        for pair, kind in steps
    ]


def across_range(pairs: Sequence[Pair], count: int) -> list[Pair]:
    """`count` pairs at even ranks from the least change to the most. Those of unknown change only make up numbers."""
    ranked = sorted((pair for pair in pairs if pair.change is not None), key=attrgetter("change"))
    if count >= len(ranked):
        return [*ranked, *(pair for pair in pairs if pair.change is None)][:count]
    return [ranked[round(index * (len(ranked) - 1) / max(count - 1, 1))] for index in range(count)]


def _trials(protocol: Protocol, place: Sequence[int], rng: Random) -> list[tuple[int, Kind]]:
    """Repeated pairs come round in a fixed cycle, so each one's showings are an equal part of the session apart."""
    pairs = rng.sample(place, len(place))
    repeated, single = pairs[: protocol.repeated_pairs], pairs[protocol.repeated_pairs :]
    cycle = [(pair, Kind.REPEAT if lap else Kind.RATING) for lap in range(protocol.showings) for pair in repeated]
    return _spread(cycle, [(pair, Kind.RATING) for pair in single], offset=rng.random())


def _spread(few: list[T], others: list[T], offset: float) -> list[T]:
    """Both lists in their own order, with `few` at even intervals."""
    total = len(few) + len(others)
    merged = list(others)
    for index, entry in enumerate(few):
        merged.insert((index * total + int(offset * total)) // len(few), entry)
    return merged
