"""Each kind of question: its settings, the answers that it takes, and its columns in a table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    SerializerFunctionWrapHandler,
    Tag,
    field_validator,
    model_serializer,
    model_validator,
)

from retouchlab_inputs.settings_table import SettingsTable, plain_word

FREE_TEXT = "free text"  # No row of a grid can have this name.
Label = Annotated[str, Field(max_length=200)]
Value = str | int | float | None


@dataclass(frozen=True)
class Column:
    """One column of a table of answers. `value` is None where there is no answer."""

    name: str
    meaning: str
    value: Value
    is_free_text: bool = False


class _Entry(SettingsTable):
    """A table inside a list. It is written without the keys that have their defaults, to keep its line short."""

    @model_serializer(mode="wrap")
    def _briefly(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        return {
            key: value
            for key, value in dump(self).items()
            if key == "response" or getattr(self, key) != fields[key].default
        }


class Option(SettingsTable):
    """An answer to choose. Plain text stands for both what is stored and what is shown."""

    value: Label = Field(min_length=1)
    text: Label = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, option: object) -> object:
        return option if isinstance(option, dict | cls) else {"value": option, "text": option}

    @model_serializer
    def _briefly(self) -> str | dict[str, str]:
        return self.text if self.value == self.text else {"value": self.value, "text": self.text}


class Row(_Entry):
    """A statement in a grid. `reversed` is for scoring, and changes nothing that is shown or stored."""

    name: str = Field(pattern=r"^\w{1,40}$")
    text: str = Field(min_length=1, max_length=300)
    reversed: bool = False


class Question(_Entry):
    """What all kinds share."""

    name: str = Field(pattern=r"^[A-Za-z]\w{0,39}$")
    text: str = Field(min_length=1, max_length=1000)
    response: Any
    required: bool = False

    def accepts(self, answer: Any) -> bool:
        """Whether the page could have sent this."""
        raise NotImplementedError

    def is_whole(self, answer: Any) -> bool:
        """Whether an accepted answer is enough for a required question."""
        return True

    def simulate(self, rng: Random) -> Any:
        raise NotImplementedError

    def columns(self, answer: Any) -> Iterator[Column]:
        yield Column(self.name, self.text, answer)

    @field_validator("response", mode="before")
    @classmethod
    def _in_any_case(cls, response: object) -> str:
        return plain_word(response)


class _WithOptions(Question):
    options: tuple[Option, ...] = Field(min_length=2, max_length=300)

    @property
    def values(self) -> list[str]:
        return [option.value for option in self.options]

    @model_validator(mode="after")
    def _values_differ(self) -> Self:
        # Plain options may repeat, as in a released study.toml: they store what they show.
        if len(set(self.values)) < len(set(self.options)):
            raise ValueError(f"two options of {self.name} have the same value; change one")
        return self


class Choice(_WithOptions):
    """One of the options, from a drop-down list or from buttons."""

    response: Literal["choice"] = "choice"
    buttons: bool = False

    def accepts(self, answer: Any) -> bool:
        return answer in self.values

    def simulate(self, rng: Random) -> str:
        return rng.choice(self.values)


class Choices(_WithOptions):
    """Any number of the options."""

    response: Literal["choices"] = "choices"

    def accepts(self, answer: Any) -> bool:
        return isinstance(answer, list) and 0 < len(answer) == sum(value in answer for value in set(self.values))

    def simulate(self, rng: Random) -> list[str]:
        return list(dict.fromkeys(rng.choices(self.values, k=2)))

    def columns(self, answer: Any) -> Iterator[Column]:
        for value, text in {option.value: option.text for option in self.options}.items():
            is_ticked = int(value in answer) if answer else None
            yield Column(f"{self.name}_{value}", f"{self.text} 1 if “{text}” was ticked, else 0.", is_ticked)


class _WithLimits(Question):
    min: int | float
    max: int | float

    def accepts(self, answer: Any) -> bool:
        return type(answer) in (int, float) and self.min <= answer <= self.max

    @model_validator(mode="after")
    def _limits_rise(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"max of {self.name} must be above its min")
        return self


class Number(_WithLimits):
    """A typed number."""

    response: Literal["number"] = "number"
    whole: bool = False
    unit: Label = ""

    def accepts(self, answer: Any) -> bool:
        return super().accepts(answer) and not (self.whole and answer % 1)

    def simulate(self, rng: Random) -> float:
        if self.whole:
            return rng.randint(math.ceil(self.min), math.floor(self.max))
        return rng.uniform(self.min, self.max)

    def columns(self, answer: Any) -> Iterator[Column]:
        yield Column(self.name, f"{self.text} From {self.min} to {self.max} {self.unit}".strip() + ".", answer)

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if self.whole and math.ceil(self.min) > self.max:
            raise ValueError(f"no whole number lies between min and max of {self.name}")
        return self


class Slider(_WithLimits):
    """A point on a line, which shows no handle until it is touched."""

    response: Literal["slider"] = "slider"
    min: int | float = 0
    max: int | float = 100
    step: int | float = Field(default=1, gt=0)
    labels: tuple[Label, ...] = Field(min_length=2, max_length=7)

    def simulate(self, rng: Random) -> float:
        return min(self.min + self.step * rng.randint(0, round((self.max - self.min) / self.step)), self.max)

    def columns(self, answer: Any) -> Iterator[Column]:
        ends = f"From {self.min} ({self.labels[0]}) to {self.max} ({self.labels[-1]})."
        yield Column(self.name, f"{self.text} {ends}", answer)

    @model_validator(mode="after")
    def _reaches_max(self) -> Self:
        steps = (self.max - self.min) / self.step
        if not math.isclose(steps, round(steps)):
            raise ValueError(f"steps of {self.step} do not lead from min to max of {self.name}; change step")
        return self


def _numbered(rows: object) -> object:
    """A row without a name is named by its number."""
    if not isinstance(rows, list | tuple):
        return rows
    rows = [{"text": row} if isinstance(row, str) else row for row in rows]
    return [{"name": str(number)} | row if isinstance(row, dict) else row for number, row in enumerate(rows, 1)]


class Grid(Question):
    """Statements that share one scale."""

    response: Literal["grid"] = "grid"
    rows: Annotated[tuple[Row, ...], BeforeValidator(_numbered)] = Field(min_length=1, max_length=100)
    min: int = 1
    max: int = 5
    labels: tuple[Label, ...]

    @property
    def scale(self) -> dict[int, str]:
        """Each answer with its label, which may be empty."""
        points, labels = range(self.min, self.max + 1), self.labels
        if len(labels) != len(points):
            labels = (labels[0], *[""] * (len(points) - 2), labels[1])
        return dict(zip(points, labels, strict=True))

    def accepts(self, answer: Any) -> bool:
        if not (isinstance(answer, dict) and answer and answer.keys() <= {row.name for row in self.rows}):
            return False
        return all(type(point) is int and self.min <= point <= self.max for point in answer.values())

    def is_whole(self, answer: Any) -> bool:
        return len(answer) == len(self.rows)

    def simulate(self, rng: Random) -> dict[str, int]:
        return {row.name: rng.randint(self.min, self.max) for row in self.rows}

    def columns(self, answer: Any) -> Iterator[Column]:
        ends = f"From {self.min} ({self.labels[0]}) to {self.max} ({self.labels[-1]})."
        for row in self.rows:
            note = f" As answered; to score it, take it from {self.min + self.max}." if row.reversed else ""
            meaning = f"{self.text} “{row.text}” {ends}{note}"
            yield Column(f"{self.name}_{row.name}", meaning, (answer or {}).get(row.name))

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        points = self.max - self.min + 1
        if not 2 <= points <= 11:
            raise ValueError(f"max of {self.name} must be from 1 to 10 above its min")
        if len(self.labels) not in (2, points):
            raise ValueError(
                f"labels of {self.name} needs 2 labels, for the ends, or {points}, one for each answer from "
                f"min = {self.min} to max = {self.max}"
            )
        return self


class FreeText(Question):
    """The participant's own words, which may identify them."""

    MAX_LENGTH: ClassVar = 5000
    response: Literal["text"] = "text"
    lines: int = Field(default=3, ge=1, le=20)

    def accepts(self, answer: Any) -> bool:
        text = answer.get(FREE_TEXT) if isinstance(answer, dict) and len(answer) == 1 else None
        return isinstance(text, str) and 0 < len(text) <= self.MAX_LENGTH and "\0" not in text

    def simulate(self, rng: Random) -> dict[str, str]:
        return {FREE_TEXT: "A simulated answer."}

    def columns(self, answer: Any) -> Iterator[Column]:
        yield Column(self.name, self.text, answer and answer[FREE_TEXT], is_free_text=True)


def _kind(question: Any) -> str:
    if isinstance(question, dict):
        return plain_word(question.get("response", "choice"))
    return getattr(question, "response", "")


AnyQuestion = Annotated[
    Annotated[Choice, Tag("choice")]
    | Annotated[Choices, Tag("choices")]
    | Annotated[Number, Tag("number")]
    | Annotated[Slider, Tag("slider")]
    | Annotated[Grid, Tag("grid")]
    | Annotated[FreeText, Tag("text")],
    Discriminator(
        _kind,
        custom_error_type="unknown_response",
        custom_error_message="each needs a name, a text, and a response: choice, choices, number, slider, grid or text",
    ),
]
