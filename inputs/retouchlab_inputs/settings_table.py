"""How every table of study.toml is read."""

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class SettingsTable(BaseModel):
    """Refuses unknown keys, and forgives stray spaces and a number typed where text is meant."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_one(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation in (int, float):
            raise ValueError("it should be a number")
        return value


def plain_word(word: object) -> str:
    """A choice from a list, in whatever letter case it was typed."""
    return str(word).strip().lower()
