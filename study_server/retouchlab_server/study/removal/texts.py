"""Finding ids and observer codes in free text."""

import re
from collections.abc import Iterable

STRUCK = "[removed]"
OBSERVER_CODE = re.compile(r"obs-[0-9a-f]{12}")
# A shorter id, such as "ann" or "12", counts only as a word of its own.
UNMISTAKABLE_LENGTH = 8


def strike(text: str, ids: Iterable[str]) -> str:
    """The text without these ids, in whatever letter case they were typed."""
    lowered = text.lower()
    present = sorted((each for each in ids if each.lower() in lowered), key=len, reverse=True)
    if not present:
        return text
    patterns = (
        re.escape(each) if len(each) >= UNMISTAKABLE_LENGTH else rf"(?<![^\W_]){re.escape(each)}(?![^\W_])"
        for each in present
    )
    return re.sub("|".join((re.escape(STRUCK), *patterns)), STRUCK, text, flags=re.IGNORECASE)
