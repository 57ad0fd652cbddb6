"""A button for each whole number."""

from typing import Self

from pydantic import AliasChoices, Field, model_validator

from retouchlab_server.trials.question import Label, TrialQuestion


class Scale(TrialQuestion):
    min: int = Field(default=1, ge=-10, le=10, validation_alias=AliasChoices("min", "scale_min"))
    max: int = Field(default=5, ge=-10, le=10, validation_alias=AliasChoices("max", "scale_max"))
    labels: tuple[Label, ...] = Field(default=(), validation_alias=AliasChoices("labels", "scale_labels"))

    @property
    def values(self) -> range:
        return range(self.min, self.max + 1)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if not 2 <= len(self.values) <= 11:
            raise ValueError(f"the max of {self.name} must be from 1 to 10 above its min")
        if len(self.labels) not in (0, 2, len(self.values)):
            raise ValueError(f"{self.name} needs 2 labels, for the ends, or {len(self.values)}, one for each answer")
        return self


PLUGIN = Scale
