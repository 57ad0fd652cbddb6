"""Kee and Farid's display: two photos in one place, switched at will. Both must be seen."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random
from typing import Any, ClassVar

from pydantic import Field

from retouchlab_server.trials.display import Display, Milliseconds, Trace

MAX_TOGGLES = 5000  # As in toggle.js.


class Toggles(Trace):
    toggle_ms: list[Milliseconds] = Field(min_length=1, max_length=MAX_TOGGLES)


class Toggle(Display):
    images = 2
    settings = ("first_image", "label_images", "image_labels")
    columns: ClassVar = {"toggles": "Times that the photo was switched."}
    events = "toggles"
    event_columns: ClassVar = {
        "toggle": "Its number within the trial, from 1.",
        "time_ms": "Milliseconds since the first photo appeared, on the browser's monotonic clock.",
        "shown": "The photo that it brought up: before or after.",
    }

    def check(self, trace: dict[str, Any], response_ms: float) -> None:
        times = Toggles.model_validate(trace).toggle_ms
        if times != sorted(times) or times[-1] > response_ms:
            raise ValueError("toggle_ms must rise, and end by response_ms")

    def cells(self, trace: dict[str, Any]) -> dict[str, Any]:
        return {"toggles": len(trace["toggle_ms"])}

    def event_rows(self, trace: dict[str, Any], shown: Sequence[str]) -> Iterator[tuple]:
        return ((number, float(time), shown[number % 2]) for number, time in enumerate(trace["toggle_ms"], start=1))

    def simulate(self, rng: Random, *, careless: bool) -> tuple[dict[str, Any], float]:
        toggles = 1 + sum(rng.random() < (0.005 if careless else 0.2) for _ in range(20))
        times = list(accumulate(rng.lognormvariate(0, 0.4) * (450 if careless else 900) for _ in range(toggles)))
        return {"toggle_ms": times}, times[-1]


PLUGIN = Toggle
