"""The options of `analyze` that bear on any source."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pandas as pd

from retouchlab.workflows.result import PathName
from retouchlab_analysis import CompareOptions
from retouchlab_analysis.reading import Unclear
from retouchlab_inputs.options import refuse_options

Answer = str | float


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user asks of the ratings. `analyze` explains each field."""

    by: str | Sequence[str] | None
    content: str | None
    smallest_effect: float | None
    categorical: str | Sequence[str] | None
    with_table: PathName | pd.DataFrame | None
    screen: str
    seed: int

    def comparing(self, match_case: bool | None) -> CompareOptions | None:
        """The comparison that is asked for, if any."""
        if self.by is not None:
            return CompareOptions.of(self.by, self.content, self.smallest_effect, self.categorical, match_case)
        reason = "no --by says what to compare"
        refuse_options(reason, smallest_effect=self.smallest_effect, categorical=self.categorical)
        refuse_options(reason, with_table=self.with_table)
        return None


@contextmanager
def asking(command: str, **options: Any) -> Iterator[None]:
    """Make the commands in a refusal whole, with the `options` that have nothing to do with reading."""
    try:
        yield
    except Unclear as unclear:
        unclear.command = command
        unclear.given = {**unclear.given, **{name: value for name, value in options.items() if value is not None}}
        raise


def as_given(**options: Any) -> dict[str, Any]:
    """Options under the names that the user typed: a switch that is turned off has a name of its own."""
    turned_off = {"header": "no_header", "match_case": "ignore_case"}
    return {
        turned_off.get(name, name) if value is False else name: value is not None for name, value in options.items()
    }
