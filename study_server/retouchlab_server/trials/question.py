"""What every kind of response declares."""

import re
from collections.abc import Sequence
from random import Random
from typing import Annotated, Any, ClassVar

from pydantic import Field

from retouchlab_inputs.settings_table import SettingsTable

Label = Annotated[str, Field(max_length=200)]
Range = tuple[float, float]
NUMBER = r"[-+]?\d+(?:\.\d+)?"


class TrialQuestion(SettingsTable):
    """A question about each item. A kind of response adds its settings as fields, which its script receives too.

    An answer is a number. `shown` names the images in order: "before" and "after", or the two items compared.
    """

    name: str = Field(pattern=r"^[A-Za-z]\w{0,39}$")
    text: str = Field(min_length=1, max_length=300)
    response: str

    is_rating: ClassVar[bool] = True  # Whether answers are amounts, which can be averaged.

    @property
    def values(self) -> Sequence[float]:
        """Every possible answer, from the lowest."""
        raise NotImplementedError

    @property
    def limits(self) -> Range:
        return self.values[0], self.values[-1]

    @property
    def picks_image(self) -> bool:
        """Whether the answer is one of the images shown: 1 for the first, 2 for the second."""
        return False

    @property
    def columns(self) -> dict[str, str]:
        """What it writes in ratings.csv, with the codebook's words."""
        return {"rating": "The answer, on the scale in study.json. Empty for calibration."}

    def cells(self, answer: float, shown: Sequence[str]) -> dict[str, Any]:
        """A value for each of `columns`."""
        return {"rating": answer}

    def accepts(self, answer: float) -> bool:
        return answer in self.values

    def instruct(self, rng: Random) -> Range:
        """The answers that pass an attention check."""
        value = rng.choice(self.values)
        return value, value

    def known(self, text: str, shown: Sequence[str]) -> Range:
        """The right answers, from a cell such as 4 or 4-5. Raises ValueError, with what the cell should hold."""
        plain = text.strip().translate(str.maketrans("−–—,", "---."))
        if found := re.fullmatch(rf"({NUMBER})(?:\s*(?:-|to|\.\.)\s*({NUMBER}))?", plain, re.IGNORECASE):
            low, high = sorted((float(found[1]), float(found[2] or found[1])))
            right = [value for value in self.values if low <= value <= high]
            if right and self.limits[0] <= low and high <= self.limits[1]:
                return right[0], right[-1]
        low, high = self.limits
        raise ValueError(f"an answer from {low:g} to {high:g}, or a range such as {self.values[-2]:g} to {high:g}")

    def simulate(self, impression: float) -> float:
        """The answer of a simulated observer, whose impression runs from 0, the lowest answer, to 1, the highest."""
        return self.values[round(min(max(impression, 0), 1) * (len(self.values) - 1))]
