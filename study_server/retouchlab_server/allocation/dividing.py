"""From a catalogue to places. Only this module and those that it imports need NumPy."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from math import lcm

import numpy as np

from retouchlab_server.allocation.catalogue import Catalogue, Trial
from retouchlab_server.allocation.counts import Counts, Layout, can_show_all
from retouchlab_server.allocation.dealing import deal_places
from retouchlab_server.allocation.sides import choose_sides


def size_step(catalogue: Catalogue) -> int:
    """The number that a place's size must be a multiple of, in every arm."""
    return lcm(*(len(set(cells.values())) for cells in catalogue.cells.values() if cells))


def largest_size(catalogue: Catalogue, most: int, spare_keys: int = 0) -> int:
    """The largest place, of up to `most` trials, that the design allows in every arm. It is 0 if there is none.

    A session may need `spare_keys` beside those of its place, for calibration and attention checks.
    """
    layouts = [_layout(catalogue, pool, 0) for pool in catalogue.pools.values() if pool]
    step = size_step(catalogue)
    most = min([most, *(int(layout.keys.max()) + 1 - spare_keys for layout in layouts)]) if layouts else 0
    sizes = range(most - most % step, 0, -step)

    def fits(size: int) -> bool:
        return all(can_show_all(replace(layout, size=size)) for layout in layouts)

    first = 0 if sizes and fits(sizes[0]) else bisect_left(sizes, True, key=fits)
    return sizes[first] if first < len(sizes) else 0


def plan_arm(
    catalogue: Catalogue,
    arm: str | None,
    size: int,
    quota: int,
    taken: Sequence[Sequence[Sequence[int]]],
    rng: np.random.Generator,
    *,
    has_grown: bool = False,
) -> list[list[Trial]]:
    """The places that bring each of an arm's trials to its quota, beside those already `taken`."""
    pool = sorted(catalogue.pools[arm])
    if not pool:
        return []
    layout, are_compared = _layout(catalogue, pool, size), len(pool[0]) > 1
    numbers = {shown: number for number, trial in enumerate(pool) for shown in (trial, trial[::-1])}
    held = [[trial for trial in map(tuple, place) if trial in numbers] for place in taken]
    earlier = [[numbers[trial] for trial in place] for place in held]
    # Versions are tied together by being compared, whoever compares them.
    places = deal_places(layout, quota, earlier, rng, linked=not are_compared, has_grown=has_grown)
    if not (places and are_compared):
        return [[pool[number] for number in place] for place in places]
    lead = np.zeros(len(pool), np.int64)
    for trial in (trial for place in held for trial in place):
        lead[numbers[trial]] += catalogue.side(trial)
    signs = choose_sides(layout, places, lead, rng).tolist()
    return [
        [pool[number][::sign] for number, sign in zip(*place, strict=True)] for place in zip(places, signs, strict=True)
    ]


def _layout(catalogue: Catalogue, pool: Sequence[Trial], size: int) -> Layout:
    return Layout(_numbered(map(catalogue.key, pool)), _numbered(map(catalogue.cell, pool)), size)


def _numbered(values: Iterable[Hashable]) -> Counts:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])
