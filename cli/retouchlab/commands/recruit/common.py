"""What the recruit commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retouchlab.terminal import warn

if TYPE_CHECKING:
    from retouchlab_server.recruiting.books import Books

OUT_OF_DATE = "Things changed on the platform meanwhile, so nothing was spent. Run the command again."
UNFINISHED = 1  # The exit status when somebody is left unpaid.

People = Annotated[
    list[str] | None, typer.Option("--participant", metavar="ID", help="A participant's platform id. Repeatable.")
]


@contextmanager
def open_books(folder: Path) -> Iterator["Books"]:
    """The study's records and the platform's, reconciled."""
    from retouchlab_server.recruiting.settling import settled_books
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        yield settled_books(study, warn)


def reread(books: "Books") -> "Books":
    """The records as they are now. A question can stay open for hours."""
    from retouchlab_server.recruiting.settling import settled_books

    return settled_books(books.study, warn, books.platform)


def money(books: "Books", minor: int) -> str:
    """An amount in the study's currency."""
    from retouchlab_server.recruiting.money import format_money

    return format_money(minor, books.platform.currency)
