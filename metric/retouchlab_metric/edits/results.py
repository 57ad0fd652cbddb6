"""The named edits of a pair."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

_IN_SENTENCE = 5


@dataclass(frozen=True)
class Edit:
    """One thing that was done to a photo.

    Attributes:
        name: One of `EDIT_NAMES`.
        amount: The signed change, as a percentage of the part's size before.
        text: The same in words, such as "waist 9% narrower".
        floor: The least amount that can be told from noise in this pair.
        noticeability: How much the edit stands out, on one scale for all kinds and photos. About 1 is a plain edit.
        marks: Lines of [x, y] points on the measurement's working grid, as the after photo shows the part. A line
            of two points spans what was measured, and a longer one is a closed outline.
    """

    name: str
    amount: float
    text: str
    floor: float
    noticeability: float
    marks: list[list[list[float]]]


@dataclass(frozen=True, repr=False)
class Edits(Sequence[Edit]):
    """What was done to a photo, and what could not be judged. It can be used as the list of the edits `found`.

    Attributes:
        found: The edits that are above their floors, the most noticeable first.
        amounts: The amount for every name that could be judged, however small.
        floors: The floor for each of those names.
        unjudged: For each other name, the reason in plain words.
    """

    found: tuple[Edit, ...]
    amounts: dict[str, float]
    floors: dict[str, float]
    unjudged: dict[str, str]

    def __repr__(self) -> str:
        return f"<Edits: {self.sentence}>"

    def __getitem__(self, index: Any) -> Any:
        return self.found[index]

    def __len__(self) -> int:
        return len(self.found)

    @property
    def size(self) -> float:
        """How much the edits stand out together, for putting photos in order. It is 0 for none, and is no rating."""
        return math.hypot(*(edit.noticeability for edit in self.found))

    @property
    def sentence(self) -> str:
        """The most noticeable edits, in one line."""
        if not self.found:
            return "None of the named edits was found." if self.amounts else "No edit could be judged."
        words = ", ".join(edit.text for edit in self.found[:_IN_SENTENCE])
        more = len(self.found) - _IN_SENTENCE
        return f"{words[0].upper()}{words[1:]}{f', and {more} more' if more > 0 else ''}."

    def to_json(self) -> dict[str, Any]:
        """Plain lists and dictionaries, which `from_json` reads."""
        return {**asdict(self), "found": [asdict(edit) for edit in self.found]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Edits":
        """The edits that `to_json` wrote."""
        return cls(**{**data, "found": tuple(Edit(**edit) for edit in data["found"])})
