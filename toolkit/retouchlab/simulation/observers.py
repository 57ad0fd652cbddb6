"""How a simulated observer behaves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# In points of a 1 to 5 scale.
BIAS_SD = 0.3
TASTE_SD = 0.4  # An observer's own view of a pair, which stays the same when it is repeated.
NOISE_SD = (0.25, 0.5)


@dataclass
class SimulatedObserver:
    """Biased and noisy; or careless, toggling once and answering at random."""

    rng: np.random.Generator
    careless: bool

    def __post_init__(self) -> None:
        self._bias = self.rng.normal(0, BIAS_SD)
        self._noise = self.rng.uniform(*NOISE_SD)
        self._tastes: dict[str, float] = {}

    def answer(self, step: dict[str, Any], item: str, opinion: float, scale: Sequence[int]) -> dict[str, Any]:
        """The record that the participant's page would send for a step. `opinion` runs from 1 to 5."""
        toggles = 1 + self.rng.poisson(0.1 if self.careless else 4)
        pauses = self.rng.lognormal(np.log(450 if self.careless else 900), 0.4, toggles + 1).cumsum()
        return {
            "position": step["position"],
            "rating": self._rating(step, item, opinion, scale) if step["rated"] else None,
            "response_ms": pauses[-1],
            "toggle_ms": pauses[:-1].tolist(),
            "drawn_width": step["width"],
            "drawn_height": step["height"],
            "pixel_ratio": 1,
        }

    def _rating(self, step: dict[str, Any], item: str, opinion: float, scale: Sequence[int]) -> int:
        if self.careless:
            return int(self.rng.choice(scale))
        if "instructed_rating" in step:
            return int(step["instructed_rating"])
        taste = self._tastes.setdefault(item, self.rng.normal(0, TASTE_SD))
        felt = opinion + self._bias + taste + self.rng.normal(0, self._noise)
        return round(np.interp(felt, (1, 5), (scale[0], scale[-1])))
