"""What is to be compared."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from retouchlab_inputs.errors import InputError, listed
from retouchlab_inputs.names import spelt_like

_ROLES = ("observer", "item", "rating")


@dataclass(frozen=True)
class CompareOptions:
    """The options of `compare`, checked."""

    by: tuple[str, ...]
    content: str | None = None
    smallest_effect: float | None = None
    categorical: tuple[str, ...] = ()
    match_case: bool | None = None

    @classmethod
    def of(
        cls,
        by: str | Sequence[str],
        content: str | None = None,
        smallest_effect: float | None = None,
        categorical: str | Sequence[str] | None = None,
        match_case: bool | None = None,
    ) -> "CompareOptions":
        """Take columns as a list, or as text with commas."""
        labels = tuple(spelt_like(name, _names(by)) for name in _names(categorical or ()))
        return cls(_names(by), content, smallest_effect, labels, match_case)

    def spelt_like(self, columns: Collection[str]) -> "CompareOptions":
        """With the names that these columns have, whatever the letter case and punctuation that were typed."""
        by, content = (
            [spelt_like(name, columns) for name in self.by],
            self.content and spelt_like(self.content, columns),
        )
        return self.of(by, content, self.smallest_effect, self.categorical, self.match_case)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that are needed beside observer, item and rating."""
        return self.by if self.content is None else (*self.by, self.content)

    def as_typed(self) -> dict[str, object]:
        """The command's options that give these."""
        lists = {"by": ",".join(self.by), "categorical": ",".join(self.categorical) or None}
        return lists | {"content": self.content, "smallest_effect": self.smallest_effect}

    def holds_labels(self, column: str) -> bool:
        """Whether a column's numbers are only names."""
        return column == self.content or column in self.categorical

    def __post_init__(self) -> None:
        if not 1 <= len(self.by) <= 2:
            raise InputError(
                f"--by takes one column, or two with a comma between them, not {len(self.by)}. "
                "To look within one level of a third, add --where COLUMN=VALUE."
            )
        names = [name.casefold() for name in self.columns]
        if len(set(names)) < len(names):
            raise InputError(f"--by and --content name one column twice ({listed(self.columns)}). Name each once.")
        if roles := [name for name in names if name in _ROLES]:
            raise InputError(
                f"'{roles[0]}' is in every model already. Give --by a column of conditions, "
                "and --content a column of the originals that the items were made from."
            )
        if strays := [name for name in self.categorical if name not in self.by]:
            raise InputError(f"--categorical names '{strays[0]}', which is not among --by: {listed(self.by)}.")
        if self.smallest_effect is not None and not 0 < self.smallest_effect < math.inf:
            raise InputError(f"--smallest-effect is in scale points and must be above 0, not {self.smallest_effect:g}.")


def _names(names: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(",") if name.strip()) if isinstance(names, str) else tuple(names)
