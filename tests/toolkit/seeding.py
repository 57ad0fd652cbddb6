"""A real study draws its places and arms afresh, and then a 95% interval misses in one run out of twenty."""

from contextlib import contextmanager
from functools import partial
from random import Random
from unittest.mock import patch

from numpy.random import default_rng

from retouchlab_server.study.keys import Keys


@contextmanager
def seeded_draws():
    """A study that is made and simulated inside, without `--url`, is the same every time."""
    with (
        patch("retouchlab_server.study.creation.Keys", partial(Keys, signing="a fixed secret for the arms' blocks")),
        patch("retouchlab_server.allocation.assigning.Random", partial(Random, 0)),
        patch("numpy.random.default_rng", lambda seed=0: default_rng(seed)),
    ):
        yield
