"""Names as people type them."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=2**15)
def name_key(name: str) -> str:
    """A column name without what people vary: ``Worker ID``, ``worker_id`` and ``WorkerId`` give one key."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
