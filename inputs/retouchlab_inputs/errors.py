"""The error that users see, and the wording that its messages share."""

from collections.abc import Iterable, Sized
from itertools import islice
from typing import Any


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the file, the place and the cure."""


def listed(values: Iterable[object], most: int = 8) -> str:
    """Join values for a message, cutting a long list short: ``a, b, c and 12 more``."""
    names: Any = values if isinstance(values, Sized) else list(values)
    shown = ", ".join(map(str, islice(names, most)))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    """A count with its noun: ``1 pair``, ``1,200 pairs``."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
