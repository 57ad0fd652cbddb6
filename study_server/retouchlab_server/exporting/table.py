"""One exported file."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from retouchlab_inputs.spreadsheets import guard

ROWS_PER_CHUNK = 500
Columns = dict[str, tuple[Any, str]]  # Where each column's values come from, and what they mean.


@dataclass(frozen=True)
class Table:
    """Its rows are read only as they are written, so its size does not matter.

    `numbers` names those of the researcher's own columns that hold numbers, which a CSV file cannot say.
    """

    name: str
    meanings: dict[str, str]
    rows: Callable[[], Iterable[Sequence[object]]]
    numbers: Sequence[str] = ()

    def csv_chunks(self) -> Iterator[bytes]:
        """The file's content, piece by piece."""
        rows = iter(self.rows())
        chunk: list[Sequence[object]] = [list(self.meanings)]
        while chunk:
            if any(guard(text) != text for text in {cell for row in chunk for cell in row if type(cell) is str}):
                chunk = [list(map(guard, row)) for row in chunk]
            text = io.StringIO()
            csv.writer(text).writerows(chunk)
            yield text.getvalue().encode()
            chunk = list(islice(rows, ROWS_PER_CHUNK))


def meanings_of(columns: Columns) -> dict[str, str]:
    return {name: meaning for name, (_, meaning) in columns.items()}


def iso_time(seconds: float | None) -> str | None:
    """A stored time as ISO 8601, in UTC."""
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
