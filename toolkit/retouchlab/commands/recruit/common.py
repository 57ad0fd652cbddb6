"""What the recruit commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retouchlab.commands.terminal import warn

if TYPE_CHECKING:
    from retouchlab_server.recruiting.accounting.records import Records

OUT_OF_DATE = "Things changed on the platform meanwhile, so nothing was spent. Run the command again."
UNFINISHED = 1  # The exit status when somebody is left unpaid.

People = Annotated[
    list[str] | None, typer.Option("--participant", metavar="ID", help="A participant's platform id. Repeatable.")
]


@contextmanager
def open_records(folder: Path) -> Iterator["Records"]:
    """The study's records and the platform's, reconciled."""
    from retouchlab_server.recruiting.accounting.reconciling import reconcile
    from retouchlab_server.study import Study

    with Study.open(folder) as study:
        yield reconcile(study, warn)


def reread(records: "Records") -> "Records":
    """The records as they are now. A question can stay open for hours."""
    from retouchlab_server.recruiting.accounting.reconciling import reconcile

    return reconcile(records.study, warn, records.platform)


def money(records: "Records", minor: int) -> str:
    """An amount in the study's currency."""
    from retouchlab_server.recruiting.money import format_money

    return format_money(minor, records.platform.currency)
