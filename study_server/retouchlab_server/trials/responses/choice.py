"""One of some named options or, without options, one of the two images shown. It is stored as its number, from 1."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, model_validator

from retouchlab_server.trials.question import Label, Range, TrialQuestion


class Choice(TrialQuestion):
    options: tuple[Label, ...] = Field(default=(), max_length=9)

    is_rating = False

    @property
    def values(self) -> range:
        return range(1, (len(self.options) or 2) + 1)

    @property
    def picks_image(self) -> bool:
        return not self.options

    @property
    def columns(self) -> dict[str, str]:
        sides = {"first": "The image on the left.", "second": "The image on the right."}
        return (sides if self.picks_image else {}) | {"chosen": "The image or the option that was chosen."}

    def cells(self, answer: float, shown: Sequence[str]) -> dict[str, Any]:
        sides = {"first": shown[0], "second": shown[1]} if self.picks_image else {}
        return sides | {"chosen": (self.options or shown)[int(answer) - 1]}

    def known(self, text: str, shown: Sequence[str]) -> Range:
        names = self.options or shown
        for number, name in enumerate(names, start=1):
            if name.casefold() == text.strip().casefold():
                return number, number
        raise ValueError(" or ".join(names))

    def simulate(self, impression: float) -> float:
        return self.values[min(max(int(impression * len(self.values)), 0), len(self.values) - 1)]

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        different = {option.casefold() for option in self.options if option}
        if len(different) < len(self.options) or len(different) == 1:
            raise ValueError(f"{self.name} needs 2 or more different options, or none to choose between the images")
        return self


PLUGIN = Choice
