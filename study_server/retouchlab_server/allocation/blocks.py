"""Drawing an observer's arm, in random blocks.

A block holds one, two or three places of the smallest arm, and of the others in proportion. A newcomer draws at random
from the vacancies of the blocks begun so far, so no list exists that could give the next arm away. A dropout's place
goes back among those vacancies. It is thus refilled as the study goes, and an arm that loses more people does not get
all of the last arrivals.
"""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import TypeVar

Arm = TypeVar("Arm")
ROUNDS_IN_A_BLOCK = (1, 2, 3)


def draw_arm(places: Mapping[Arm, int], filled: Mapping[Arm, int], secret: str, rng: Random) -> Arm:
    """The next arm, given each one's places and how many are filled. If all are, any arm, by its size."""
    rounds = min(places.values())

    def vacancies(end: int) -> list[int]:
        return [-(-count * end // rounds) - filled[arm] for arm, count in places.items()]

    ends = _block_ends(rounds, secret)
    block = bisect_left(ends, True, key=lambda end: min(vacancies(end)) >= 0 and any(vacancies(end)))
    return rng.choices(list(places), vacancies(ends[block]) if block < len(ends) else list(places.values()))[0]


@lru_cache(maxsize=8)
def _block_ends(rounds: int, secret: str) -> list[int]:
    """The same in every process that knows the study's secret."""
    rng, ends = Random(secret), [0]
    while ends[-1] < rounds:
        ends.append(min(ends[-1] + rng.choice(ROUNDS_IN_A_BLOCK), rounds))
    return ends
