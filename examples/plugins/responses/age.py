"""An example of a response of your own: a typed age. See docs/reference/trials.md."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from retouchlab_server.trials.question import TrialQuestion


class Age(TrialQuestion):
    oldest: int = Field(default=99, ge=20, le=120)

    @property
    def values(self) -> range:
        return range(self.oldest + 1)

    @property
    def columns(self) -> dict[str, str]:
        return super().columns | {"decade": "The age, rounded down to tens."}

    def cells(self, answer: float, shown: Sequence[str]) -> dict[str, Any]:
        return super().cells(answer, shown) | {"decade": answer // 10 * 10}


PLUGIN = Age
