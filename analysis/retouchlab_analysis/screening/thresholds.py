"""The limits that decide which observers enter an analysis."""

from dataclasses import dataclass, field, fields
from typing import Any

from retouchlab_inputs.errors import InputError


def _limit(default: float, meaning: str, *, least: float = 0, most: float = float("inf")) -> Any:
    return field(default=default, metadata={"meaning": meaning, "least": least, "most": most})


@dataclass(frozen=True)
class Thresholds:
    """Screening limits. Each field's metadata holds its ``meaning`` and its ``least`` and ``most`` values."""

    single_toggle_share: float = _limit(
        0.5, "The paper's rule, first half: toggled once at most on more than this share of trials.", most=1
    )
    repeat_deviation: float = _limit(
        0.2,
        "The paper's rule, second half: repeats deviate by more than this share of the scale (0.8 points on 1 to 5).",
        most=1,
    )
    max_failed_checks: int = _limit(0, "Failed attention checks that are forgiven.")
    min_response_ms: float = _limit(600, "Too fast: the median response time is below this many milliseconds.")
    constant_share: float = _limit(
        0.95, "Constant answers: at least this share of an observer's answers are the same.", least=0.5, most=1
    )
    agreement_level: float = _limit(
        0.01,
        "Poor agreement: no better than chance, and worse than the typical observer, at this significance level.",
        least=1e-9,
        most=0.5,
    )
    min_ratings: int = _limit(10, "Fewest ratings on which constant answers or agreement are judged.", least=4)

    def __post_init__(self) -> None:
        for limit in fields(self):
            value, least, most = getattr(self, limit.name), limit.metadata["least"], limit.metadata["most"]
            if not least <= value <= most:
                allowed = f"at least {least:g}" if most == float("inf") else f"from {least:g} to {most:g}"
                raise InputError(f"The screening threshold {limit.name} is {value}; it must be {allowed}.")
