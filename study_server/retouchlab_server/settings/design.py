"""The [design] table of study.toml."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from retouchlab_inputs.settings_table import SettingsTable


def _texts(values: object) -> object:
    """One value stands for a list of one. Numbers, true and false are read as a table's cells are: as text."""
    entries = values if isinstance(values, list | tuple) else [values]
    return [str(entry) if isinstance(entry, int | float) else entry for entry in entries if entry != ""]


def _file_name(name: str) -> str:
    """A file directly in texts/, so that a study from elsewhere cannot show other files to participants."""
    name = name.removeprefix("texts/")
    if name and not re.fullmatch(r"\w[\w .-]{0,99}", name):
        raise ValueError('it should name a file in the folder texts, such as "labelled.md"')
    return name if "." in name or not name else f"{name}.md"


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]


class Arm(SettingsTable):
    """One group of observers. `where` gives, for some columns, the values that its items may have."""

    name: str = Field(min_length=1, max_length=60)
    instructions: Annotated[str, AfterValidator(_file_name)] = ""
    caption: str = Field(default="", max_length=500)
    where: dict[str, Texts] = Field(default_factory=dict)


class Design(SettingsTable):
    """Who sees which items, by the columns of their table. This table is fixed once the first rating is stored."""

    once_per: str = Field(default="", description='A column, such as "source". Nobody meets one of its values twice.')
    balance: Texts = Field(
        default=(), description='Columns, such as ["tool"]. Each observer gets equally many items of each level.'
    )
    compare_within: str = Field(
        default="", description='A column, such as "source". Each trial shows two items that share its value.'
    )
    arms: tuple[Arm, ...] = Field(
        default=(),
        max_length=50,
        description="Groups of observers, drawn at random. Each has a name, and may have instructions, caption, where.",
    )

    @property
    def is_plain(self) -> bool:
        """Whether anybody may get any items, as in the paper."""
        return self == Design()

    @property
    def columns(self) -> list[str]:
        """The items' columns that it names, as they were typed."""
        of_arms = (name for arm in self.arms for name in arm.where)
        return [name for name in (self.once_per, *self.balance, self.compare_within, *of_arms) if name]

    @property
    def shares_calibration(self) -> bool:
        """Whether everybody can view the same calibration pairs, and still rate any of them."""
        return not (self.once_per or self.compare_within or any(arm.where for arm in self.arms))

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({arm.name.casefold() for arm in self.arms}) < len(self.arms):
            raise ValueError("two arms have the same name; rename one")
        return self
