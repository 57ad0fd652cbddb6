"""Doing the same work on a usual input and on ten times that."""

import os
from collections.abc import Callable, Iterator
from contextlib import chdir
from unittest.mock import patch

from harness import Targets, Usage
from server_parts.studies import scratch

SCALES = (1, 10)
MOST_GROWTH = 12  # Ten times, and some noise.
NOTICEABLE_SECONDS = 1


def compare_sizes(targets: Targets, work: Callable[[int], Iterator[tuple[str, Usage]]]) -> None:
    """Run `work` at each scale in an empty folder, and check how each thing that it names grows."""
    results = []
    for scale in SCALES:
        with scratch() as folder, chdir(folder):
            own = {"RETOUCHLAB_CACHE": str(folder / "cache"), "RETOUCHLAB_STATE_DIR": str(folder / "state")}
            with patch.dict(os.environ, own):
                results.append(dict(work(scale)))
    for name, small in results[0].items():
        large = results[1][name]
        allowed = MOST_GROWTH * max(small.seconds, NOTICEABLE_SECONDS)
        met = large.seconds <= allowed and large.peak_mb <= MOST_GROWTH * small.peak_mb
        figures = (f"{each.seconds:.3g} s, {each.peak_mb:,.0f} MB" for each in (small, large))
        targets.check(name, met, "; at ten times, ".join(figures))
