"""What every display declares."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

Milliseconds = Annotated[float, Field(ge=0, le=10**10)]


class Trace(BaseModel):
    """A display's own record of one presentation."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class Display:
    """A way to show images. `shown` names them in order: "before" and "after", or the two items that are compared."""

    images: ClassVar[int]
    settings: ClassVar[tuple[str, ...]] = ()  # The keys of [protocol] that only some displays obey.
    columns: ClassVar[dict[str, str]] = {}  # What it adds to ratings.csv, with the codebook's words.
    events: ClassVar[str] = ""  # Names a further exported table, with a row for each event in a trace.
    event_columns: ClassVar[dict[str, str]] = {}

    def check(self, trace: dict[str, Any], response_ms: float) -> None:
        """Raise ValueError unless this display's script could have recorded the trace."""
        Trace.model_validate(trace)

    def cells(self, trace: dict[str, Any]) -> dict[str, Any]:
        """A value for each of `columns`."""
        return {}

    def event_rows(self, trace: dict[str, Any], shown: Sequence[str]) -> Iterator[tuple]:
        """Values for `event_columns`, once for each event."""
        return iter(())

    def simulate(self, rng: Random, *, careless: bool) -> tuple[dict[str, Any], float]:
        """A simulated observer's trace, and the milliseconds that they look."""
        return {}, rng.lognormvariate(0, 0.4) * (450 if careless else 2500)
