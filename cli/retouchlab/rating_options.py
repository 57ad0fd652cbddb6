"""The options that say how to read and screen ratings, which `analyze` and `plan` share."""

from dataclasses import fields
from typing import Annotated, Any

import typer

from retouchlab_analysis.thresholds import Thresholds
from retouchlab_inputs.errors import InputError, listed

Item = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of items; join several with +.")]
Observer = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of observers.")]
Rating = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of ratings.")]
Rows = Annotated[str | None, typer.Option(metavar="items|observers", help="What each row of a wide table is.")]
Labels = Annotated[str | None, typer.Option(metavar='"A|B|C"', help="Text answers, from lowest to highest.")]
Missing = Annotated[list[str] | None, typer.Option(metavar="ANSWER", help="An answer that means no rating.")]
Ignore = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column to pass over.")]
Where = Annotated[list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only such rows.")]
Header = Annotated[bool | None, typer.Option("--header/--no-header", help="Whether the first row names the columns.")]
MatchCase = Annotated[
    bool | None, typer.Option("--match-case/--ignore-case", help="Whether ids such as Anna and anna are different.")
]
Threshold = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A screening threshold, for a file of ratings.")
]

_AS_TYPED = ("screen", "item", "observer", "rating", "rows", "scale", "sheet", "header", "match_case")


def source_options(typed: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `analyze_source`, from a command's parameters."""
    labels, changes = typed["labels"], _assignments(typed["threshold"], "--threshold")
    return {name: typed[name] for name in _AS_TYPED} | {
        "missing": typed["missing"] or None,
        "ignore": typed["ignore"] or None,
        "labels": labels and [label.strip() for label in labels.split("|" if "|" in labels else ",")],
        "where": _assignments(typed["where"], "--where") or None,
        "thresholds": _thresholds(changes) if changes else None,
    }


def _assignments(texts: list[str] | None, option: str) -> dict[str, str]:
    if malformed := [text for text in texts or () if "=" not in text]:
        raise InputError(f"{option} takes NAME=VALUE, not '{malformed[0]}'.")
    pairs = [text.split("=", 1) for text in texts or ()]
    if len({name for name, _ in pairs}) < len(pairs):
        raise InputError(f"{option} gives one name two values. Give each name once.")
    return {name.strip(): value.strip() for name, value in pairs}


def _thresholds(changes: dict[str, str]) -> Thresholds:
    types: dict[str, Any] = {limit.name: limit.type for limit in fields(Thresholds)}
    values = {}
    for name, text in changes.items():
        if name not in types:
            raise InputError(f"There is no threshold '{name}'. Choose from {listed(types)}.")
        try:
            values[name] = types[name](text)
        except ValueError as error:
            kind = "a whole number" if types[name] is int else "a number such as 0.5"
            raise InputError(f"The threshold {name} must be {kind}, not '{text}'.") from error
    return Thresholds(**values)
