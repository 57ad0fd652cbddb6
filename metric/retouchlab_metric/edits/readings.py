"""What is read off one part of a person, before it is decided whether that is an edit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

OUT_OF_FRAME, HIDDEN = "not in the picture", "hidden"
SIDE_ON, UNCLEAR = "seen from the side", "too small, blurred or noisy"


class Unjudged(Exception):
    """A part cannot be judged. The message is the reason, in plain words."""


@dataclass(frozen=True, eq=False)
class Reading:
    """A change in percent, the most that noise could give, and the lines on the working grid that show the part."""

    amount: float
    noise: float
    marks: list[np.ndarray]


Readers = dict[str, Callable[[], Reading]]  # By the edit's name. Each may raise `Unjudged`.


def agreed(*changes: float) -> float:
    """The change to which all of several accounts agree: the smallest, or none if they differ in sign."""
    return float(sorted([0, min(changes), max(changes)])[1])
