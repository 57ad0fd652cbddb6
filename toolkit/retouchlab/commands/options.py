"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet to read, if the table is a workbook.")]
Scale = Annotated[tuple[float, float] | None, typer.Option(metavar="LOW HIGH", help="The ends of a table's scale.")]
Features = Annotated[
    Literal["paper", "extended", "learned"] | None,
    typer.Option(
        help="The paper's eight statistics (the default); extended adds colour and more; learned adds a pretrained "
        "network's distances to those, and needs the extra of that name."
    ),
]
Figures = Annotated[
    Literal["svg", "pdf"] | None,
    typer.Option(case_sensitive=False, help="Also save each figure in this form, with its numbers as CSV."),
]
WithTable = Annotated[
    Path | None,
    typer.Option("--with", metavar="TABLE", help="A table with columns of your own for each pair, such as LPIPS."),
]
Person = Annotated[
    int | None, typer.Option(min=1, help="Whom to measure, counting from the left. [default: whoever was retouched]")
]
SamePhoto = Annotated[
    bool, typer.Option("--same-photo", help="Vouch that a pair shows one photo, however little of it matches.")
]
_SCREEN = typer.Option(
    metavar="RULE",
    help="Whom to exclude: default (by behaviour), strict (by agreement too), none, or any of paper, checks, speed, "
    "constant, agreement and bt500, joined by commas.",
)
Screen = Annotated[str, _SCREEN]
OptionalScreen = Annotated[str | None, _SCREEN]


def keywords(context: typer.Context, **usual: Any) -> dict[str, Any]:
    """What the user typed, for the function of the command's name. The rest take `usual` values, or its defaults."""
    return usual | {
        name: value for name, value in context.params.items() if value not in (None, (), []) and name != "as_json"
    }
