"""A figure with its interval, and the signal that the data cannot give one."""

from dataclasses import dataclass

TAIL = 0.025
"""The probability left in each tail of every interval."""


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval and, for an ICC, the F test that it is zero."""

    value: float
    low: float | None = None
    high: float | None = None
    F: float | None = None
    df1: float | None = None
    df2: float | None = None
    p: float | None = None


class NotEstimable(ValueError):
    """These ratings cannot give the figure; the message says why."""
