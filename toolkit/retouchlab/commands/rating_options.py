"""The options that say how to read and screen ratings, which `analyze` and `plan` share."""

from typing import Annotated, Any

import typer

from retouchlab.commands.options import keywords
from retouchlab_inputs.errors import InputError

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


def rating_keywords(context: typer.Context, **usual: Any) -> dict[str, Any]:
    """The command's `keywords`, with each list of NAME=VALUE as a dictionary."""
    typed = keywords(context, **usual)
    return typed | {name: _assignments(typed[name], f"--{name}") for name in ("where", "threshold") if name in typed}


def _assignments(texts: list[str], option: str) -> dict[str, str]:
    if malformed := [text for text in texts if "=" not in text]:
        raise InputError(f"{option} takes NAME=VALUE, not '{malformed[0]}'.")
    pairs = [text.split("=", 1) for text in texts]
    if len({name for name, _ in pairs}) < len(pairs):
        raise InputError(f"{option} gives one name two values. Give each name once.")
    return {name.strip(): value.strip() for name, value in pairs}
