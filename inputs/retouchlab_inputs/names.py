"""Names as people type them."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache


@lru_cache(maxsize=2**15)
def name_key(name: str) -> str:
    """A column name without what people vary: ``Worker ID``, ``worker_id`` and ``WorkerId`` give one key."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def spelt_like(typed: str, names: Collection[str]) -> str:
    """The one name that was meant, or else what was typed."""
    fitting = {name for name in names if name_key(str(name)) == name_key(typed)}
    return fitting.pop() if len(fitting) == 1 else typed
