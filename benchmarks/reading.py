"""Reading a million simulated ratings from each format, beside pandas just loading the same file."""

import gc
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import harness
from reading_parts.files import CONTAINERS, PLAIN, TOOLS, Writer, simulated

from retouchlab_analysis import read_ratings


def compare(writers: dict[str, Writer], targets: harness.Targets) -> None:
    ratings = simulated()
    for name, write in writers.items():
        with tempfile.TemporaryDirectory() as scratch:
            path, load = write(ratings, Path(scratch))
            found = read_ratings(path).table
            assert (len(found), found["rating"].sum()) == (len(ratings), ratings["rating"].sum()), name
            del found
            ours, theirs = _seconds(partial(read_ratings, path)), _seconds(partial(load, path))
        targets.at_most(f"{name}, {ours:.2f} s against pandas' {theirs:.2f} s", ours / theirs, 3, " times")


def _seconds(work: Callable[[], object]) -> float:
    """CPU time, which is the same however many threads a reader uses. Slow work is timed once."""
    gc.collect()
    first = harness.best_time(work, 1, time.process_time)
    return first if first > 2 else min(first, harness.best_time(work, 2, time.process_time))


if __name__ == "__main__":
    groups = {"plain": PLAIN, "containers": CONTAINERS, "tools": TOOLS}
    harness.main({name: partial(compare, writers) for name, writers in groups.items()})
