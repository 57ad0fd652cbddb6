"""Names as people type them."""

import re
import unicodedata


def name_key(name: str) -> str:
    """A column name without what people vary: ``Worker ID``, ``worker_id`` and ``WorkerId`` give one key."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
