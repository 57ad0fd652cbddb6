"""A table that is ready to show."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Rows:
    """Headings and cells. The first `text_columns` hold words, and the rest numbers."""

    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    text_columns: int = 1
