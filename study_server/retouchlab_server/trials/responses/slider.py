"""A line to mark, with no handle until it is touched."""

from decimal import Decimal
from functools import cache
from random import Random
from typing import Self

from pydantic import Field, model_validator

from retouchlab_server.trials.question import Label, Range, TrialQuestion

MAX_STEPS = 1000


class Slider(TrialQuestion):
    min: float = Field(default=0, ge=-1e6, le=1e6)
    max: float = Field(default=100, ge=-1e6, le=1e6)
    step: float = Field(default=1, ge=0.001)
    labels: tuple[Label, ...] = Field(default=(), max_length=5)  # Evenly spaced, from end to end.

    @property
    def values(self) -> tuple[float, ...]:
        return _positions(self.min, self.max, self.step)

    def instruct(self, rng: Random) -> Range:
        """The twentieth of the line at either end, since a hand cannot hit one value."""
        reach = len(self.values) // 20
        return rng.choice([(self.values[0], self.values[reach]), (self.values[-1 - reach], self.values[-1])])

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not 1 <= round((self.max - self.min) / self.step) <= MAX_STEPS or self.values[-1] != self.max:
            raise ValueError(f"{self.name} must go from its min up to its max in 1 to {MAX_STEPS:,} whole steps")
        if len(self.labels) == 1:
            raise ValueError(f"{self.name} needs a label for each end, or none")
        return self


@cache
def _positions(lowest: float, highest: float, step: float) -> tuple[float, ...]:
    """In decimals, as a browser counts them, so that three steps of 0.1 make 0.3."""
    exact = (Decimal(str(lowest)) + index * Decimal(str(step)) for index in range(round((highest - lowest) / step) + 1))
    return tuple(int(value) if value == int(value) else float(value) for value in exact)


PLUGIN = Slider
